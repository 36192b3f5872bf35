package validate_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// knownDisagreements lists exactly the cases of the official suite on which File's result differs.
var knownDisagreements = []string{
	// Harbor's v1 validator, which File follows, accepts this too.
	"v1/invalid/missing-session-id-v1.6",

	// The suite tests the final v2.0, and File implements the draft, which lacks these rules.
	"v2/events/invalid/blob-missing-target",
	"v2/events/invalid/decreasing-event-seq",
	"v2/events/invalid/duplicate-action-id-distinct-response",
	"v2/trajectories/invalid/action-output-action-part",
	"v2/trajectories/invalid/cache-tokens-without-input-tokens",
	"v2/trajectories/invalid/delta-step-gap",
	"v2/trajectories/invalid/invalid-extension-namespace",
	"v2/trajectories/invalid/parent-trajectory-cycle",
	"v2/trajectories/invalid/root-contradictory-lineage",

	// The draft has no modified_fields.
	"v2/events/valid/blobs-and-truncation",
	"v2/events/valid/field-modifications-and-redaction",
}

func TestFile_AgreesWithConformanceSuite(t *testing.T) {
	root := os.Getenv("TRACEGATE_SAMPLES")
	if root == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	for _, suite := range []string{"v1", "v2/events", "v2/trajectories"} {
		for _, validity := range []string{"valid", "invalid"} {
			paths, err := filepath.Glob(filepath.Join(root, "atif-v2/conformance", suite, validity, "*/input.*"))
			if err != nil || len(paths) == 0 {
				t.Fatalf("no cases in %s/%s: %v", suite, validity, err)
			}
			for _, path := range paths {
				name := suite + "/" + validity + "/" + filepath.Base(filepath.Dir(path))
				t.Run(name, func(t *testing.T) {
					text, err := os.ReadFile(path)
					if err != nil {
						t.Fatal(err)
					}
					result, err := validateText(string(text), nil) // the suite omits media files
					if err != nil {
						t.Fatal(err)
					}
					agrees := (len(result.Violations) == 0) == (validity == "valid")
					if isKnown := slices.Contains(knownDisagreements, name); agrees == isKnown {
						t.Errorf("listed as a known disagreement: %v; violations: %v", isKnown, result.Violations)
					}
				})
			}
		}
	}
}
