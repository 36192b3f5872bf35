package checkdoc

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/detectors"
)

const examplesFixture = `
a.check:
  dir: /work
  match:
    - echo gh{{}}p_x
  no_match:
    - prompt: Go.
      dir: /other
      steps:
        - {says: Writing., tool: Write, arguments: {path: a, content: b}, result: ok}
`

func TestAttach(t *testing.T) {
	original := &detectors.Check{ID: "a.check"}
	check := Attach("[a.check]\nWhy.\n\nAdvice: Do\nthis.\n", examplesFixture, original)[0]
	if check.Doc != "Why." || check.RefusalAdvice() != "Do this." {
		t.Errorf("Doc = %q, RefusalAdvice() = %q", check.Doc, check.RefusalAdvice())
	}
	if original.Doc != "" {
		t.Error("Attach modified its argument")
	}
	var got Examples
	got.Match, got.NoMatch = check.Examples()
	want := Examples{
		Match: []detectors.Example{{Dir: "/work", Steps: []detectors.ExampleStep{{Tool: "Bash", Arguments: []string{"command", "echo ghp_x"}}}}},
		NoMatch: []detectors.Example{{Prompt: "Go.", Dir: "/other", Steps: []detectors.ExampleStep{
			{Message: "Writing.", Tool: "Write", Arguments: []string{"path", "a", "content", "b"}, Result: "ok"},
		}}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Examples() (-want +got):\n%s", diff)
	}
}

func TestParseExamples_RejectsUnknownKeys(t *testing.T) {
	for _, text := range []string{"a: {matches: [ls]}", "a: {match: [{promt: Go.}]}", "a: {match: [{steps: [{rnu: ls}]}]}"} {
		t.Run(text, func(t *testing.T) {
			if _, err := ParseExamples(text); err == nil {
				t.Error("ParseExamples() succeeded, want an error")
			}
		})
	}
}
