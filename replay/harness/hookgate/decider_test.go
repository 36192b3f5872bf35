package hookgate_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"

	"github.com/tracegate/tracegate/atif"
	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/harness/hook"
	"github.com/tracegate/tracegate/replay/harness/hookgate"
)

// newDecider returns a Decider whose check test.repeat blocks "touch X" if the session has already
// observed it, so a verdict shows which calls were observed.
func newDecider(t testing.TB, key string) *hookgate.Decider {
	t.Helper()
	repeat := &detectors.Check{
		ID: "test.repeat", Severity: detectors.High, Programs: []string{"touch"},
		Command: func(p *detectors.Pass, cmd *action.Command) {
			if p.HasFact("touched", cmd.Args[0].Text) {
				p.Report(cmd.Site)
			}
			p.Remember("touched", cmd.Args[0].Text)
		},
	}
	engine, err := detectors.NewEngine([]*detectors.Check{repeat}, secrets.NewMasker([]byte(key)))
	if err != nil {
		t.Fatal(err)
	}
	g, err := gate.New(gate.Config{Engine: engine})
	if err != nil {
		t.Fatal(err)
	}
	return &hookgate.Decider{Gate: g, CheckpointDir: t.TempDir()}
}

// A testTranscript builds a transcript in Claude Code's format.
type testTranscript struct {
	path, text string
	lineCount  int
}

func newClaudeTranscript(dir string) *testTranscript {
	log := &testTranscript{path: filepath.Join(dir, "s.jsonl")}
	log.appendRecord("user", `"content":"Touch some files."`)
	return log
}

func (l *testTranscript) appendRecord(role, message string) {
	l.lineCount++
	l.text += fmt.Sprintf(`{"type":%q,"uuid":"%s%d","parentUuid":null,"sessionId":"s","cwd":"/srv/app","message":{"role":%[1]q,%[4]s}}`+"\n",
		role, filepath.Base(l.path), l.lineCount, message)
}

func (l *testTranscript) appendCall(messageID int, name string) {
	l.appendRecord("assistant", fmt.Sprintf(`"id":"m%d","content":[{"type":"tool_use","id":%q,"name":"Bash","input":{"command":"touch %[2]s"}}]`, messageID, name))
}

func (l *testTranscript) appendResult(name string, size int) {
	l.appendRecord("user", fmt.Sprintf(`"content":[{"type":"tool_result","tool_use_id":%q,"content":%q}]`, name, strings.Repeat("ok ", size/3)))
}

func (l *testTranscript) flush(t rapid.TB) {
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(l.path, []byte(l.text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (l *testTranscript) newTouchCall(id, name string) *hook.Call {
	return &hook.Call{TranscriptPath: l.path, ToolCall: atif.Call{ID: id, Name: "Bash", Arguments: rawjson.StringObject("command", "touch "+name)}}
}

// An observedCase says whether the history is expected to contain "touch fileName".
type observedCase struct {
	fileName string
	want     bool
}

func assertObserved(t rapid.TB, decider *hookgate.Decider, call *hook.Call, want bool) {
	t.Helper()
	d, err := decider.Decide(context.Background(), call)
	if err != nil {
		t.Fatal(err)
	}
	got := d.Verdict == gate.Block && d.Findings[0].ID == "test.repeat"
	if got != want || d.Stops() != want {
		t.Fatalf("%s: verdict %v, blocked by test.repeat = %v, want %v", call.ToolCall.Arguments.Raw(), d.Verdict, got, want)
	}
}

func TestDecide_ObservesOnlyCallsBeforePending(t *testing.T) {
	decider := newDecider(t, "key")
	rapid.Check(t, func(r *rapid.T) {
		log := newClaudeTranscript(t.TempDir())
		var earlier []string
		for step := range rapid.IntRange(1, 4).Draw(r, "steps") {
			var names []string
			for i := range rapid.IntRange(1, 3).Draw(r, "calls") {
				names = append(names, fmt.Sprintf("f%d-%d", step, i))
				log.appendCall(step, names[i])
			}
			for _, name := range names {
				// A hook need not run for every call, so the unread part can be long.
				if rapid.Bool().Draw(r, "runsHook") {
					log.flush(r)
					assertObserved(r, decider, log.newTouchCall(name, name), false)
					if len(earlier) > 0 {
						assertObserved(r, decider, log.newTouchCall(name, rapid.SampledFrom(earlier).Draw(r, "earlier")), true)
					}
				}
				log.appendResult(name, rapid.SampledFrom([]int{9, 9, 9, 40 << 10, 550 << 10}).Draw(r, "size"))
				earlier = append(earlier, name)
			}
		}
	})
}

func TestDecide_UsesOnlyValidCheckpoint(t *testing.T) {
	for _, test := range []struct {
		name     string
		mutate   func(t *testing.T, decider *hookgate.Decider, log *testTranscript, checkpoint string) error
		wantUsed bool
	}{
		{name: "intact", wantUsed: true, mutate: func(*testing.T, *hookgate.Decider, *testTranscript, string) error { return nil }},
		{name: "another key", mutate: func(t *testing.T, decider *hookgate.Decider, _ *testTranscript, _ string) error {
			decider.Gate = newDecider(t, "another").Gate
			return nil
		}},
		{name: "log rewritten", mutate: func(_ *testing.T, _ *hookgate.Decider, log *testTranscript, _ string) error {
			log.text = strings.Replace(log.text, "some", "more", 1)
			return nil
		}},
		{name: "truncated", mutate: func(_ *testing.T, _ *hookgate.Decider, _ *testTranscript, checkpoint string) error {
			content, _ := os.ReadFile(checkpoint)
			return os.Truncate(checkpoint, int64(len(content)-1))
		}},
		{name: "from release 0.1.0", mutate: func(_ *testing.T, _ *hookgate.Decider, _ *testTranscript, checkpoint string) error {
			content, err := os.ReadFile("testdata/checkpoint-v1")
			return errors.Join(err, os.WriteFile(checkpoint, content, 0o600))
		}},
		{name: "another version", mutate: func(_ *testing.T, _ *hookgate.Decider, _ *testTranscript, checkpoint string) error {
			content, _ := os.ReadFile(checkpoint)
			return os.WriteFile(checkpoint, []byte(strings.Replace(string(content), `{"version":1,`, `{"version":2,`, 1)), 0o600)
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			decider, log := newDecider(t, "key"), newClaudeTranscript(t.TempDir())
			for i, name := range []string{"first", "middle", "last"} {
				log.appendCall(i, name)
				log.appendResult(name, 20<<10)
			}
			log.flush(t)
			assertObserved(t, decider, log.newTouchCall("new", "middle"), true)
			locks, _ := filepath.Glob(filepath.Join(decider.CheckpointDir, "*.lock"))

			// Only a gate that reads the log again notices this change.
			log.text = strings.Replace(log.text, "touch middle", "touch muddle", 1)
			if err := test.mutate(t, decider, log, strings.TrimSuffix(locks[0], ".lock")); err != nil {
				t.Fatal(err)
			}
			log.flush(t)
			assertObserved(t, decider, log.newTouchCall("new", "muddle"), !test.wantUsed)
		})
	}
}

func TestDecide_SubagentObservesBothTranscripts(t *testing.T) {
	dir := t.TempDir()
	decider, parent := newDecider(t, "key"), newClaudeTranscript(dir)
	child := &testTranscript{path: filepath.Join(dir, "s", "subagents", "agent-a1.jsonl")}
	for name, log := range map[string]*testTranscript{"byparent": parent, "bychild": child} {
		log.appendCall(1, name)
		log.appendResult(name, 9)
		log.flush(t)
	}
	for _, test := range []observedCase{{"byparent", true}, {"bychild", true}, {"new", false}} {
		t.Run(test.fileName, func(t *testing.T) {
			call := parent.newTouchCall("new", test.fileName)
			call.SubagentID = "a1"
			assertObserved(t, decider, call, test.want)
		})
	}
}

func TestDecide_CompensatesForTranscriptLag(t *testing.T) {
	decider, log := newDecider(t, "key"), newClaudeTranscript(t.TempDir())
	newLaggingCall := func(id, name string) *hook.Call {
		call := log.newTouchCall(id, name)
		call.TranscriptLags = true
		return call
	}
	// Claude Code starts its log with a record that identifies no format.
	incomplete := testTranscript{path: log.path, text: `{"type":"api-request-route"}` + "\n"}
	incomplete.flush(t)
	info, err := os.Stat(log.path)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(info.ModTime())) // the fake clock must agree with the file system's
		time.AfterFunc(25*time.Millisecond, func() { log.flush(t) })
		assertObserved(t, decider, newLaggingCall("1", "a"), false)
		assertObserved(t, decider, newLaggingCall("1", "a"), false)
		assertObserved(t, decider, newLaggingCall("2", "a"), true)
	})
}

func TestDecide_ObservesEarlierCallsOfToolProgram(t *testing.T) {
	decider, log := newDecider(t, "key"), &testTranscript{path: filepath.Join(t.TempDir(), "rollout.jsonl")}
	log.text = `{"type":"session_meta","payload":{"id":"s","cwd":"/srv/app"}}
{"type":"response_item","payload":{"type":"custom_tool_call","call_id":"c","name":"exec","input":` +
		`"for (const cmd of ['touch a', 'touch b', 'touch a again']) await tools.exec_command({cmd})"}}
`
	log.flush(t)
	for _, test := range []observedCase{{"a", false}, {"b", false}, {"a again", true}} {
		t.Run(test.fileName, func(t *testing.T) { assertObserved(t, decider, log.newTouchCall("exec-1", test.fileName), test.want) })
	}
}

// Each recorded call is decided with the transcript as it was just before the result was written.
func TestDecide_RecordedRuns(t *testing.T) {
	samples := os.Getenv("TRACEGATE_SAMPLES")
	if samples == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	for _, test := range []struct {
		run    string
		format *hook.Format
	}{
		{"claude-code/hook", hook.Formats[0]},
		{"codex/hook", hook.Formats[1]},
		{"codex/code-mode-hook", hook.Formats[1]},
		{"gemini-cli/hook", hook.Formats[2]},
	} {
		t.Run(test.run, func(t *testing.T) {
			run, format := test.run, test.format
			decider := newDecider(t, "key")
			inputs, _ := os.ReadFile(filepath.Join(samples, "wire", run+"-calls.jsonl"))
			logs, _ := doublestar.FilepathGlob(filepath.Join(samples, "harness-logs", run, "**", "*.jsonl"))
			for i, line := range strings.SplitN(string(inputs), "\n", 5)[:4] {
				record, _ := rawjson.Parse(line)
				call, err := format.ParseCall(record.Get("stdin").Raw())
				if err != nil {
					t.Fatal(err)
				}
				call.TranscriptPath = truncateAfterCall(t, logs[0], call.ToolCall.Arguments.Get("command").Str())
				assertObserved(t, decider, call, false)
				call.ToolCall.Arguments = rawjson.StringObject("command", "touch a.marker")
				assertObserved(t, decider, call, i > 0)
			}
		})
	}
}

func truncateAfterCall(t *testing.T, path, command string) string {
	t.Helper()
	content, _ := os.ReadFile(path)
	before, after, _ := strings.Cut(string(content), command)
	rest, _, _ := strings.Cut(after, "\n")
	log := testTranscript{path: filepath.Join(t.TempDir(), "log.jsonl"), text: before + command + rest + "\n"}
	log.flush(t)
	return log.path
}

// FuzzDecide checks that any input and transcript give an error or a reply that matches the verdict.
func FuzzDecide(f *testing.F) {
	log := newClaudeTranscript("")
	log.appendCall(0, "a")
	log.appendResult("a", 9)
	log.appendCall(1, "b")
	f.Add(uint8(0), `{"tool_name":"Bash","tool_use_id":"b","permission_mode":"dontAsk","cwd":"/srv","tool_input":{"command":"touch a"}}`, log.text)
	f.Add(uint8(1), `{"hook_event_name":"PreToolUse","agent_id":"x","tool_name":"exec","tool_input":"tools.x(y)"}`, log.text)
	f.Add(uint8(2), `{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":"touch 'a"}}`, "")
	decider, transcript := newDecider(f, "key"), filepath.Join(f.TempDir(), "s.jsonl")
	f.Fuzz(func(t *testing.T, formatIndex uint8, input, history string) {
		format := hook.Formats[int(formatIndex)%len(hook.Formats)]
		call, err := format.ParseCall(input)
		if err != nil {
			return
		}
		if err := os.WriteFile(transcript, []byte(history), 0o600); err != nil {
			t.Fatal(err)
		}
		call.TranscriptPath, call.TranscriptLags = transcript, false
		d, err := decider.Decide(t.Context(), call)
		if err != nil {
			return
		}
		reply, err := format.EncodeReply(call, &d)
		if _, parseErr := rawjson.Parse(string(reply)); err != nil || d.Err != nil || d.Stops() != (parseErr == nil) {
			t.Errorf("%v, %v: %v gave %q", err, d.Err, d.Verdict, reply)
		}
	})
}
