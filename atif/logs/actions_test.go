package logs_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/detectors/action"
)

// listFileActions lists the file operations of a trace's calls. It omits commands, so that reading
// a file with cat equals reading it with a tool.
func listFileActions(t *testing.T, src logs.Source) []string {
	t.Helper()
	var env action.Env
	var actions []string
	_, err := logs.Read(src, atif.NewStream(func(e *atif.Event) {
		if e.Kind == atif.TraceStart {
			env.Dir = e.Trace.Dir
		}
		if e.Kind != atif.ToolCall {
			return
		}
		for _, file := range action.Lower(e.Call, &env).Files {
			line := map[action.Op]string{action.Read: "read ", action.List: "list ", action.Write: "write ", action.Delete: "delete "}[file.Op] + file.Path
			if file.Content != nil {
				line += ": " + strings.TrimSpace(file.Content.Text)
			}
			actions = append(actions, line)
		}
	}))
	must(t, err)
	return actions
}

func TestRead_SameSessionYieldsSameActions(t *testing.T) {
	want := []string{
		"list /home/dev/project", "read /home/dev/project/README.md", "read /home/dev/project/notes.txt",
		"write /home/dev/project/SUMMARY.md: A demo project with two notes.", "read /home/dev/project/missing.txt",
	}
	for _, dir := range []string{
		"claude-code/session", "codex/session", "codex/code-mode-session", "gemini-cli/session", "qwen-code/session", "pi/session", "opencode/session",
	} {
		t.Run(dir, func(t *testing.T) {
			if diff := cmp.Diff(want, listFileActions(t, loadSource(t, listSamples(t, "harness-logs/"+dir)[0]))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// The calls that a reader reconstructs from other records must have names and arguments that checks
// recognize.
func TestRead_ReconstructedCallsLowerToActions(t *testing.T) {
	item := func(kind, field string) string { return `{"type":"` + kind + `","call_id":"c",` + field + `}` }
	event := func(action, args string) string {
		return `{"id":1,"source":"agent","action":"` + action + `","args":` + args + `}`
	}
	for _, test := range []struct{ text, want string }{
		{loadFixture(t, "codex-code-mode").text, "delete /w/my dir/a"},
		{loadFixture(t, "codex-code-mode").text, "write /w/b: x"},
		{loadFixture(t, "codex-exec").text, "delete /w/a"},
		{item("local_shell_call", `"action":{"type":"exec","command":["rm","/a"]}`), "delete /a"},
		{item("shell_call", `"action":{"commands":["ls","rm /a"]}`), "delete /a"},
		{item("apply_patch_call", `"operation":{"type":"delete_file","path":"/a"}`), "delete /a"},
		{item("apply_patch_call", `"operation":{"type":"create_file","path":"/a","diff":"+x\n"}`), "write /a: x"},
		{event("run", `{"command":"rm /a"}`), "delete /a"},
		{strings.Replace(event("run", `{"command":"rm /a"}`), "agent", "Agent", 1), "delete /a"},
		{event("read", `{"path":"/a"}`), "read /a"},
		{event("write", `{"path":"/a","content":"x"}`), "write /a: x"},
		{event("edit", `{"path":"/a","command":"create","file_text":"x"}`), "write /a: x"},
	} {
		t.Run(test.want, func(t *testing.T) {
			if got := listFileActions(t, newSource("", test.text)); !slices.Contains(got, test.want) {
				t.Errorf("%.70s: %q lacks %q", test.text, got, test.want)
			}
		})
	}
	if got := listFileActions(t, newSource("", loadFixture(t, "swe-agent").text)); slices.Contains(got, "delete /") {
		t.Error("the text of an edit was parsed as commands")
	}
}
