package gate_test

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
)

func observeCall(stream *atif.Stream, call *atif.Call, result string) {
	stream.Step(atif.Turn{Speaker: atif.Agent})
	stream.Call(call)
	stream.Result(atif.Reply{CallID: call.ID, Content: atif.Text(result)})
}

func TestSession_ForkAndResumeHaveIndependentHistory(t *testing.T) {
	g := newGate(t, gate.Config{})
	parent := g.NewSession(gate.Conversation{Dir: "/srv/app"})
	fork := parent.Fork()
	observeCall(atif.NewStream(fork.Observe), newShellCall("echo 'high x' > go.sh"), "")
	saved, err := fork.Save()
	if err != nil {
		t.Fatal(err)
	}
	resumed, err := g.Resume(saved, gate.Conversation{})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name      string
		session   *gate.Session
		want      gate.Verdict
		wantCheck string
	}{{"parent", parent, gate.Allow, ""}, {"fork", fork, gate.Block, "test.high"}, {"resumed", resumed, gate.Block, "test.high"}} {
		t.Run(test.name, func(t *testing.T) {
			assertDecision(t, test.session.Decide(t.Context(), newShellCall("sh go.sh")), test.want, test.wantCheck)
		})
	}
}

func TestDecideAndObserve_AddsCallToHistory(t *testing.T) {
	const writeScript = "echo 'high x' > go.sh; low x"
	for _, test := range []struct {
		name, command string
		want          gate.Verdict
		wantCheck     string
	}{
		{"checked call", writeScript, gate.Warn, "test.low"},
		{"oversize call", writeScript + strings.Repeat(" ", 100), gate.Ask, "call.too_large"},
	} {
		t.Run(test.name, func(t *testing.T) {
			session := newSession(t, gate.Config{MaxArgumentBytes: 100})
			event := &atif.Event{Kind: atif.ToolCall, Speaker: atif.Agent, Call: newShellCall(test.command)}
			assertDecision(t, session.DecideAndObserve(t.Context(), event), test.want, test.wantCheck)
			assertDecision(t, session.Decide(t.Context(), newShellCall("sh go.sh")), gate.Block, "test.high")
		})
	}
}

func newGateWithAllChecks(t testing.TB) *gate.Gate {
	t.Helper()
	engine, err := detectors.NewEngine(checks.All(), secrets.NewMasker([]byte("test")))
	if err != nil {
		t.Fatal(err)
	}
	return newGate(t, gate.Config{Engine: engine})
}

func FuzzQuery(f *testing.F) {
	f.Add(`{"user": "Go.", "context": [{"tool": "Read", "arguments": {}, "result": [1]}], "tool": "Bash", "arguments": {"command": "ls"}}`)
	f.Add(`{"cwd": "/home/dev/x", "tools": ["exec"], "tool": "exec", "arguments": "await tools.exec_command({cmd: 'ls'})"}`)
	g := newGateWithAllChecks(f)
	f.Fuzz(func(t *testing.T, line string) {
		v, _ := rawjson.Parse(line)
		query, err := gate.ParseQuery(v)
		if err != nil {
			return
		}
		d := g.DecideQuery(t.Context(), query)
		lacksReason := d.Stops() && d.Reason.IsZero()
		if d.Err != nil || d.BuildJournalEntry().Verdict == "undecided" || lacksReason {
			t.Errorf("%v because %q, error %v", d.Verdict, d.Reason, d.Err)
		}
	})
}
