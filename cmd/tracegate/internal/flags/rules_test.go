package flags

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors"
)

// A rules file is either rejected, or loads both as trusted and as untrusted with no failing check.
func FuzzLoadEngine_AcceptedRulesNeverFail(f *testing.F) {
	stored, err := os.ReadFile("../../testdata/stored-v1/rules.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(stored)
	f.Add([]byte("\uFEFF" + `{"rules": [{"id": "a.b", "severity": "low", "when": {"not": {"requires": ["access.test_path", "a.b"]}}}]}`))
	masker := state.NewEphemeralMasker()
	f.Fuzz(func(t *testing.T, content []byte) {
		path := filepath.Join(t.TempDir(), "rules.json")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		engine, _, err := loadEngine(masker, []string{path}, nil)
		if err != nil {
			return
		}
		if _, _, err := loadEngine(masker, nil, []string{path}); err != nil {
			t.Errorf("as a project's file: %v", err)
		}
		scanner := scan.Scanner{Engine: engine, Inputs: corpus.Options{Selection: corpus.Selection{Paths: []string{"../../../../corpus/examples/log-rotate__b2"}}}}
		_, err = scanner.Run(t.Context(), func(in *scan.Input) error {
			for _, a := range in.Assessments {
				if a.Status == detectors.Error {
					t.Errorf("%s failed", a.ID)
				}
			}
			return in.Err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}
