package messages

import (
	"cmp"
	"iter"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// System returns the system prompt that request has outside its history, or an empty Message.
func System(request rawjson.Value) Message {
	prompt := request.First("system", "instructions", "systemInstruction", "system_instruction")
	if parts := prompt.Get("parts"); parts.Exists() {
		prompt = parts
	}
	m := Message{Speaker: atif.System, Line: prompt.Line()}
	m.AddContent(prompt)
	return m
}

// History yields the messages of request with their indexes. Pass each to [Decode].
func History(request rawjson.Value) iter.Seq2[int, rawjson.Value] {
	return atif.OneOrMany(request.First("messages", "input", "contents"))
}

// ListDeclaredTools returns the names of the tools that request declares, as they appear in calls. A [Message]
// of its history can declare more.
func ListDeclaredTools(request rawjson.Value) []string {
	return append(listToolNames(request.Get("tools")), listToolNames(request.Get("functions"))...)
}

// listToolNames returns the names in the tool declarations tools.
func listToolNames(tools rawjson.Value) []string { return appendToolNames(nil, tools, "") }

func appendToolNames(names []string, tools rawjson.Value, namespace string) []string {
	for _, tool := range atif.OneOrMany(tools) {
		kind := tool.Get("type").Str()
		name := cmp.Or(tool.Get("name").Str(), tool.First("function", "custom").Get("name").Str())
		switch functions := tool.First("functionDeclarations", "function_declarations"); {
		case functions.Exists():
			names = appendToolNames(names, functions, "")
		case kind == "namespace":
			names = appendToolNames(names, tool.Get("tools"), name)
		case name != "":
			names = append(names, qualifyToolName(namespace, name))
		case kind != "":
			// A built-in tool's calls are named after its type, without the version.
			kind, _, _ = strings.Cut(kind, "_preview")
			names = append(names, strings.TrimSuffix(kind, "_use"))
		}
	}
	return names
}

// DecodeResponse decodes a complete response of any supported API into one Message per choice or
// candidate. There is at least one, and the first has the usage.
func DecodeResponse(response rawjson.Value) []Message {
	var choices []Message
	for _, choice := range response.First("choices", "candidates").Items() {
		m := Message{Line: choice.Line()}
		m.addRoleMessage(choice.First("message", "content"), "assistant")
		m.StopReason = choice.First("finish_reason", "finishReason").Str()
		choices = append(choices, m)
	}
	if len(choices) == 0 {
		m := Message{Line: response.Line(), StopReason: response.First("stop_reason", "status").Str()}
		m.AddContent(response.Get("content"))
		m.AddContent(response.Get("output").Get("message").Get("content")) // Bedrock
		for _, item := range response.Get("output").Items() {
			m.merge(Decode(item))
		}
		choices = append(choices, m)
	}
	for i := range choices {
		choices[i].Speaker, choices[i].Model = atif.Agent, response.First("model", "modelVersion").Str()
	}
	choices[0].Usage = DecodeUsage(response.First("usage", "usageMetadata", "usage_metadata"))
	return choices
}

// IsResponse reports whether v has the structure of an API response that [DecodeResponse] decodes.
func IsResponse(v rawjson.Value) bool {
	output := v.Get("output")
	switch {
	case v.Get("choices").At(0).Get("message").Exists(): // Chat
	case v.Get("candidates").At(0).Get("content").Exists(): // Gemini
	case output.At(0).Get("type").Exists() && v.First("object", "model").Exists(): // Responses
	case IsMessage(output.Get("message")): // Bedrock
	case v.Get("role").Str() == "assistant" && v.Get("content").Kind() == rawjson.Array: // Anthropic
	default:
		return false
	}
	return true
}

func (m *Message) merge(next Message) {
	m.addReasoning(next.Reasoning)
	m.Content = append(m.Content, next.Content...)
	m.Attachments = append(m.Attachments, next.Attachments...)
	m.Calls = append(m.Calls, next.Calls...)
	m.Results = append(m.Results, next.Results...)
	m.Tools = append(m.Tools, next.Tools...)
	m.HasUnknownCall = m.HasUnknownCall || next.HasUnknownCall
}
