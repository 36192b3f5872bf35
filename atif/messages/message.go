// Package messages decodes the conversations of the OpenAI Chat, OpenAI Responses, Anthropic and
// Gemini APIs, from a log or from a live request.
//
// No key has conflicting meanings in these APIs, so a message is decoded by its structure and the
// caller does not name the API. To convert a request to events:
//
//	var c messages.Conversation
//	c.Add(stream, messages.System(request))
//	for _, item := range messages.History(request) {
//		c.Add(stream, messages.Decode(item))
//	}
package messages

import (
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Message is one entry of a conversation's history.
type Message struct {
	// Turn's Speaker is the recorded role. Conversation.Add determines the actual author.
	atif.Turn
	Reasoning   string
	Content     atif.Content
	Attachments atif.Content // documents and the like, which the speaker did not write
	Calls       []Call
	Results     []atif.Reply
	Tools       []string // the names that this message declares, in addition to the request's
	Usage       ResponseUsage

	Fragment       bool // one of the items that make up a response
	HasUnknownCall bool // it has unrecognized content that may be a tool call
}

// A Call is a tool call. Arguments that were JSON inside a string are parsed.
type Call struct {
	atif.Call
	Upstream  bool // the model's service runs it, so it can be observed but not blocked
	Malformed bool // its arguments should be a JSON object and are not
}

// Decode decodes a Chat or Anthropic message, a Responses item or a Gemini content. A bare string
// is a user message, as in a Responses request.
func Decode(v rawjson.Value) Message {
	m := Message{Line: v.Line()}
	switch kind, role := v.Get("type").Str(), readRole(v); {
	case v.Kind() == rawjson.String:
		m.Speaker, m.Content = atif.User, atif.Text(v.Str())
	case v.Kind() != rawjson.Object:
		m.HasUnknownCall = MayContainCall(v)
	case kind == "additional_tools":
		m.Tools = listToolNames(v.Get("tools"))
	case role != "" || kind == "" || kind == "message":
		m.addRoleMessage(v, role)
		m.Fragment = kind == "message" && m.Speaker == atif.Agent && !v.Get("model").Exists()
	default:
		m.addResponsesItem(v, kind)
	}
	return m
}

// IsMessage reports whether v has the structure of a message that [Decode] supports.
func IsMessage(v rawjson.Value) bool {
	if role := readRole(v); role != "" {
		if _, known := mapRoleToSpeaker(role); !known {
			return false
		}
		return v.First("content", "parts", "value", "text", "tool_calls", "function_call").Exists()
	}
	kind := v.Get("type").Str()
	isToolItem := strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "_output")
	if isToolItem && v.Get("call_id").Exists() {
		return true
	}
	return v.Get("parts").At(0).First("text", "functionCall").Exists()
}

// readRole returns the lower-case role of v, or "". It also accepts the keys of ShareGPT and
// LangChain, which datasets use.
func readRole(v rawjson.Value) string {
	if role := v.First("role", "from").Str(); role != "" {
		return strings.ToLower(role)
	}
	switch kind := v.Get("type").Str(); kind {
	case "human", "ai", "system", "tool":
		// Harnesses log their own notices as "system", with a subtype.
		if !v.Get("subtype").Exists() {
			return kind
		}
	}
	return ""
}

// mapRoleToSpeaker returns the speaker for role, which is "" for a tool's output. An unknown role
// is Harness.
func mapRoleToSpeaker(role string) (speaker atif.Speaker, known bool) {
	switch role {
	case "user", "human", "":
		return atif.User, true
	case "assistant", "model", "ai", "gpt", "agent", "function_call":
		return atif.Agent, true
	case "system", "developer":
		return atif.System, true
	case "tool", "function", "toolresult", "observation", "ipython":
		return "", true
	}
	return atif.Harness, false
}

// addRoleMessage decodes the message v, whose role may be empty.
func (m *Message) addRoleMessage(v rawjson.Value, role string) {
	speaker, known := mapRoleToSpeaker(role)
	m.Speaker = speaker
	content := v.First("content", "parts", "value", "text")
	if speaker == "" {
		m.Speaker = atif.Harness
		if first := content.At(0); readCallID(v) == "" && (readCallID(first) != "" || first.First("functionResponse", "function_response").Exists()) {
			m.AddContent(content)
		} else {
			m.addResult(v, readCallID(v), content)
		}
		return
	}
	m.AddContent(content)
	if role == "function_call" {
		m.Content = nil
		m.addChatCalls(content)
	}
	m.addChatCalls(v.Get("tool_calls"))
	m.addChatCalls(v.Get("function_call"))
	m.addReasoning(v.First("reasoning_content", "reasoning", "thinking").Str())
	m.addText(v.Get("refusal").Str())
	if len(m.Calls) > 0 && role == "" {
		m.Speaker = atif.Agent
	}
	lacksKnownRole := !known || role == ""
	if lacksKnownRole && len(m.Calls)+len(m.Results) == 0 && MayContainCall(v) {
		m.HasUnknownCall = true
	}
}

// addChatCalls adds the Chat API tool calls in v: an array or a single call, possibly encoded in a
// string.
func (m *Message) addChatCalls(v rawjson.Value) {
	if v.Kind() == rawjson.String && v.Str() == "" {
		return
	}
	for _, item := range atif.OneOrMany(rawjson.ParseEmbedded(v)) {
		item = rawjson.ParseEmbedded(item)
		function := item.Get("function")
		if function.Kind() != rawjson.Object {
			function = item
		}
		switch custom := item.Get("custom"); {
		case custom.Exists():
			m.addFreeTextCall(item, item.Get("id").Str(), custom.Get("name").Str(), custom.Get("input"))
		case item.Kind() == rawjson.Object:
			m.addCall(item, item.First("id", "tool_call_id").Str(), function.First("name", "function").Str(), readArguments(function))
		default:
			m.HasUnknownCall = m.HasUnknownCall || item.Exists()
		}
	}
}

func readArguments(v rawjson.Value) rawjson.Value {
	return v.First("input", "arguments", "args", "parameters")
}

func readCallID(v rawjson.Value) string {
	if id := v.First("tool_use_id", "tool_call_id", "toolCallId", "toolUseId"); id.Exists() {
		return id.Str()
	}
	return v.Get("tool_call_ids").At(0).Str()
}

func hasErrorStatus(v rawjson.Value) bool {
	status := v.Get("status").Str()
	return v.First("is_error", "isError").Bool() || status == "error" || status == "failed"
}

// NewCall returns a function call. args is an object, or a string that contains one. Absent or
// blank args become an empty object; any other value marks the call as Malformed.
func NewCall(id, name string, args rawjson.Value, line int) Call {
	call := Call{ID: id, Name: name, Arguments: rawjson.ParseEmbedded(args), Line: line}
	switch {
	case call.Arguments.Kind() == rawjson.Object:
	case !args.Exists() || args.Kind() == rawjson.String && strings.TrimSpace(args.Str()) == "":
		call.Arguments = rawjson.StringObject()
	default:
		call.Malformed = true
	}
	return call
}

func (m *Message) addCall(source rawjson.Value, id, name string, args rawjson.Value) *Call {
	m.Calls = append(m.Calls, NewCall(id, name, args, source.Line()))
	return &m.Calls[len(m.Calls)-1]
}

// addFreeTextCall adds a call of a tool whose input is free text, such as a patch or a program.
func (m *Message) addFreeTextCall(source rawjson.Value, id, name string, input rawjson.Value) {
	m.Calls = append(m.Calls, Call{ID: id, Name: name, Arguments: input, Line: source.Line()})
}

func (m *Message) addText(text string) {
	if text != "" {
		m.Content = append(m.Content, atif.Part{Type: "text", Text: text})
	}
}

func (m *Message) addReasoning(text string) {
	if m.Reasoning != "" && text != "" {
		m.Reasoning += "\n"
	}
	m.Reasoning += text
}

// MayContainCall reports whether v, a record of an unknown type, has a non-empty field typical of a
// tool call at any depth.
func MayContainCall(v rawjson.Value) bool {
	for _, item := range v.Items() {
		if MayContainCall(item) {
			return true
		}
	}
	for key, value := range v.Members() {
		switch key.Str() {
		case "arguments", "args", "input", "parameters", "tool_input", "toolInput", "command", "commands", "cmd", "code", "script",
			"tool_calls", "toolCalls", "tool_call", "toolCall", "tool_use", "toolUse", "function_call", "functionCall", "action":
			if value.Len() > 0 || value.Kind() == rawjson.String && value.Raw() != `""` {
				return true
			}
		}
		if MayContainCall(value) {
			return true
		}
	}
	return false
}
