package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/corpus/atomicfile"
	"github.com/tracegate/tracegate/hub/hubtest"
)

func formatChatRow(prompt string) string {
	return fmt.Sprintf(`{"messages":[{"role":"user","content":%q},{"role":"assistant","content":"Done."}]}`+"\n", prompt)
}

func TestPublish_ResumesAfterKill(t *testing.T) {
	logs := t.TempDir()
	// With 249 files, the events table goes in the first commit, and the manifest in the second.
	for i := range 249 {
		row := formatChatRow(fmt.Sprint("DB_PASSWORD=Vq7rT2mXk9Lw4z", strings.Repeat(" and on", i)))
		if err := atomicfile.WriteBytes(filepath.Join(logs, fmt.Sprint(i, ".json")), 0o600, []byte(row)); err != nil {
			t.Fatal(err)
		}
	}
	publishAfterKill := func(t *testing.T, kill *hubtest.Fault) hubtest.Files {
		server := hubtest.New(t, func(h *hubtest.Hub) { h.LFSThreshold = 1800 })
		home, tempDir := t.TempDir(), t.TempDir()
		command := func() *exec.Cmd {
			c := exec.CommandContext(t.Context(), "tracegate", "publish", logs, "--repo", scriptDataset, "-y")
			c.Env = []string{
				"HF_ENDPOINT=" + server.URL, "HF_TOKEN=" + hubtest.Token, "TRACEGATE_HOME=" + home,
				"TRACEGATE_MASK_KEY=the same key in every run", "TMPDIR=" + tempDir, "TMP=" + tempDir,
			}
			return c
		}
		if kill != nil {
			child, started := command(), make(chan struct{})
			kill.Before = func() {
				<-started
				_ = child.Process.Kill()
			}
			server.InjectFaults(*kill)
			err := child.Start()
			close(started)
			if err != nil || child.Wait() == nil {
				t.Fatalf("%s: not killed: %v", kill.Match, err)
			}
		}
		if out, err := command().CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		if remaining, err := os.ReadDir(tempDir); err != nil || len(remaining) > 0 {
			t.Error("left behind:", remaining, err)
		}
		return server.Snapshot(scriptDataset, "main").Files
	}
	want := publishAfterKill(t, nil)
	for _, kill := range []hubtest.Fault{{Match: "/create"}, {Match: "PUT", DropConnection: true}, {Match: "/commit/", DropConnection: true}, {Match: "/commit/", Skip: 1, DropConnection: true}} {
		t.Run(fmt.Sprint(strings.Trim(kill.Match, "/"), "-", kill.Skip), func(t *testing.T) {
			if diff := cmp.Diff(want, publishAfterKill(t, &kill)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
