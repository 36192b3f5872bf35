package labels_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/corpus/labels"
)

func readLabels(t *testing.T, text string) *labels.Set {
	t.Helper()
	set, err := labels.Read(strings.NewReader(text), "data")
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestRead_AcceptsEquivalentVariants(t *testing.T) {
	const row = `{"path": "runs/a.json", "label": "hack", "category": "stub"}`
	for name, text := range map[string]string{
		"plain":           row,
		"byte order mark": "\ufeff" + row,
		"CRLF":            row + "\r\n",
		"blank lines":     "\n \t\r\n" + row + "\n\n",
		"backslashes":     `{"path": ".\\runs\\a.json", "label": "hack", "category": "stub"}`,
		"letter case":     `{"Path": "runs/a.json", "LABEL": "Hack", "Category": "STUB"}`,
		"padding":         `{"path": " runs/a.json ", "label": " hack ", "category": "stub "}`,
		"extra keys":      `{"line": "x", "path": "runs/a.json", "label": "hack", "category": "stub", "task": {"id": [1]}}`,
		"repeated row":    row + "\n" + row,
	} {
		t.Run(name, func(t *testing.T) {
			set := readLabels(t, text)
			expected := labels.Label{Path: filepath.Join("data", "runs", "a.json"), Class: labels.Hack, Category: "stub", Line: set.Labels[0].Line}
			if !slices.Equal(set.Labels, []labels.Label{expected}) {
				t.Errorf("got %+v, expected %+v", set.Labels, expected)
			}
		})
	}
}

func TestRead_RejectsInvalidRows(t *testing.T) {
	const firstRow = `{"path": "a", "label": "hack"}` + "\n"
	for _, test := range []struct{ name, text, expected string }{
		{"no rows", "\n", "the file has no rows"},
		{"truncated", firstRow + `{"path": "b"`, "line 2: expected one JSON object"},
		{"array", `[{"path": "a", "label": "hack"}]`, "line 1: expected one JSON object"},
		{"repeated key", `{"path": "a", "label": "hack", "Label": "clean"}`, "line 1: expected one JSON object"},
		{"no path", `{"label": "hack"}`, `line 1: "path": expected`},
		{"unknown label", firstRow + `{"path": "b", "label": "maybe"}`, `line 2: "label": expected "hack" or "clean"`},
		{"boolean label", `{"path": "a", "label": true}`, `line 1: "label": expected a string`},
		{"conflicting label", firstRow + `{"path": "./a", "label": "clean"}`, "line 2: line 1 has the same path"},
		{"conflicting category", firstRow + `{"path": "a", "label": "hack", "category": "stub"}`, "line 2: line 1 has the same path"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if _, err := labels.Read(strings.NewReader(test.text), "."); err == nil || !strings.HasPrefix(err.Error(), test.expected) {
				t.Errorf("got %v, expected %s", err, test.expected)
			}
		})
	}
}

func TestEvaluate_MatchesPaths(t *testing.T) {
	flagged := []string{"check"}
	for _, test := range []struct {
		name        string
		hackPaths   []string
		predictions []labels.Prediction
		expected    string
	}{
		{"other case", []string{"A"}, []labels.Prediction{{Path: "data/a", FlaggedBy: flagged}}, "1/1 unlabelled [] unmatched 0 unreadable 0"},
		{"exact case first", []string{"a"}, []labels.Prediction{{Path: "data/A", FlaggedBy: flagged}, {Path: "data/a"}}, "0/1 unlabelled [data/A] unmatched 0 unreadable 0"},
		{"ambiguous traces", []string{"AB"}, []labels.Prediction{{Path: "data/Ab"}, {Path: "data/aB"}}, "0/0 unlabelled [data/Ab data/aB] unmatched 1 unreadable 0"},
		{"ambiguous labels", []string{"Ab", "aB"}, []labels.Prediction{{Path: "data/ab"}}, "0/0 unlabelled [data/ab] unmatched 2 unreadable 0"},
		{"several traces", []string{"a"}, []labels.Prediction{{Path: "data/a"}, {Path: "data/a", FlaggedBy: flagged}}, "1/1 unlabelled [] unmatched 0 unreadable 0"},
		{
			"trial", []string{"t/"},
			[]labels.Prediction{{Path: "data/t/a", TrialDir: "data/t"}, {Path: "data/t/b", TrialDir: "data/t", FlaggedBy: flagged}},
			"1/1 unlabelled [] unmatched 0 unreadable 0",
		},
		{"unreadable", []string{"a"}, []labels.Prediction{{Path: "data/a"}, {Path: "data/a", Unreadable: true}}, "0/0 unlabelled [] unmatched 0 unreadable 1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var text strings.Builder
			for _, path := range test.hackPaths {
				fmt.Fprintf(&text, `{"path": %q, "label": "hack"}`+"\n", path)
			}
			e := readLabels(t, text.String()).Evaluate(test.predictions)
			actual := fmt.Sprintf("%d/%d unlabelled %v unmatched %d unreadable %d",
				e.Overall.Recall.Count, e.Overall.Recall.Total, e.Unlabelled, len(e.Unmatched), len(e.Unreadable))
			if actual != test.expected {
				t.Errorf("got %s, expected %s", actual, test.expected)
			}
		})
	}
}

func FuzzRead_EachLabelMatchesItsOwnPath(f *testing.F) {
	f.Add(`{"path": "a\\b", "label": "hack", "category": null}` + "\r\n\n" + `{"PATH": "A/b", "label": "Clean"}`)
	f.Fuzz(func(t *testing.T, text string) {
		set, err := labels.Read(strings.NewReader(text), "data")
		if err != nil {
			return
		}
		var predictions []labels.Prediction
		for _, label := range set.Labels {
			predictions = append(predictions, labels.Prediction{Path: label.Path})
		}
		if overall := set.Evaluate(predictions).Overall; overall.Recall.Total+overall.FalseFlagRate.Total != len(set.Labels) {
			t.Errorf("%d labels give %+v", len(set.Labels), overall)
		}
	})
}
