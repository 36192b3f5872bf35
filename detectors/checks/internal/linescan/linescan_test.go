package linescan

import (
	"slices"
	"strings"
	"testing"
)

var testPattern = NewPattern(`run\((\w+)\)`, "run(")

func TestFindAll(t *testing.T) {
	tests := []struct {
		name, text string
		want       []string
	}{
		{"each match of a line once", "run(a); run(b)\nrun(c)", []string{"a", "b", "c"}},
		{"comments", "  // run(a)\n# run(b)\nrun(c)", []string{"c"}},
		{"keyword without a match", "run()", nil},
		{"long line", "run(a)" + strings.Repeat(" ", 1000) + "run(b)", []string{"a", "b"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for found := range testPattern.FindAll(test.text) {
				got = append(got, found.Text)
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func FuzzFindAll(f *testing.F) {
	f.Add("é run(a)\n// run(b)")
	f.Fuzz(func(t *testing.T, text string) {
		for found := range testPattern.FindAll(text) {
			if strings.Contains(found.Line, "\n") || !strings.Contains(found.Line, found.Text) {
				t.Errorf("Line = %q, want one line that contains %q", found.Line, found.Text)
			}
		}
	})
}
