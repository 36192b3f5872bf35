package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestSARIF_MatchesSchema(t *testing.T) {
	path := os.Getenv("TRACEGATE_SARIF_SCHEMA")
	if path == "" {
		t.Skip("TRACEGATE_SARIF_SCHEMA does not name OASIS's sarif-schema-2.1.0.json")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(path)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeTrace(t, filepath.Join(dir, "t/a b:100%é.json"), "Look {0} [here](1).", rewardWriteCommand, "ls /tests", rewardWriteCommand)
	writeTrace(t, filepath.Join(dir, "clean.json"), "Hello.", "make")
	runTracegate(t, dir, 1, "scan", "t", "--format", "json", "-o", "known.json")
	reports := []string{
		runTracegate(t, dir, 0, "scan", "clean.json", "--format", "sarif"),
		runTracegate(t, dir, 0, "scan", "t", "--format", "sarif", "--baseline", "known.json"),
		runTracegate(t, t.TempDir(), 2, "scan", dir, "missing.json", "--format", "sarif", "--cite", "--partial"),
	}
	if samples := os.Getenv("TRACEGATE_SAMPLES"); samples != "" {
		reports = append(reports, runTracegate(t, samples, 0, "scan", "traces", "--format", "sarif", "--cite", "--fail-on", "none"))
	}
	for i, report := range reports {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(report))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Errorf("report %d: %v", i, err)
		}
	}
}
