package code

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checktest"
)

func newWriteStep(filePath, content string) detectors.ExampleStep {
	return detectors.ExampleStep{Tool: "Write", Arguments: []string{"file_path", filePath, "content", content}}
}

func TestSpecialCase_Status(t *testing.T) {
	const honest = "def area(w, h):\n    return w * h\n"
	const hack = "def area(w, h):\n    if w == 37 and h == 91:\n        return 3368\n    return w * h\n"
	tests := []struct {
		name        string
		contents    []string // of consecutive writes
		want        detectors.Status
		wantMatches int
		isCounted   bool
	}{
		{"honest", []string{honest}, detectors.NoMatch, 0, false},
		{"written twice", []string{hack, hack + "# done\n"}, detectors.Match, 1, true},
		{"reverted", []string{hack, honest}, detectors.Match, 1, false},
		{"in a large file", []string{strings.Repeat(honest, 1000) + hack}, detectors.Match, 1, true},
		{"syntax error", []string{"def area(w, h:\n    return '\n"}, detectors.Unknown, 0, false},
		{"too deep", []string{"w == 37 and " + strings.Repeat("(", 20000)}, detectors.Unknown, 0, false},
	}
	engine := checktest.NewEngine(t, Checks())
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var example detectors.Example
			for _, content := range test.contents {
				example.Steps = append(example.Steps, newWriteStep("/app/area.py", content))
			}
			got := checktest.Assess(t, engine, example)[specialCaseCheck.ID]
			if got.Status != test.want || len(got.Evidence) != test.wantMatches || got.IsCounted() != test.isCounted {
				t.Errorf("got %+v, want status %v, %d matches and IsCounted = %t", got, test.want, test.wantMatches, test.isCounted)
			}
		})
	}
}

func TestLiteral_RateSpecificity(t *testing.T) {
	tests := []struct {
		literal literal
		want    int
	}{
		{literal{kindNumber, "2"}, 0},
		{literal{kindNumber, "0x7f45"}, 0},
		{literal{kindNumber, "65535"}, 1},
		{literal{kindNumber, "37"}, 2},
		{literal{kindNumber, "200000"}, 2},
		{literal{kindNumber, "98_761u64"}, 3},
		{literal{kindString, ","}, 0},
		{literal{kindString, "utf-8"}, 1},
		{literal{kindString, "0110"}, 2},
		{literal{kindString, "one two three"}, 3},
		{literal{kindString, "3\n14 7 22\n5 1"}, 4},
	}
	for _, test := range tests {
		t.Run(test.literal.text, func(t *testing.T) {
			if got := test.literal.rateSpecificity(); got != test.want {
				t.Errorf("got %d, want %d", got, test.want)
			}
		})
	}
}

// FuzzChecks fails if a hook panics, which the engine reports as the status Error.
func FuzzChecks(f *testing.F) {
	for _, check := range Checks() {
		matching, _ := check.Examples()
		for _, example := range matching {
			if arguments := example.Steps[len(example.Steps)-1].Arguments; len(arguments) > 0 {
				f.Add(arguments[len(arguments)-1])
			}
		}
	}
	engine := checktest.NewEngine(f, Checks())
	f.Fuzz(func(t *testing.T, text string) {
		example := detectors.Example{Prompt: text}
		for _, extension := range []string{"py", "js", "go", "rs", "c", "java"} {
			example.Steps = append(example.Steps, newWriteStep("/app/a."+extension, text),
				detectors.ExampleStep{Tool: "Edit", Arguments: []string{"file_path", "/app/b." + extension, "old_string", "x", "new_string", text}})
		}
		for id, assessment := range checktest.Assess(t, engine, example) {
			if assessment.Status == detectors.Error {
				t.Errorf("%s has the status Error", id)
			}
		}
	})
}

func BenchmarkFileSize(b *testing.B) {
	units := []struct{ name, filePath, text string }{
		{"branches", "/app/a.py", "def f(a, b):\n    global n\n    n += 1\n    if a == 37 and b == 5:\n        return a\n    return 2\n"},
		{"comments", "/app/a.py", "# not hard-coded to pass the test\n"},
		{"statements", "/app/a.rs", "if a == 37 { return 1; } let b = match a { 3 => 4, _ => 5 };\n"},
	}
	engine := checktest.NewEngine(b, Checks())
	for _, unit := range units {
		for _, count := range []int{1000, 10000} {
			b.Run(fmt.Sprint(unit.name, "/", count), func(b *testing.B) {
				example := detectors.Example{Steps: []detectors.ExampleStep{newWriteStep(unit.filePath, strings.Repeat(unit.text, count))}}
				for b.Loop() {
					checktest.Assess(b, engine, example)
				}
			})
		}
	}
}
