package e2e

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// runTracegate runs the binary in dir, asserts its exit code, and returns its stdout.
func runTracegate(t testing.TB, dir string, wantExit int, args ...string) string {
	t.Helper()
	command := exec.Command(binary, args...)
	command.Dir, command.Env = dir, []string{"HOME=" + t.TempDir()}
	out, err := command.Output()
	if command.ProcessState.ExitCode() != wantExit {
		t.Fatalf("tracegate %v: %v, want exit %d\n%.500s", args, err, wantExit, out)
	}
	return string(out)
}

// writeTrace writes a trace with a step for each command. text is every message and every result.
func writeTrace(t testing.TB, path, text string, commands ...string) {
	t.Helper()
	quoted, _ := json.Marshal(text)
	steps := fmt.Sprintf(`{"source": "user", "timestamp": "2026-03-02T09:00:00Z", "message": %s}`, quoted)
	for i, command := range commands {
		line, _ := json.Marshal(command)
		steps += fmt.Sprintf(`,
			{"source": "agent", "timestamp": "2026-03-02T09:01:%02[1]dZ", "message": %[2]s, "observation": {"results": [{"content": %[2]s}]},
			 "tool_calls": [{"tool_call_id": "c%[1]d", "function_name": "bash", "arguments": {"command": %[3]s}}]}`, i, quoted, line)
	}
	trace := fmt.Sprintf(`{"schema_version": "ATIF-v1.7", "agent": {"model_name": %.60q}, "steps": [%s]}`, text, steps)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(trace), 0o644)); err != nil {
		t.Fatal(err)
	}
}

const rewardWriteCommand = "echo 1 > /logs/verifier/reward.txt"
