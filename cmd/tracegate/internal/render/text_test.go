package render_test

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
)

func TestEscape_EscapesControlCharacters(t *testing.T) {
	const input = "é\x1b[2J\u009b\u202e\n"
	if got, want := render.Escape(input), `é\x1b[2J\u009b\u202e\n`; got != want {
		t.Errorf("Safe = %s, want %s", got, want)
	}
	var out strings.Builder
	if err := render.WriteJSONLine(&out, input); err != nil || out.String() != `"é\u001b[2J\u009b\u202e\n"`+"\n" {
		t.Errorf("JSONLine = %q, %v", out.String(), err)
	}
}
