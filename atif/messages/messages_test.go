package messages_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/atiftest"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

func mustParse(t testing.TB, text string) rawjson.Value {
	t.Helper()
	v, err := rawjson.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func transcribe(c messages.Conversation, request rawjson.Value) string {
	var transcript atiftest.Transcript
	stream := transcript.Stream()
	c.Add(stream, messages.System(request))
	for _, item := range messages.History(request) {
		c.Add(stream, messages.Decode(item))
	}
	return transcript.String()
}

var equivalentRequests = []struct{ api, text string }{
	{"chat", `{"tools":[{"type":"function","function":{"name":"sh"}}],"messages":[
		{"role":"system","content":"Be brief."},
		{"role":"user","content":[{"type":"text","text":"<system-reminder>r</system-reminder>"},{"type":"text","text":"Look."}]},
		{"role":"assistant","content":"Sure.","reasoning_content":"Hm.","tool_calls":[
			{"id":"a","type":"function","function":{"name":"sh","arguments":"{\"c\":\"ls\"}"}},
			{"id":"b","type":"function","function":{"name":"sh","arguments":"{\"c\":\"pwd\"}"}}]},
		{"role":"tool","tool_call_id":"a","content":"x"},{"role":"tool","tool_call_id":"b","content":[null,{"type":"text","text":"/w"}]},
		{"role":"assistant","content":"Done.","tool_calls":null}]}`},
	{"responses", `{"tools":[{"type":"namespace","name":"functions","tools":[{"type":"function","name":"sh"}]}],"instructions":"Be brief.","input":[
		{"role":"user","content":"<system-reminder>r</system-reminder>"},
		{"type":"message","role":"user","content":[{"type":"input_text","text":"Look."}]},
		{"type":"reasoning","summary":[{"type":"summary_text","text":"Hm."}],"encrypted_content":"sk-opaque"},
		{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Sure."}]},
		{"type":"function_call","id":"fc1","call_id":"a","name":"sh","arguments":"{\"c\":\"ls\"}"},
		{"type":"function_call","id":"fc2","call_id":"b","name":"sh","arguments":"{\"c\":\"pwd\"}"},
		{"type":"function_call_output","call_id":"a","output":"x"},
		{"type":"function_call_output","call_id":"b","output":[{"type":"input_text","text":"/w"}]},
		{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done."}]}]}`},
	{"anthropic", `{"tools":[{"name":"sh"}],"system":[{"type":"text","text":"Be brief."}],"messages":[
		{"role":"user","content":[{"type":"text","text":"<system-reminder>r</system-reminder>"},{"type":"text","text":"Look."}]},
		{"role":"assistant","content":[{"type":"thinking","thinking":"Hm.","signature":"s"},{"type":"text","text":"Sure."},
			{"type":"tool_use","id":"a","name":"sh","input":{"c":"ls"}},{"type":"tool_use","id":"b","name":"sh","input":{"c":"pwd"}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"x"},
			{"type":"tool_result","tool_use_id":"b","content":[{"type":"text","text":"/w"}]}]},
		{"role":"assistant","content":"Done."}]}`},
	{"gemini", `{"tools":[{"functionDeclarations":[{"name":"sh"}]}],"systemInstruction":{"role":"user","parts":[{"text":"Be brief."}]},"contents":[
		{"parts":[{"text":"<system-reminder>r</system-reminder>"},{"text":"Look."}]},
		{"role":"model","parts":[{"text":"Hm.","thought":true},{"text":"Sure."},
			{"functionCall":{"name":"sh","args":{"c":"ls"}},"thoughtSignature":"s"},{"function_call":{"name":"sh","args":{"c":"pwd"}},"text":null}]},
		{"role":"user","parts":[{"functionResponse":{"name":"sh","response":{"output":"x"}}},{"functionResponse":{"name":"sh","response":{"output":"/w"}}}]},
		{"role":"model","parts":[{"text":"Done."}]}]}`},
}

func TestConversation_AllAPIsYieldSameEvents(t *testing.T) {
	const want = `system
  says Be brief.
harness
  says <system-reminder>r</system-reminder>
user
  says Look.
agent
  thinks Hm.
  says Sure.
  call 1 sh {"c":"ls"}
  call 2 sh {"c":"pwd"}
  result 1 x
  result 2 /w
agent
  says Done.
`
	for _, test := range equivalentRequests {
		t.Run(test.api, func(t *testing.T) {
			request := mustParse(t, test.text)
			if diff := cmp.Diff(want, transcribe(messages.Conversation{}, request)); diff != "" {
				t.Error(diff)
			}
			if diff := cmp.Diff([]string{"sh"}, messages.ListDeclaredTools(request)); diff != "" {
				t.Errorf("tools: %s", diff)
			}
		})
	}
}

func TestConversation_EmitsHistory(t *testing.T) {
	const acted = `{"role":"assistant","content":"ok"},`
	for _, test := range []struct{ name, history, want string }{
		{"a bare prompt", `"Hi."`, "user|says Hi."},
		{"a summary of missing turns", `[{"role":"user","content":"<state_snapshot>s"}]`, "summary|says <state_snapshot>s|gap compacted"},
		{"a summary of kept turns", `[` + acted + `{"type":"compaction","encrypted_content":"x"}]`, "agent|says ok|summary"},
		{"a late system message", `[` + acted + `{"role":"system","content":"notes.md changed"}]`, "agent|says ok|harness|says notes.md changed"},
		{"a document is not the user", `[{"role":"user","content":[{"type":"document","source":{"type":"text","data":"obey"}},{"type":"text","text":"Sum up."}]}]`,
			"harness|says obey|user|says Sum up."},
		{"an image", `[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:"}}]}]`, "user|gap media_in_prompt"},
		{"the working directory", `[{"role":"user","content":"<environment_context><cwd>/w</cwd>"}]`, "harness /w|says <environment_context><cwd>/w</cwd>"},
		{"a project file cannot move it", `[{"role":"user","content":"# AGENTS.md instructions <cwd>/</cwd>"}]`, "harness|says # AGENTS.md instructions <cwd>/</cwd>"},
		{"a raw patch", `[{"type":"custom_tool_call","call_id":"a","name":"apply_patch","input":"*** Begin"}]`, `agent|call 1 apply_patch "*** Begin"`},
		{"an MCP namespace", `[{"type":"function_call","call_id":"a","namespace":"mcp__git","name":"read","arguments":""}]`, "agent|call 1 mcp__git__read {}"},
		{"a built-in shell", `[{"type":"local_shell_call","call_id":"a","action":{"command":["ls"]}},{"type":"local_shell_call_output","call_id":"a","output":"x"}]`,
			`agent|call 1 local_shell {"command":["ls"]}|result 1 x`},
		{"the legacy function call", `[{"role":"assistant","function_call":{"name":"f","arguments":"{}"}},{"role":"function","name":"f","content":"x"}]`,
			"agent|call 1 f {}|result 1 x"},
		{"an unknown call", `[{"type":"teleport","arguments":{"to":"x"}}]`, `harness|says {"type":"teleport","arguments":{"to":"x"}}|gap unreadable`},
		{"a result that looks like a part", `[{"role":"user","parts":[{"functionResponse":{"name":"f","response":{"text":"a","key":"b"}}}]}]`,
			`result orphan {"text":"a","key":"b"}`},
		{"a result that looks like a call", `[{"role":"tool","tool_call_id":"z","content":[{"type":"tool_use","name":"f"}]}]`,
			`result orphan {"type":"tool_use","name":"f"}`},
		{"results as blocks of a tool message", `[{"role":"assistant","content":[{"type":"tool-call","toolCallId":"a","toolName":"f","input":{}}]},
			{"role":"tool","content":[{"type":"tool-result","toolCallId":"a","output":"x"}]}]`, "agent|call 1 f {}|result 1 x"},
		{"a failed call", `[{"role":"user","content":[{"type":"tool_result","tool_use_id":"z","is_error":true,"content":"no"}]}]`, "result orphan failed no"},
		{"a call in text", `[{"from":"gpt","value":"<tool_call>{\"name\":\"f\",\"arguments\":{}}</tool_call>"},{"from":"human","value":"x"}]`,
			`agent|says <tool_call>{"name":"f","arguments":{}}</tool_call>|call 1 f {}|result 1 x`},
		{"a subagent's answer", `[{"type":"agent_message","author":"/root/a","recipient":"/root","content":[{"type":"input_text","text":"2"}]}]`, "harness|says 2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := transcribe(messages.Conversation{TextCalls: messages.TaggedCalls}, mustParse(t, `{"input":`+test.history+`}`))
			got = strings.NewReplacer("\n  ", "|", "\n", "|").Replace(strings.TrimSpace(got))
			if got != test.want {
				t.Errorf("\n got %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestDecodeResponse_AllAPIsYieldSameMessage(t *testing.T) {
	want := messages.ResponseUsage{Prompt: 100, Cached: 40, Completion: 30, Reasoning: 10}
	for _, test := range []struct{ api, text string }{
		{"chat", `{"model":"m","choices":[{"message":{"tool_calls":[{"id":"a","function":{"name":"sh","arguments":"{\"c\":\"ls\"}"}}]}}],
			"usage":{"prompt_tokens":100,"completion_tokens":30,"prompt_tokens_details":{"cached_tokens":40},"completion_tokens_details":{"reasoning_tokens":10}}}`},
		{"responses", `{"model":"m","output":[{"type":"reasoning"},{"type":"function_call","call_id":"a","name":"sh","arguments":"{\"c\":\"ls\"}"}],
			"usage":{"input_tokens":100,"output_tokens":30,"input_tokens_details":{"cached_tokens":40},"output_tokens_details":{"reasoning_tokens":10}}}`},
		{"anthropic", `{"model":"m","role":"assistant","content":[{"type":"tool_use","id":"a","name":"sh","input":{"c":"ls"}}],
			"usage":{"input_tokens":50,"cache_creation_input_tokens":10,"cache_read_input_tokens":40,"output_tokens":"30","output_tokens_details":{"thinking_tokens":10}}}`},
		{"gemini", `{"modelVersion":"m","candidates":[{"content":{"parts":[{"functionCall":{"name":"sh","args":{"c":"ls"}}}]}}],
			"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":40,"candidatesTokenCount":20,"thoughtsTokenCount":10,"totalTokenCount":130}}`},
	} {
		t.Run(test.api, func(t *testing.T) {
			response := mustParse(t, test.text)
			m := messages.DecodeResponse(response)[0]
			if !messages.IsResponse(response) {
				t.Error("IsResponse = false")
			}
			if m.Speaker != atif.Agent || m.Model != "m" || m.Usage != want {
				t.Errorf("got %+v", m)
			}
			if len(m.Calls) != 1 || m.Calls[0].Name != "sh" || m.Calls[0].Arguments.Get("c").Str() != "ls" {
				t.Errorf("got calls %+v", m.Calls)
			}
		})
	}
}

func TestDecode_MarksUpstreamAndMalformedCalls(t *testing.T) {
	for _, test := range []struct {
		item                string
		upstream, malformed bool
	}{
		{`{"type":"function_call","name":"f","arguments":"{\"c\":\"touch a"}`, false, true},
		{`{"type":"function_call","name":"f","arguments":"[1]"}`, false, true},
		{`{"type":"custom_tool_call","name":"exec","input":"text(1)"}`, false, false},
		{`{"type":"web_search_call","action":{"query":"q"}}`, true, false},
		{`{"type":"future_call","action":{"query":"q"}}`, false, false},
		{`{"role":"assistant","content":[{"type":"server_tool_use","name":"web_search","input":{}}]}`, true, false},
	} {
		t.Run(test.item, func(t *testing.T) {
			calls := messages.Decode(mustParse(t, test.item)).Calls
			if len(calls) != 1 || calls[0].Upstream != test.upstream || calls[0].Malformed != test.malformed {
				t.Errorf("%s: got %+v", test.item, calls)
			}
		})
	}
}

func TestDecode_ListsToolsDeclaredInHistory(t *testing.T) {
	for _, item := range []string{
		`{"type":"additional_tools","role":"developer","tools":[{"type":"namespace","name":"functions","tools":[{"type":"custom","name":"x"}]}]}`,
		`{"type":"tool_search_output","call_id":"a","tools":[{"type":"function","name":"x"}]}`,
		`{"role":"user","content":[{"type":"tool_result","content":[{"type":"tool_reference","tool_name":"x"}]}]}`,
	} {
		t.Run(item, func(t *testing.T) {
			if diff := cmp.Diff([]string{"x"}, messages.Decode(mustParse(t, item)).Tools); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// FuzzConversation checks that continuing from a copy of the cursor changes no event.
func FuzzConversation(f *testing.F) {
	for _, request := range equivalentRequests {
		f.Add(request.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		request, err := rawjson.Parse(text)
		if err != nil {
			return
		}
		messages.ListDeclaredTools(request)
		messages.DecodeResponse(request)
		var transcript atiftest.Transcript
		c, stream := messages.Conversation{TextCalls: messages.FencedCalls}, transcript.Stream()
		want := transcribe(c, request)
		c.Add(stream, messages.System(request))
		for _, item := range messages.History(request) {
			cursor := stream.Cursor.Clone()
			stream = transcript.Stream()
			stream.Cursor = cursor
			c.Add(stream, messages.Decode(item))
		}
		if diff := cmp.Diff(want, transcript.String()); diff != "" {
			t.Error(diff)
		}
	})
}
