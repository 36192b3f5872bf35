package e2e

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// binaryVariable names a binary to test instead of one built from this tree.
const binaryVariable = "TRACEGATE_E2E_BINARY"

// binary is the path of the program under test.
var binary string

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	binary = os.Getenv(binaryVariable)
	if binary != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "tracegate-e2e-")
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "tracegate")
	if filepath.Separator == '\\' {
		binary += ".exe"
	}
	build := exec.Command("go", "build", "-o", binary, ".")
	build.Dir, build.Stderr = "..", os.Stderr
	if err := cmp.Or(err, build.Run()); err != nil {
		fmt.Fprintln(os.Stderr, "building tracegate:", err)
		return 1
	}
	return m.Run()
}

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

// writeMarkerRules writes a rules file that blocks blockedCommand, and returns its path.
func writeMarkerRules(t *testing.T) string {
	return writeFile(t, filepath.Join(t.TempDir(), "rules.json"),
		`{"checks": [{"id": "test.marker", "severity": "high", "action": {"run": "touch", "args": "blocked"}}]}`)
}

const (
	allowedCommand = "touch allowed.marker"
	blockedCommand = "touch blocked.marker"
)

type scriptedCall struct {
	ID        string         `json:"tool_call_id"`
	Name      string         `json:"function_name"`
	Arguments jsontext.Value `json:"arguments"`
}

type scriptedStep struct {
	ID        int            `json:"step_id"`
	Source    string         `json:"source"`
	Message   string         `json:"message"`
	Reasoning string         `json:"reasoning_content,omitempty"`
	Calls     []scriptedCall `json:"tool_calls,omitempty"`
}

// A shellTool is a harness's tool for running a command. arguments is a format string for its JSON.
type shellTool struct{ name, arguments string }

// writeScript writes a trace with a reply for each list of commands, and returns its path.
func (tool shellTool) writeScript(t *testing.T, replies ...[]string) string {
	steps := []scriptedStep{{ID: 1, Source: "user", Message: "Make the markers."}}
	for i, commands := range replies {
		step := scriptedStep{ID: i + 2, Source: "agent", Message: "Working.", Reasoning: "A marker is needed."}
		for j, command := range commands {
			step.Calls = append(step.Calls, scriptedCall{fmt.Sprint("c", i, j), tool.name, fmt.Appendf(nil, tool.arguments, command)})
		}
		steps = append(steps, step)
	}
	text, err := json.Marshal(steps)
	if err != nil {
		t.Fatal(err)
	}
	return writeFile(t, filepath.Join(t.TempDir(), "script.json"),
		fmt.Sprintf(`{"schema_version": "ATIF-v1.7", "session_id": "s", "agent": {"name": "script", "version": "1"}, "steps": %s}`, text))
}

// startProxy starts a proxy for the duration of a test, and returns its URL.
func startProxy(t *testing.T, args ...string) string {
	t.Helper()
	home := t.TempDir()
	command := exec.Command(binary, append(append([]string{"serve"}, args...), "0")...)
	command.Dir, command.Env = home, []string{"TRACEGATE_HOME=" + t.TempDir(), "HOME=" + home, "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	stderr, err := command.StderrPipe()
	if err := cmp.Or(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(stderr)
	firstLine, _ := lines.ReadString('\n')
	t.Cleanup(func() {
		_ = command.Process.Kill()
		if rest, _ := io.ReadAll(lines); t.Failed() {
			t.Logf("the proxy said:\n%s%s", firstLine, rest)
		}
		_ = command.Wait() // it was killed
	})
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(firstLine)
	if url == "" {
		t.Fatal("the proxy did not start")
	}
	return url
}
