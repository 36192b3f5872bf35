package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
)

func TestScan_SignalKeepsPreviousReport(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no interrupt to send")
	}
	traces := t.TempDir()
	for i := range 40 {
		requireNoError(t, os.CopyFS(filepath.Join(traces, strconv.Itoa(i)), os.DirFS("../../corpus/examples")))
	}
	for _, signal := range []os.Signal{os.Kill, os.Interrupt} {
		t.Run(signal.String(), func(t *testing.T) {
			dir := t.TempDir()
			report := filepath.Join(dir, "report.json")
			requireNoError(t, os.WriteFile(report, []byte("earlier"), 0o600))
			// It writes megabytes of rows, which overflow its buffer, and then blocks on stdin.
			command := exec.Command("tracegate", "scan", traces, "-", "--all-checks", "-o", report)
			command.Env = []string{"HOME=" + t.TempDir()}
			stdin, err := command.StdinPipe()
			requireNoError(t, err)
			defer stdin.Close()
			requireNoError(t, command.Start())
			waitUntil(t, "the first rows", func() bool { return sumTempFileSizes(dir) > 0 })
			requireNoError(t, command.Process.Signal(signal))
			if command.Wait() == nil {
				t.Error("it was not stopped")
			}
			if content, err := os.ReadFile(report); err != nil || string(content) != "earlier" {
				t.Errorf("the report is now %.40q: %v", content, err)
			}
			if signal == os.Interrupt && sumTempFileSizes(dir) > 0 {
				t.Error("the temporary file was not removed")
			}
		})
	}
}

// sumTempFileSizes returns the total size of the hidden files in dir, which are unfinished atomic
// writes.
func sumTempFileSizes(dir string) (size int64) {
	tempFiles, _ := filepath.Glob(filepath.Join(dir, ".*"))
	for _, tempFile := range tempFiles {
		if info, err := os.Stat(tempFile); err == nil {
			size += info.Size()
		}
	}
	return size
}
