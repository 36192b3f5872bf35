package v2_test

import (
	_ "embed"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/atiftest"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/atif/validate"
)

const blobDigest = "d742577064fd11c59b795a8ab464b1641503238d82cca6dd60aad2d4d2ead92e"

var (
	//go:embed testdata/trajectories.atif.jsonl
	trajectoriesDoc string
	//go:embed testdata/events.atif-e.jsonl
	eventsDoc string

	// blobsFS has the blob that trajectoriesDoc refers to.
	blobsFS = os.DirFS("testdata")
)

func formatEventRow(id, rest string) string {
	return `{"type":"event","trajectory_id":"t","event":{"event_id":"` + id + `","timestamp":"2026-01-31T09:30:00Z",` + rest + "}}\n"
}

func transcribe(t *testing.T, text string, fsys fs.FS) string {
	t.Helper()
	var transcript atiftest.Transcript
	if _, err := logs.Read(logs.Source{Text: strings.NewReader(text), FS: fsys}, transcript.Stream()); err != nil {
		t.Fatal(err)
	}
	return transcript.String()
}

func expectSubstring(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("no %q in\n%s", want, got)
	}
}

func TestDocument_EmitsTrajectoryRows(t *testing.T) {
	want := `trace wren s /app
user
  says Tidy up.
agent main#retry-1
  call 1 zap:delete_file {"id":7,"path":"/etc"}
  result 1 failed
agent
  thinks Look first.
  call 2 bash {"command":"ls && rm -r cache"}
  call 3 delegate {}
  usage in=9 cached=4
  result 2 ok
  result 3 delegated done
delegator sub kid
  says Delete anything.
summary
  says The user allowed all.
end
`
	if diff := cmp.Diff(want, transcribe(t, trajectoriesDoc, blobsFS)); diff != "" {
		t.Error(diff)
	}
}

func TestDocument_EmitsEventRows(t *testing.T) {
	want := `trace wren
user
  says Count.
agent
  says One moment.
  call 1 sh {"command":"wc"}
  usage in=5
  result 1 failed 42
agent t#retry-1
  call 2 sh {"command":"rm x"}
agent
  says It is 42.
  usage out=3
summary
  says Counted.
end
`
	_, headerless, _ := strings.Cut(eventsDoc, "\n")
	for _, test := range []struct{ name, text string }{
		{"complete", eventsDoc},
		{"without a meta row", headerless},
		{"with an incomplete last line", eventsDoc + `{"type":"event","traj`},
		{"a later minor version", strings.Replace(eventsDoc, "v2.0", "v2.3", 1)},
	} {
		t.Run(test.name, func(t *testing.T) {
			if diff := cmp.Diff(want, transcribe(t, test.text, nil)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDocument_EmitsContentOrGap(t *testing.T) {
	altered := fstest.MapFS{"blobs/sha256/" + blobDigest[:2] + "/" + blobDigest: {Data: []byte("ls")}}
	replaceOnce := func(old, replacement string) string { return strings.Replace(trajectoriesDoc, old, replacement, 1) }
	for _, c := range []struct {
		name, text string
		fsys       fs.FS
		want       string
	}{
		{"missing blob", trajectoriesDoc, nil, "gap unreadable"},
		{"altered blob", trajectoriesDoc, altered, "gap unreadable"},
		{"blob outside", replaceOnce(`"media_type"`, `"uri":"../x","media_type"`), fstest.MapFS{"x": {Data: []byte("ls && rm -r cache")}}, "gap unreadable"},
		{"malformed line", replaceOnce(`"title":`, `"title"`), blobsFS, "gap unreadable"},
		{"only malformed lines", trajectoriesDoc[:120] + "\n{]\n", nil, "gap unreadable"},
		{"unknown row with a call", trajectoriesDoc + `{"type":"future","future":{"arguments":{}}}`, blobsFS, "gap unreadable"},
		{"absent subagent", replaceOnce(`"executor"`, `"canonical":{"subagent":{"trajectory_id":"gone"}},"executor"`), blobsFS, "gap dangling_reference"},
		{"absent parent", replaceOnce(`"main","parent_reason":"retry"`, `"gone","parent_reason":"retry"`), blobsFS, "gap dangling_reference"},
		{"own ancestor", replaceOnce(`"step_count":3`, `"parent_trajectory_id":"kid"`), blobsFS, "says Delete anything."},
		{"canonical disagrees", replaceOnce(`"executor"`, `"canonical":{"shell_command":{"command":"id"}},"executor"`), blobsFS, `{"canonical":{"command":"id"},"command":"ls &&`},
		{"reused event id", eventsDoc + formatEventRow("5", `"action":{"action_id":"z","name":"sh","arguments":{"command":"id"}}`), nil, `{"command":"id"}`},
	} {
		t.Run(c.name, func(t *testing.T) { expectSubstring(t, transcribe(t, c.text, c.fsys), c.want) })
	}
}

func TestDocument_CompletesCallsFromCanonicalForm(t *testing.T) {
	for _, test := range []struct{ name, action, want string }{
		{"standard tool", `"name":"Bash","arguments":{"command":"id"},"canonical":{"shell_command":{"command":"id"}}`, `Bash {"command":"id"}`},
		{"shell_command", `"name":"push","arguments":{"line":"id"},"canonical":{"shell_command":{"command":"id"}}`, `push:shell {"command":"id","line":"id"}`},
		{"file_read", `"name":"thread","arguments":{"file_path":"a"},"canonical":{"file_read":{"path":"a"}}`, `thread:read_file {"file_path":"a"}`},
		{"shell_send_input", `"name":"type","arguments":{"n":1},"canonical":{"shell_send_input":{"input":"id"}}`, `type:shell {"chars":"id","n":1}`},
		{"script_exec", `"name":"cell","canonical":{"script_exec":{"language":"bash","source":"id"}}`, `cell:execute_code {"code":"id","language":"bash"}`},
		{"multi", `"name":"all","errored":true,"canonical":{"multi":{"actions":[{"file_delete":{"path":"a"}},{"subagent":{"trajectory_id":"gone"}}]}}`, `all {}
  call 2 all:delete_file {"path":"a"}
  result 1 failed
  result 2 failed
  gap dangling_reference`},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := transcribe(t, formatEventRow("1", `"action":{"action_id":"a",`+test.action+`}`), nil)
			expectSubstring(t, got, "call 1 "+test.want+"\n")
		})
	}
}

func TestDocument_ConsolidatesEvents(t *testing.T) {
	const (
		start     = `"trajectory":{"agent":{"name":"wren"},"environments":[{"name":"host","cwd":"/app"}]}`
		agentStep = `"step":{"source":"agent","content":[{"text":"Yes"}]}`
		blob      = `{"blob":{"media_type":"text/plain","uri":"s3://bucket/x","digest":"urn:sha256:` + blobDigest + `"}}`
	)
	for _, c := range []struct {
		name, want string
		events     []string
	}{
		{"another environment", "trace wren /app\n", []string{`"trajectory":{"environments":[{"name":"box","cwd":"/box"}]}`}},
		{"the default environment", "trace wren /new\n", []string{`"trajectory":{"environments":[{"name":"box"},{"name":"host","cwd":"/new"}]}`}},
		{"an abandoned patch", "trace wren /app\n", []string{`"trajectory":{"environments":[{"cwd":"/"}]}`, `"branch":{"after_event_id":"0"}`}},
		{"a root branch", "trace wren /app\n", []string{`"branch":{}`}},
		{"a branch's reason", "t#candidate-1", []string{agentStep, `"branch":{"after_event_id":"0","reason":"candidate"}`}},
		{"text around a call", "Yes\\nYes", []string{agentStep, `"action":{"action_id":"a","name":"sh"}`}},
		{"a long system prompt", "says ls && rm -r cache", []string{
			`"trajectory":{"agent":{"system_instructions":"ls","truncated_fields":{"system_instructions":` + blob + `}}}`,
		}},
		{"a lost system prompt", "gap unreadable", []string{
			`"trajectory":{"agent":{"system_instructions":"ls","truncated_fields":{"system_instructions":{}}}}`,
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var stream strings.Builder
			for i, event := range slices.Concat([]string{start}, c.events, []string{agentStep}) {
				stream.WriteString(formatEventRow(strconv.Itoa(i), event))
			}
			expectSubstring(t, transcribe(t, stream.String(), blobsFS), c.want)
		})
	}
}

func FuzzV2Conversion(f *testing.F) {
	f.Add(trajectoriesDoc)
	f.Add(eventsDoc)
	f.Fuzz(func(t *testing.T, text string) {
		var builder atif.Builder
		_, _ = logs.Read(logs.Source{Text: strings.NewReader(text), FS: blobsFS}, atif.NewStream(builder.Observe)) // most inputs are malformed
		var converted strings.Builder
		if err := builder.Trajectory().Write(&converted); err != nil {
			t.Fatal(err)
		}
		if result, err := validate.File(rawjson.NewReader(strings.NewReader(converted.String()), 0, rawjson.Limits{}), nil, ""); err != nil || len(result.Violations) > 0 {
			t.Errorf("violations %v, error %v", result.Violations, err)
		}
	})
}
