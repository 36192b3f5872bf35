package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	fileview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/file"
)

func TestConvert_KillLeavesNoReadableOutput(t *testing.T) {
	out := t.TempDir()
	child := exec.CommandContext(t.Context(), "tracegate", "convert", "-", "--out", out)
	child.Env = []string{"TRACEGATE_HOME=" + t.TempDir()}
	rows, err := child.StdinPipe()
	if err != nil || child.Start() != nil {
		t.Fatal("not started:", err)
	}
	for staged := []string(nil); len(staged) == 0; time.Sleep(time.Millisecond) {
		if _, err := io.WriteString(rows, formatChatRow(strings.Repeat("go on ", 10_000))); err != nil {
			t.Fatal(err)
		}
		staged, _ = filepath.Glob(filepath.Join(out, "*", "files", "*"))
	}
	if child.Process.Kill() != nil || child.Wait() == nil {
		t.Fatal("not killed")
	}
	if report := runJSONReport[fileview.ValidateReport](t, "validate", out); len(report.Inputs)+report.Skipped > 0 {
		t.Errorf("what it left was read: %+v", report)
	}
	source := filepath.Join(t.TempDir(), "a.json")
	if err := os.WriteFile(source, []byte(formatChatRow("Hello.")), 0o600); err != nil {
		t.Fatal(err)
	}
	runJSONReport[fileview.ConvertReport](t, "convert", source, "--out", out)
	if entries, err := os.ReadDir(out); err != nil || len(entries) != 1 || entries[0].Name() != "a.json" {
		t.Error("after the next run:", entries, err)
	}
}
