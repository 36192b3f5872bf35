package v2_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// globSamples returns the paths that match pattern in the ATIF v2 samples. There is at least one.
func globSamples(t *testing.T, pattern string) []string {
	t.Helper()
	root := os.Getenv("TRACEGATE_SAMPLES")
	if root == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	paths, err := filepath.Glob(filepath.Join(root, "atif-v2", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no sample matches %s: %v", pattern, err)
	}
	return paths
}

func transcribeFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return transcribe(t, string(text), os.DirFS(filepath.Dir(path)))
}

func TestDocument_ConsolidatesLikeConformanceSuite(t *testing.T) {
	// knownDifferences lists exactly the cases in which input and expected yield different events.
	knownDifferences := []string{
		"branch-off-a-branch",             // a nested branch becomes a child of the main trajectory
		"duplicate-event-id",              // only an exact duplicate is dropped
		"late-action-on-displaced-branch", // the final format's error object is not read
		"mid-step-fork-self-contained",    // the outputs on both sides of the fork are joined
	}
	for _, dir := range globSamples(t, "conformance/v2/consolidation/*") {
		name := filepath.Base(dir)
		t.Run(name, func(t *testing.T) {
			want := transcribeFile(t, filepath.Join(dir, "expected.atif.jsonl"))
			diff := cmp.Diff(want, transcribeFile(t, filepath.Join(dir, "input.atif-e.jsonl")))
			if isKnown := slices.Contains(knownDifferences, name); (diff != "") != isKnown {
				t.Errorf("listed as a known difference: %v; diff (-expected +input):\n%s", isKnown, diff)
			}
		})
	}
}

func TestDocument_ReadsSDKOutput(t *testing.T) {
	for _, path := range globSamples(t, "sdk-output/*.atif.jsonl") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got := transcribeFile(t, path)
			if !strings.Contains(got, "\n  call 1 ") || strings.Contains(got, "\n  gap unreadable") {
				t.Errorf("want a call and no unreadable record, got\n%s", got)
			}
		})
	}
}
