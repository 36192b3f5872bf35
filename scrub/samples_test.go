package scrub

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/corpus"
)

func TestRun_PreservesStructureOfSamples(t *testing.T) {
	traces := findSampleTraces(t)
	files, err := List(corpus.Selection{Paths: []string{traces, filepath.Join(traces, "..", "harness-logs")}})
	requireNoError(t, err)
	out := t.TempDir()
	report, err := Run(t.Context(), files, Options{Masker: testMasker, Out: out})
	requireNoError(t, err)
	for i, result := range report.Files {
		if result.Status == Omitted {
			continue
		}
		source, err := os.ReadFile(files[i].Path)
		requireNoError(t, err)
		copied, err := os.ReadFile(filepath.Join(out, result.Name))
		requireNoError(t, err)
		before, after := string(source), string(copied)
		if before == after {
			continue
		}
		hasSameFraming := json.Valid(source) == json.Valid(copied) && strings.Count(before, "\n") == strings.Count(after, "\n")
		if result.Status == Clean || !hasSameFraming || !slices.Equal(tokenizeStructure(before), tokenizeStructure(after)) {
			t.Errorf("%s: the %s copy has another structure", result.Path, result.Status)
		}
	}
	if _, again := scrubPaths(t, Options{}, out); len(again.Values) > 0 || len(report.Values) == 0 {
		t.Errorf("the first scrub masked %d values and the second %d", len(report.Values), len(again.Values))
	}
}
