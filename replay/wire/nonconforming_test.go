package wire

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// A streamCase is a stream that a real server may send and that clients parse in different ways.
type streamCase struct {
	name          string
	protocol      Protocol
	lines         []string
	wantReleased  []string
	wantSubstring string
	wantErr       error
}

const (
	allowedArguments = "{`command`:`ls`}"
	refusedArguments = "{`command`:`xyzzy`}"
)

func chatChunk(delta string) string {
	return `{'id':'r','choices':[{'index':0,'delta':` + delta + `}]}`
}

func chatCallChunk(head, name, arguments string) string {
	return chatChunk(`{'tool_calls':[{` + head + `'function':{'name':'` + name + `','arguments':'` + arguments + `'}}]}`)
}

func newChatCase(name string, wantReleased []string, wantSubstring string, lines ...string) streamCase {
	const finish = `{'id':'r','choices':[{'index':0,'delta':{},'finish_reason':'tool_calls'}],'usage':{'total_tokens':7}}`
	return streamCase{name, Chat, append(lines, finish, doneMarker), wantReleased, wantSubstring, nil}
}

func toolUseStartEvent(index int, input string) string {
	return `{'type':'content_block_start','index':` + encodeInt(index) + `,'content_block':{'type':'tool_use','id':'t','name':'Bash','input':` + input + `}}`
}

func inputDeltaEvent(index int, text string) string {
	return `{'type':'content_block_delta','index':` + encodeInt(index) + `,'delta':{'type':'input_json_delta','partial_json':'` + text + `'}}`
}

func blockStopEvent(index int) string {
	return `{'type':'content_block_stop','index':` + encodeInt(index) + `}`
}

func newAnthropicCase(name string, wantReleased []string, wantSubstring string, lines ...string) streamCase {
	return streamCase{name, Anthropic, slices.Concat([]string{`{'type':'message_start','message':{'content':[]}}`}, lines,
		[]string{`{'type':'message_delta','delta':{'stop_reason':'tool_use'}}`, `{'type':'message_stop'}`}), wantReleased, wantSubstring, nil}
}

var (
	partialCallStart = geminiPartsEvent(`{'functionCall':{'name':'Bash','willContinue':true},'thoughtSignature':'s'}`)
	partialCallEnd   = geminiPartsEvent(`{'functionCall':{}}`)
)

func partialArgsEvent(list string) string {
	return geminiPartsEvent(`{'functionCall':{'partialArgs':[` + list + `],'willContinue':true}}`)
}

func functionCallItem(id, arguments string) string {
	return `{'type':'function_call','id':'fc_` + id + `','call_id':'` + id + `','name':'Bash','arguments':'` + arguments + `'}`
}

func outputItemEvent(stage string, index int, item string) string {
	return `{'type':'response.output_item.` + stage + `','output_index':` + encodeInt(index) + `,'item':` + item + `}`
}

func argumentsDeltaEvent(index int, text string) string {
	return `{'type':'response.function_call_arguments.delta','output_index':` + encodeInt(index) + `,'delta':'` + text + `'}`
}

func completedEvent(items ...string) string {
	return `{'type':'response.completed','response':{'id':'r','output':` + encodeArray(items...) + `}}`
}

func geminiPartsEvent(parts string) string {
	return `{'candidates':[{'content':{'parts':[` + parts + `]}}]}`
}

var onlyLs = []string{"ls"}

var nonconformingStreams = []streamCase{
	newChatCase("no index", onlyLs, `"index":0,"id":"b"`, chatCallChunk(`'id':'a',`, "Bash", refusedArguments), chatCallChunk(`'id':'b',`, "Bash", allowedArguments)),
	newChatCase("both at index 0", []string{"ls", "ls"}, `"index":1,"id":"b"`,
		chatCallChunk(`'index':0,'id':'a',`, "Bash", allowedArguments), chatCallChunk(`'index':0,'id':'b',`, "Bash", allowedArguments)),
	newChatCase("interleaved", onlyLs, `"total_tokens":7`,
		chatCallChunk(`'index':0,'id':'a',`, "Bash", "{`command`:`xyz"), chatCallChunk(`'index':1,'id':'b',`, "Bash", "{`command`:"),
		chatCallChunk(`'index':0,`, "", "zy`}"), chatCallChunk(`'index':1,`, "", "`ls`}")),
	newChatCase("arguments as an object", onlyLs, `"arguments":"{`,
		chatChunk(`{'tool_calls':[{'index':0,'id':'a','function':{'name':'Bash','arguments':{'command':'ls'}}}]}`)),
	newChatCase("more after the finish", nil, `"stop"`, chatCallChunk(`'index':0,'id':'a',`, "Bash", ""),
		`{'choices':[{'index':0,'delta':{},'finish_reason':'tool_calls'}]}`, chatCallChunk(`'index':0,`, "", refusedArguments)),
	newChatCase("legacy call", nil, testNotice, chatChunk(`{'function_call':{'name':'Bash','arguments':'`+refusedArguments+`'}}`)),
	newChatCase("custom call", []string{"patch"}, `"type":"custom"`, chatCallChunk(`'index':0,'id':'a',`, "Bash", refusedArguments),
		chatChunk(`{'tool_calls':[{'index':1,'id':'b','type':'custom','custom':{'name':'apply','input':'patch'}}]}`)),
	newChatCase("signature", onlyLs, `"thought_signature":"sig"`, chatCallChunk(`'index':0,'id':'a',`, "Bash", refusedArguments),
		chatCallChunk(`'index':1,'id':'b','extra_content':{'google':{'thought_signature':'sig'}},`, "Bash", allowedArguments)),
	newChatCase("signature of the refused", onlyLs, `"thought_signature":"sig"`,
		chatCallChunk(`'index':0,'id':'a','extra_content':{'google':{'thought_signature':'sig'}},`, "Bash", refusedArguments), chatCallChunk(`'index':1,'id':'b',`, "Bash", allowedArguments)),
	newChatCase("second choice", onlyLs, testNotice, chatCallChunk(`'index':0,'id':'a',`, "Bash", allowedArguments),
		strings.Replace(chatCallChunk(`'index':0,'id':'b',`, "Bash", refusedArguments), `'index':0`, `'index':1`, 1)),
	newChatCase("truncated arguments", nil, MalformedNotice, chatCallChunk(`'index':0,'id':'a',`, "Bash", "{`command`:`touch a")),
	newChatCase("repeated key", nil, MalformedNotice, chatCallChunk(`'index':0,'id':'a',`, "Bash", "{`command`:`rm`,`command`:`ls`}")),
	newChatCase("log probabilities", nil, testNotice, chatCallChunk(`'index':0,'id':'a',`, "Bash", refusedArguments),
		`{'choices':[{'index':0,'delta':{'content':' '},'logprobs':{'content':[{'token':'xyzzy'}]}}]}`),
	{"no finish reason", Chat, []string{chatCallChunk(`'index':0,'id':'a',`, "Bash", allowedArguments)}, onlyLs, `"finish_reason":"tool_calls"`, nil},
	{"only a name", Chat, []string{chatCallChunk(`'index':0,'id':'a',`, "Bash", "")}, nil, `"error"`, ErrTruncated},
	{"error while buffering", Chat, []string{chatCallChunk(`'index':0,'id':'a',`, "Bash", allowedArguments), `{'error':{'message':'busy'}}`}, nil, "busy", ErrUpstream},
	{"call after the end", Chat, []string{chatChunk(`{}`), doneMarker, chatCallChunk(`'index':0,'id':'a',`, "Bash", refusedArguments)}, nil, doneMarker, nil},

	newAnthropicCase("input in the start", nil, `"end_turn"`, toolUseStartEvent(0, `{'command':'xyzzy'}`), blockStopEvent(0)),
	newAnthropicCase("input in both", onlyLs, "", toolUseStartEvent(0, `{'command':'xyzzy'}`), inputDeltaEvent(0, allowedArguments), blockStopEvent(0)),
	newAnthropicCase("interleaved", onlyLs, `"tool_use"`,
		toolUseStartEvent(0, "{}"), toolUseStartEvent(1, "{}"), inputDeltaEvent(1, allowedArguments), inputDeltaEvent(0, refusedArguments), blockStopEvent(1), blockStopEvent(0)),
	newAnthropicCase("gap in the indices", onlyLs, `"index":1`, toolUseStartEvent(3, "{}"), inputDeltaEvent(3, refusedArguments), blockStopEvent(3), toolUseStartEvent(7, "{}"), inputDeltaEvent(7, allowedArguments), blockStopEvent(7)),
	newAnthropicCase("no stop", onlyLs, "content_block_stop", toolUseStartEvent(0, "{}"), inputDeltaEvent(0, allowedArguments)),
	newAnthropicCase("truncated arguments", nil, MalformedNotice, toolUseStartEvent(0, "{}"), inputDeltaEvent(0, "{`command`:`touch a"), blockStopEvent(0)),
	newAnthropicCase("server's own tool", onlyLs, "server_tool_use", strings.Replace(toolUseStartEvent(0, "{}"), "tool_use", "server_tool_use", 1), inputDeltaEvent(0, allowedArguments), blockStopEvent(0)),
	newAnthropicCase("unknown block", nil, `"end_turn"`, strings.Replace(toolUseStartEvent(0, `{'command':'xyzzy'}`), "tool_use", "novel", 1), blockStopEvent(0)),
	{"call in message_start", Anthropic, []string{
		`{'type':'message_start','message':{'stop_reason':'tool_use','content':[{'type':'tool_use','name':'Bash','input':{'command':'xyzzy'}}]}}`,
		`{'type':'message_stop'}`,
	}, nil, `"end_turn"`, nil},
	{"arguments after the stop", Anthropic, []string{toolUseStartEvent(0, "{}"), blockStopEvent(0), inputDeltaEvent(0, refusedArguments)}, nil, "event: error", ErrUnreadable},

	{"done alone", Responses, []string{outputItemEvent("done", 0, functionCallItem("a", refusedArguments)), completedEvent()}, nil, "response.content_part.added", nil},
	{"final output alone", Responses, []string{completedEvent(functionCallItem("a", refusedArguments), functionCallItem("b", allowedArguments))}, onlyLs, "response.output_text.delta", nil},
	{"deltas disagree", Responses, []string{
		outputItemEvent("added", 0, functionCallItem("a", "")), argumentsDeltaEvent(0, refusedArguments), outputItemEvent("done", 0, functionCallItem("a", allowedArguments)), completedEvent(functionCallItem("a", allowedArguments)),
	}, onlyLs, "", nil},
	{"final output disagrees", Responses, []string{outputItemEvent("done", 0, functionCallItem("a", allowedArguments)), completedEvent(functionCallItem("a", refusedArguments))}, onlyLs, "", nil},
	{"interleaved", Responses, []string{
		outputItemEvent("added", 0, functionCallItem("a", "")), outputItemEvent("added", 1, functionCallItem("b", "")), argumentsDeltaEvent(0, refusedArguments), argumentsDeltaEvent(1, allowedArguments),
		outputItemEvent("done", 0, functionCallItem("a", refusedArguments)), outputItemEvent("done", 1, functionCallItem("b", allowedArguments)), completedEvent(functionCallItem("a", refusedArguments), functionCallItem("b", allowedArguments)),
	}, onlyLs, testNotice, nil},
	{"deltas after done", Responses, []string{outputItemEvent("done", 0, functionCallItem("a", allowedArguments)), argumentsDeltaEvent(0, refusedArguments), completedEvent()}, onlyLs, "", nil},
	{"never done", Responses, []string{outputItemEvent("added", 0, functionCallItem("a", "")), argumentsDeltaEvent(0, refusedArguments), completedEvent()}, nil, MalformedNotice, nil},
	{"message that becomes a call", Responses, []string{
		outputItemEvent("added", 0, `{'type':'message','role':'assistant','content':[]}`), outputItemEvent("done", 0, functionCallItem("a", refusedArguments)), completedEvent(),
	}, nil, testNotice, nil},
	{"built-in shell", Responses, []string{outputItemEvent("done", 0, `{'type':'shell_call','call_id':'a','action':{'commands':['xyzzy']}}`), completedEvent()}, nil, testNotice, nil},
	{"call in a progress report", Responses, []string{strings.Replace(completedEvent(functionCallItem("a", refusedArguments)), "completed", "in_progress", 1), completedEvent()}, nil, "", nil},
	{"failed", Responses, []string{strings.Replace(completedEvent(functionCallItem("a", refusedArguments)), "completed", "failed", 1)}, nil, "response.failed", ErrUpstream},

	{"signature moves", Gemini, []string{
		geminiPartsEvent(`{'functionCall':{'name':'Bash','args':{'command':'xyzzy'}},'thoughtSignature':'sig'}`),
		geminiPartsEvent(`{'functionCall':{'name':'Bash','args':{'command':'ls'}}}`),
	}, onlyLs, `"ls"}},"thoughtSignature":"sig"`, nil},
	{"Code Assist", Gemini, []string{`{'response':` + geminiPartsEvent(`{'functionCall':{'name':'Bash','args':{'command':'xyzzy'}}}`) + `}`}, nil, testNotice, nil},
	{"call beside the wrapper", Gemini, []string{`{'response':{},` + geminiPartsEvent(`{'functionCall':{'name':'Bash','args':{'command':'xyzzy'}}}`)[1:]}, nil, `"error"`, ErrUnreadable},
	{"call in a wrapped error", Gemini, []string{`{'error':{},'response':` + geminiPartsEvent(`{'functionCall':{'name':'Bash','args':{'command':'xyzzy'}}}`) + `}`}, nil, `"error"`, ErrUpstream},
	{"arguments in fragments", Gemini, []string{
		partialCallStart, partialArgsEvent(`{'jsonPath':'$.command','stringValue':'l','willContinue':true}`),
		partialArgsEvent(`{'jsonPath':'$.command','stringValue':'s'},{'jsonPath':'$.command'},{'jsonPath':'$.o.n[0]','numberValue':1.5}`),
		partialArgsEvent(`{'json_path':'$.o.n[1][` + "`a.b`" + `]','bool_value':false},{'jsonPath':'$.o.z','nullValue':null}`), partialCallEnd,
	}, onlyLs, `{"functionCall":{"name":"Bash","args":{"command":"ls","o":{"n":[1.5,{"a.b":false}],"z":null}}},"thoughtSignature":"s"}`, nil},
	{"refused call in fragments, and one more", Gemini, []string{
		partialCallStart, partialArgsEvent(`{'jsonPath':'$.command','stringValue':'xyz','willContinue':true}`), partialArgsEvent(`{'jsonPath':'$.command','stringValue':'zy'}`), partialCallEnd,
		geminiPartsEvent(`{'functionCall':{'name':'Bash','partialArgs':[{'jsonPath':'$.command','stringValue':'ls'}]}}`),
	}, onlyLs, `"args":{"command":"ls"}},"thoughtSignature":"s"`, nil},
	{"fragments that contradict each other", Gemini, []string{
		partialCallStart, partialArgsEvent(`{'jsonPath':'$.command','stringValue':'ls'},{'jsonPath':'$.command.x','stringValue':'xyz'}`), partialCallEnd,
	}, nil, MalformedNotice, nil},
	{"fragment at a distant index", Gemini, []string{partialCallStart, partialArgsEvent(`{'jsonPath':'$.a[999999999]','stringValue':'xyz'}`), partialCallEnd}, nil, MalformedNotice, nil},
	{"fragment with no path", Gemini, []string{partialCallStart, partialArgsEvent(`{'stringValue':'xyz'}`), partialCallEnd}, nil, MalformedNotice, nil},
	{"fragments ended by the finish reason", Gemini, []string{
		partialCallStart, partialArgsEvent(`{'jsonPath':'$.command','stringValue':'xyz','willContinue':true}`), `{'candidates':[{'finishReason':'MAX_TOKENS'}]}`,
	}, nil, MalformedNotice, nil},
	{"truncated fragments", Gemini, []string{partialCallStart, partialArgsEvent(`{'jsonPath':'$.command','stringValue':'xyz'}`)}, nil, `"error"`, ErrTruncated},
}

func TestFilter_NormalizesNonconformingStreams(t *testing.T) {
	for _, test := range nonconformingStreams {
		t.Run(test.protocol.String()+"/"+test.name, func(t *testing.T) {
			out, err := filterText(test.protocol, encodeTestEvents(test.protocol, test.lines...), true)
			if !errors.Is(err, test.wantErr) || strings.Contains(out, "xyz") || !strings.Contains(out, test.wantSubstring) {
				t.Fatalf("%v; want %v and %s in\n%s", err, test.wantErr, test.wantSubstring, out)
			}
			if err != nil {
				return
			}
			if _, released := parseUnambiguous(t, test.protocol, out, true); !slices.Equal(released, test.wantReleased) {
				t.Errorf("released %q in\n%s", released, out)
			}
		})
	}
}

func TestFilter_RewritesGeminiArrayBody(t *testing.T) {
	out, err := filterText(Gemini, "[\n"+Gemini.EncodeBody(newBashReply("ls"))+",\n"+Gemini.EncodeBody(newBashReply(refusedCommand))+"]", false)
	if _, released := parseUnambiguous(t, Gemini, out, false); err != nil || !slices.Equal(released, onlyLs) {
		t.Errorf("%v: %s", err, out)
	}
}
