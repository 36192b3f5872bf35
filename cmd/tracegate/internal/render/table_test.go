package render_test

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
)

func TestTable_DoesNotInheritColumnWidths(t *testing.T) {
	var out strings.Builder
	for _, table := range []render.Table{
		{Header: []string{"KIND", "COUNT"}, RightAligned: []int{1}, Rows: [][]string{{"a long name", "7"}}},
		{Indent: "  ", Rows: [][]string{{"日本", "x"}, {"a", "yy"}}},
	} {
		if err := table.Write(&out, render.Palette{}); err != nil {
			t.Fatal(err)
		}
	}
	if want := "KIND         COUNT\na long name      7\n  日本  x\n  a     yy\n"; out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}
