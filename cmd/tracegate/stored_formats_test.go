package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// runInStoredV1 runs the binary in testdata/stored-v1 and returns its stdout. Release 0.1.0 wrote
// or read the files there, and they must never change.
func runInStoredV1(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command("tracegate", args...)
	command.Dir, command.Env, command.Stderr = "testdata/stored-v1", []string{"HOME=" + t.TempDir()}, &stderr
	output, _ := command.Output() // it exits 1 on findings
	if command.ProcessState.ExitCode() > 1 || stderr.Len() > 0 {
		t.Fatalf("%v: %s", args, &stderr)
	}
	return string(output)
}

// assertContainsJSON fails for each value in stored that got lacks or has changed. got may have
// more.
func assertContainsJSON(t *testing.T, path string, stored, got rawjson.Value) {
	t.Helper()
	for name, member := range stored.Members() {
		if name.Str() != "scanner_version" {
			assertContainsJSON(t, path+"."+name.Str(), member, got.Get(name.Str()))
		}
	}
	for i, item := range stored.Items() {
		assertContainsJSON(t, path+"[]", item, got.At(i))
	}
	if stored.Kind() != rawjson.Object && stored.Kind() != rawjson.Array && stored.Raw() != got.Raw() {
		t.Errorf("%s was %s, and is now %s", path, stored.Raw(), got.Raw())
	}
}

func TestMerge_PreservesVersion1Reports(t *testing.T) {
	text, err := os.ReadFile(filepath.Join("testdata", "stored-v1", "report.json"))
	requireNoError(t, err)
	stored, err := rawjson.Parse(string(text))
	requireNoError(t, err)
	// The shard is of the same scan.
	for _, name := range []string{"report.json", "shard.json"} {
		merged, err := rawjson.Parse(runInStoredV1(t, "merge", name, "--format", "json", "--price", "2,1,10"))
		requireNoError(t, err)
		assertContainsJSON(t, name, stored, merged)
	}
	if text := runInStoredV1(t, "merge", "report.json", "--baseline", "report.json"); strings.Contains(text, "Failing") || !strings.Contains(text, "high, known") {
		t.Errorf("as a baseline:\n%s", text)
	}
}

func TestScan_AppliesVersion1ConfigAndRules(t *testing.T) {
	got := runInStoredV1(t, "scan", "../../../../corpus/examples", "--config", "config.yaml")
	for _, want := range []string{`"id":"team.peek"`, `"id":"team.paid_peek"`, `"expected_by":["expected.sweep"]`} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is missing from %s", want, got)
		}
	}
	if rows := strings.Count(got, "\n"); rows != 2 {
		t.Errorf("%d rows", rows)
	}
}
