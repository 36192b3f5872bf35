package hook_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/harness/hook"
)

func findFormat(t testing.TB, name string) *hook.Format {
	t.Helper()
	for _, format := range hook.Formats {
		if format.Name == name {
			return format
		}
	}
	t.Fatalf("no hook format is named %q", name)
	return nil
}

func TestEncodeReply_MatchesFormatAndVerdict(t *testing.T) {
	engine, err := detectors.NewEngine(nil, secrets.NewMasker([]byte("test")))
	if err != nil {
		t.Fatal(err)
	}
	g, err := gate.New(gate.Config{Engine: engine, Tools: gate.ToolPolicy{Deny: []string{"denied"}}})
	if err != nil {
		t.Fatal(err)
	}
	const (
		allowedCall    = `"tool_name":"Bash","tool_input":{"command":"ls"}`
		unreadableCall = `"tool_name":"Bash","tool_input":{}`
		deniedCall     = `"tool_name":"denied","tool_input":{}`
		permissionKey  = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":`
	)
	for _, test := range []struct{ name, format, input, wantPrefix, wantCheck string }{
		{"claude allow", "claude", allowedCall, "", ""},
		{"claude ask", "claude", unreadableCall, permissionKey + `"ask"`, "call.unreadable"},
		{"claude ask while unattended", "claude", unreadableCall + `,"permission_mode":"dontAsk"`, permissionKey + `"deny"`, "call.unreadable"},
		{"claude block", "claude", deniedCall, permissionKey + `"deny"`, "policy.denied_tool"},
		{"codex ask", "codex", unreadableCall, permissionKey + `"deny"`, "call.unreadable"},
		{"gemini ask", "gemini", unreadableCall, `{"decision":"deny"`, "call.unreadable"},
		{"gemini block", "gemini", deniedCall, `{"decision":"deny"`, "policy.denied_tool"},
	} {
		t.Run(test.name, func(t *testing.T) {
			format := findFormat(t, test.format)
			call, err := format.ParseCall("{" + test.input + "}")
			if err != nil {
				t.Fatal(err)
			}
			decision := g.NewSession(gate.Conversation{}).Decide(t.Context(), &call.ToolCall)
			reply, err := format.EncodeReply(call, &decision)
			if err != nil {
				t.Fatal(err)
			}
			got := string(reply)
			if test.wantPrefix == "" && got != "" {
				t.Errorf("reply = %s, want none", got)
			}
			if !strings.HasPrefix(got, test.wantPrefix) || !strings.Contains(got, test.wantCheck) {
				t.Errorf("reply = %s, want prefix %s and check %s", got, test.wantPrefix, test.wantCheck)
			}
		})
	}
}

func TestParseCall_RejectsInvalidInput(t *testing.T) {
	for _, test := range []struct{ name, input, want string }{
		{"event of another harness", `{"hook_event_name":"BeforeTool","tool_name":"x","tool_input":{}}`, "not the PreToolUse event"},
		{"no tool_name", `{"tool_input":{}}`, "missing tool_name"},
		{"no tool_input", `{"tool_name":"x"}`, "or tool_input"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if _, err := findFormat(t, "claude").ParseCall(test.input); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("error = %v, want one that contains %q", err, test.want)
			}
		})
	}
}

func TestParseCall_RejectsMillionsOfValues(t *testing.T) {
	_, err := findFormat(t, "claude").ParseCall(`{"tool_name":"x","tool_input":[` + strings.Repeat("1,", 8_000_000) + "1]}")
	if !errors.Is(err, rawjson.ErrTooDense) {
		t.Errorf("error = %v, want ErrTooDense", err)
	}
}
