package publish_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/hub/hubtest"
)

// TRACEGATE_HF_PYTHON is the path of a Python that has huggingface_hub and datasets.
func TestPublish_LoadsInOfficialLibraries(t *testing.T) {
	python := os.Getenv("TRACEGATE_HF_PYTHON")
	if python == "" {
		t.Skip("TRACEGATE_HF_PYTHON is not set")
	}
	stub, _, _ := strings.Cut(buildClaudeLog("no reply"), "\n")
	env := newTestEnv(t, files{
		"jobs/a.json":                 buildTrajectory("echo " + strings.Repeat("long ", 500)),
		"my-test-app/0.jsonl":         stub + "\n",
		"my-test-app/a.jsonl":         buildClaudeLog("DB_PASSWORD=" + plainSecret),
		"my-test-app/blank.jsonl":     buildClaudeLog("one") + "\n",
		"my-test-app/break.jsonl":     strings.Replace(buildClaudeLog("a b"), "a b", "a\u2028b", 1),
		"-home-mvoss-shop/x #1.jsonl": stub + "\n",
		".claude/p/b.jsonl":           buildClaudeLog("see /home/mvoss/shop"),
		"z-home-mvoss/c.jsonl":        buildClaudeLog("2026-01-31T00:00:00"),
	})
	env.hub.LFSThreshold = 2000
	env.publishInputs()
	env.RepoDir = "later"
	env.replaceInputs(files{"b.json": buildTrajectory("ls")})
	env.publishInputs()

	home := t.TempDir()
	load := exec.CommandContext(t.Context(), python, "testdata/load.py", datasetID)
	load.Env = []string{
		"HF_ENDPOINT=" + env.hub.URL, "HF_TOKEN=" + hubtest.Token, "HOME=" + home, "HF_HOME=" + home,
		"HF_HUB_DISABLE_TELEMETRY=1", "HF_UPDATE_DOWNLOAD_COUNTS=0", "HF_HUB_DISABLE_XET=1",
		// Some calls of datasets ignore HF_ENDPOINT. They fail here instead.
		"HTTPS_PROXY=" + env.hub.StorageURL,
	}
	var stderr strings.Builder
	load.Stderr = &stderr
	got, err := load.Output()
	if err != nil {
		t.Fatal(err, stderr.String())
	}
	want := `9 files have the manifest's hashes
events: 20 rows from 9 files, 2 calls of bash
sessions: b.jsonl 0.jsonl a.jsonl c.jsonl
sessions are taken for agent traces: True
`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}
