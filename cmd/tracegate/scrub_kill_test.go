package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestScrub_KillLeavesOnlyCompleteCopies(t *testing.T) {
	const line = `{"output":"DB_PASSWORD=Vn3quiet8Lk2"}` + "\n"
	in, inputs := t.TempDir(), map[string]string{"a": line, "b": strings.Repeat(line, 100_000)}
	for name, content := range inputs {
		requireNoError(t, os.WriteFile(filepath.Join(in, name), []byte(content), 0o600))
	}
	newScrubCommand := func(out string) *exec.Cmd {
		command := exec.Command("tracegate", "scrub", in, "--out", out, "--jobs", "1")
		command.Env = []string{"HOME=" + t.TempDir(), "TRACEGATE_MASK_KEY=test"}
		return command
	}
	for _, test := range []struct{ name, earlier string }{{"new copy", ""}, {"over an earlier copy", "earlier"}} {
		t.Run(test.name, func(t *testing.T) {
			earlier := test.earlier
			out := t.TempDir()
			if earlier != "" {
				requireNoError(t, os.WriteFile(filepath.Join(out, "b"), []byte(earlier), 0o600))
			}
			// Once the small file has its copy, the large one is being written.
			child := newScrubCommand(out)
			requireNoError(t, child.Start())
			var masked []byte
			waitUntil(t, "the first copy", func() bool {
				masked, _ = os.ReadFile(filepath.Join(out, "a"))
				return masked != nil
			})
			time.Sleep(20 * time.Millisecond)
			_ = child.Process.Kill()
			_ = child.Wait()

			completeCopy := bytes.Repeat(masked, 100_000)
			remaining, err := os.ReadFile(filepath.Join(out, "b"))
			isUnchanged := string(remaining) == earlier && (err != nil) == (earlier == "")
			if !bytes.Contains(masked, []byte("[SECRET_")) || !isUnchanged && !bytes.Equal(remaining, completeCopy) {
				t.Errorf("the copies are %q and %d bytes", masked, len(remaining))
			}
			tempFiles, _ := filepath.Glob(filepath.Join(out, ".*"))
			for _, tempFile := range tempFiles {
				if content, _ := os.ReadFile(tempFile); !bytes.HasPrefix(completeCopy, content) {
					t.Errorf("%s contains unmasked text", tempFile)
				}
			}

			requireNoError(t, newScrubCommand(out).Run())
			copied, _ := os.ReadFile(filepath.Join(out, "b"))
			if source, _ := os.ReadFile(filepath.Join(in, "b")); !bytes.Equal(copied, completeCopy) || string(source) != inputs["b"] {
				t.Errorf("after another run the copy has %d bytes, and its source %d", len(copied), len(source))
			}
		})
	}
}
