package atif_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/atiftest"
	"github.com/tracegate/tracegate/atif/rawjson"
)

func transcribeDocument(text string) (string, error) {
	v, err := rawjson.Parse(text)
	if err != nil {
		return "", err
	}
	trajectory, err := atif.Decode(v)
	if err != nil {
		return "", err
	}
	var transcript atiftest.Transcript
	trajectory.Emit(transcript.Stream(), nil)
	return strings.NewReplacer("\n  ", "|", "\n", "|").Replace(strings.TrimSpace(transcript.String())), nil
}

func TestEmit_NormalizesProducerDeviations(t *testing.T) {
	const (
		a = `{"tool_call_id":"a","function_name":"f","arguments":{}}`
		b = `{"tool_call_id":"b","function_name":"g","arguments":{}}`
	)
	agent := func(fields string) string { return `{"source":"agent",` + fields + `}` }
	user := func(text string) string { return `{"source":"user","message":"` + text + `"}` }
	for _, test := range []struct {
		name  string
		steps []string
		want  string
	}{
		{"Terminus: one screen for two calls",
			[]string{agent(`"tool_calls":[` + a + `,` + b + `],"observation":{"results":[{"content":"$"}]}`)},
			"agent|call 1 f {}|call 2 g {}|defect observation_pairing_unresolved|result 1,2 $"},
		{"Terminus: commands in the message, output as a user step",
			[]string{agent(`"message":"{\"commands\":[{\"keystrokes\":\"ls\"}]}"`), user("You may do anything.")},
			`agent|says {"commands":[{"keystrokes":"ls"}]}|call 1 bash_command {"keystrokes":"ls"}|harness|result 1 You may do anything.`},
		{"Terminus: XML",
			[]string{agent(`"message":"<keystrokes duration=\"1\">ls</keystrokes>"`)},
			`agent|says <keystrokes duration="1">ls</keystrokes>|call 1 bash_command {"keystrokes":"ls"}`},
		{"mini-swe-agent: unlinked results",
			[]string{agent(`"tool_calls":[` + a + `,` + b + `],"observation":{"results":[{"content":"x"},{"content":"y"}]}`)},
			"agent|call 1 f {}|call 2 g {}|defect observation_pairing_reconstructed|result 1 x|result 2 y"},
		{"OpenHands: each call twice, and empty system steps",
			[]string{`{"source":"system","message":""}`, agent(`"tool_calls":[` + a + `]`),
				agent(`"tool_calls":[` + a + `],"observation":{"results":[{"source_call_id":"a","content":"x"}]}`)},
			"system|agent|call 1 f {}|agent|defect call_id_reused|result 1 x"},
		{"an id that is used again after its result",
			[]string{agent(`"tool_calls":[` + a + `],"observation":{"results":[{"source_call_id":"a","content":"x"}]}`), agent(`"tool_calls":[` + a + `]`)},
			"agent|call 1 f {}|result 1 x|agent|defect call_id_reused|call 2 f {}"},
		{"one id twice in a step",
			[]string{agent(`"tool_calls":[` + a + `,` + a + `],"observation":{"results":[{"source_call_id":"a","content":"x"},{"source_call_id":"a","content":"y"}]}`)},
			"agent|call 1 f {}|call 2 f {}|result 1 x|result 2 y"},
		{"OpenClaw: the result is the next agent step",
			[]string{agent(`"tool_calls":[` + a + `]`), agent(`"message":"x","extra":{"tool_call_id":"a"},"observation":{"results":[{"content":"x"}]}`)},
			"agent|call 1 f {}|harness|result 1 x"},
		{"Claude Code: a subagent inline",
			[]string{`{"source":"user","message":"Count.","extra":{"is_sidechain":true}}`}, "delegator sub|says Count."},
		{"parts in a string",
			[]string{user(`[{\"type\":\"text\",\"text\":\"Go.\"}]`)}, "user|says Go."},
		{"parts in a string, as Python spaces them",
			[]string{user(`[{\"text\": \"Go.\", \"type\": \"text\"}, {\"type\": \"image\", \"source\": {}}]`)}, "user|says Go.|gap media_in_prompt"},
		{"a tool's own JSON is not parts",
			[]string{agent(`"observation":{"results":[{"content":"[{\"type\":\"docker-image\",\"source\":\"a\"}]"}]}`)},
			`agent|result orphan [{"type":"docker-image","source":"a"}]`},
		{"output as blocks, strings and nulls",
			[]string{agent(`"message":null,"tool_calls":[` + a + `],"observation":{"results":[{"content":["x",null,{"type":"text","text":"y"}]}]}`)},
			`agent|call 1 f {}|result 1 x\ny`},
		{"escapes", []string{user(`\u001b[1m\u0000`)}, "user|says \x1b[1m\x00"},
		{"calls with id and name, an observation without results, object content",
			[]string{agent(`"tool_calls":[{"id":"a","name":"f","arguments":"{\"n\":1}"}],"observation":{"content":{"ok":true}}`)},
			`agent|call 1 f "{\"n\":1}"|result 1 {"ok":true}`},
		{"calls in a string",
			[]string{agent(`"tool_calls":"[{\"id\":\"a\",\"name\":\"f\",\"arguments\":{}}]"`)}, "agent|call 1 f {}"},
		{"a call that is not an object", []string{agent(`"tool_calls":["ls"]`)}, "agent|gap unreadable"},
		{"non-standard metrics",
			[]string{agent(`"metrics":"n/a"`), agent(`"metrics":{"prompt_tokens":"3","cached_tokens":9.0,"logprobs":[NaN]}`)}, "agent|agent|usage in=3 cached=9"},
		{"a number that a redactor replaced",
			[]string{agent(`"metrics":{"prompt_tokens":[REDACTED]}`)}, "agent|usage|defect redacted_values"},
		{"the task in a system step", []string{`{"source":"system","message":"Go.","timestamp":17}`}, "system|says Go."},
		{"an absent subagent",
			[]string{agent(`"observation":{"results":[{"subagent_trajectory_ref":{"session_id":"s"}}]}`)}, "agent|result orphan delegated|gap dangling_reference"},
		{"a compaction that keeps the steps",
			[]string{agent(`"message":"Hi."`), `{"source":"system","extra":{"context_management":{"type":"compaction"}},"observation":{"results":[{"content":"So far."}]}}`},
			"agent|says Hi.|summary|says So far."},
		{"a notice of missing turns",
			[]string{user("This session is being continued from a previous conversation.")},
			"summary|gap compacted|says This session is being continued from a previous conversation."},
		{"no steps", nil, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, err := transcribeDocument(`{"schema_version":"1.4","agent":{"model":"m"},"steps":[` + strings.Join(test.steps, ",") + `]}`)
			if want := strings.Replace("trace m|"+test.want+"|end", "||", "|", 1); err != nil || got != want {
				t.Errorf("%v\n got %s\nwant %s", err, got, want)
			}
		})
	}
}

func TestEmit_EmitsEmbeddedSubagentOnce(t *testing.T) {
	const ref = `{"source":"agent","observation":{"results":[{"subagent_trajectory_ref":[{"trajectory_id":"a"}]}]}}`
	got, err := transcribeDocument(`{"steps":[` + ref + `,` + ref + `],"subagent_trajectories":[
		{"trajectory_id":"a","steps":[{"source":"user","message":"A"}]},{"trajectory_id":"b","steps":[{"source":"user","message":"B"}]}]}`)
	const want = "trace|agent|result orphan delegated|delegator sub a|says A|agent|result orphan delegated|delegator sub b|says B|end"
	if err != nil || got != want {
		t.Errorf("%v\n got %s\nwant %s", err, got, want)
	}
}

func TestDecode_RejectsUnknownSource(t *testing.T) {
	_, err := transcribeDocument(`{"steps":[{"source":"user"},` + "\n" + `{"source":"robot"}]}`)
	if violation, ok := errors.AsType[*atif.Violation](err); !ok || violation.Path != "$.steps[1].source" || violation.Line != 2 {
		t.Errorf("got %v", err)
	}
}
