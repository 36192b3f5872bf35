package messages

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// AddContent appends content to m. It accepts a string, or the content blocks or parts of any
// supported API.
func (m *Message) AddContent(content rawjson.Value) {
	for _, block := range atif.OneOrMany(content) {
		switch kind := block.Get("type").Str(); {
		case block.Kind() == rawjson.String:
			m.addText(block.Str())
		case block.Kind() != rawjson.Object:
			m.addUnrecognized(block)
		case kind == "":
			m.addKeyedPart(block)
		default:
			m.addTypedBlock(block, kind)
		}
	}
}

// addTypedBlock adds the content block v, whose "type" is kind.
func (m *Message) addTypedBlock(v rawjson.Value, kind string) {
	switch kind {
	case "text", "input_text", "output_text":
		text := v.Get("text")
		m.addText(cmp.Or(text.Str(), text.Get("value").Str()))
	case "refusal":
		m.addText(v.Get("refusal").Str())
	case "thinking", "reasoning", "reasoning_text", "summary_text":
		m.addReasoning(v.First("thinking", "text").Str())
	case "redacted_thinking", "encrypted_content":
	case "tool_use", "toolCall", "tool-call", "tool_call":
		m.addCall(v, cmp.Or(v.Get("id").Str(), readCallID(v)), v.First("name", "toolName").Str(), readArguments(v))
	case "server_tool_use", "mcp_tool_use":
		m.addCall(v, v.Get("id").Str(), formatMCPName(v.Get("server_name").Str(), v.Get("name").Str()), v.Get("input")).Upstream = true
	case "tool_reference":
		m.Tools = append(m.Tools, v.Get("tool_name").Str())
	case "image", "image_url", "input_image", "input_audio", "audio", "video", "video_url", "computer_screenshot":
		m.Content = append(m.Content, newMediaPart(kind, cmp.Or(v.Get("source").Get("media_type").Str(), v.Get("mimeType").Str())))
	case "document", "file", "input_file":
		m.addDocument(v)
	case "compaction":
		m.Attachments = append(m.Attachments, atif.Text(v.Get("content").Str())...)
	default:
		if strings.HasSuffix(kind, "tool_result") || kind == "tool-result" {
			m.addResult(v, readCallID(v), v.First("content", "output", "result"))
			return
		}
		m.addUnrecognized(v)
	}
}

// addKeyedPart adds a part whose key names its type, as in Gemini's API, including the snake case
// of its SDKs, and in Bedrock's.
func (m *Message) addKeyedPart(v rawjson.Value) {
	known := false
	for key, value := range v.Members() {
		if !value.Exists() {
			continue
		}
		switch key.Str() {
		case "text":
			if v.Get("thought").Bool() {
				m.addReasoning(value.Str())
			} else {
				m.addText(value.Str())
			}
		case "functionCall", "function_call", "toolUse":
			m.addCall(v, value.First("id", "toolUseId").Str(), value.Get("name").Str(), readArguments(value))
		case "functionResponse", "function_response":
			m.addFunctionResponse(value)
		case "toolResult":
			m.addResult(value, readCallID(value), value.Get("content"))
		case "executableCode", "executable_code":
			m.addCall(v, value.Get("id").Str(), "code_execution", value).Upstream = true
		case "toolCall":
			m.addCall(v, value.Get("id").Str(), value.First("name", "toolType").Str(), readArguments(value)).Upstream = true
		case "codeExecutionResult", "code_execution_result", "toolResponse":
			m.addResult(value, value.Get("id").Str(), value.First("output", "response"))
		case "inlineData", "inline_data", "fileData", "file_data":
			mediaType := value.First("mimeType", "mime_type").Str()
			m.Content = append(m.Content, newMediaPart(mediaType, mediaType))
		case "reasoningContent":
			m.addReasoning(value.Get("reasoningText").Get("text").Str())
		case "thoughtSignature", "thought_signature", "thought", "cachePoint":
		default:
			continue
		}
		known = true
	}
	if !known && v.Len() > 0 {
		m.addUnrecognized(v)
	}
}

// addUnrecognized adds the JSON text of v as an attachment, so that it is still searched, and flags
// m if v may contain a call.
func (m *Message) addUnrecognized(v rawjson.Value) {
	if v.Exists() {
		m.Attachments = append(m.Attachments, atif.Text(v.Raw())...)
		m.HasUnknownCall = m.HasUnknownCall || MayContainCall(v)
	}
}

func (m *Message) addDocument(v rawjson.Value) {
	source := v.Get("source")
	if kind := source.Get("type").Str(); kind == "text" || kind == "content" {
		m.Attachments = append(m.Attachments, DecodeOutput(source.First("data", "content"))...)
		return
	}
	m.Attachments = append(m.Attachments, newMediaPart("", source.Get("media_type").Str()))
}

// newMediaPart returns a placeholder for content that checks cannot read. The media bytes are
// dropped.
func newMediaPart(kind, mediaType string) atif.Part {
	part := atif.Part{Type: "image", Source: &atif.Media{Type: mediaType}}
	if strings.Contains(kind, "audio") {
		part.Type = "audio"
	}
	return part
}

func (m *Message) addResult(v rawjson.Value, id string, output rawjson.Value) {
	content, tools := decodeOutputAndTools(output)
	m.Tools = append(m.Tools, tools...)
	m.Results = append(m.Results, atif.Reply{CallID: id, Content: content, Line: v.Line(), Failed: hasErrorStatus(v)})
}

func (m *Message) addFunctionResponse(v rawjson.Value) {
	response := v.Get("response")
	output := response
	if only := response.First("output", "error", "result", "content"); only.Exists() && response.Len() == 1 {
		output = only
	}
	m.addResult(v, v.Get("id").Str(), output)
	reply := &m.Results[len(m.Results)-1]
	reply.Content = append(reply.Content, DecodeOutput(v.Get("parts"))...)
	reply.Failed = response.Get("error").Exists()
}

// DecodeOutput decodes a tool's output: a string, or content blocks, strings and nulls. Any other
// JSON is returned as its source text.
func DecodeOutput(v rawjson.Value) atif.Content {
	content, _ := decodeOutputAndTools(v)
	return content
}

// decodeOutputAndTools is DecodeOutput that also returns the names of the tools that the output
// declares.
func decodeOutputAndTools(v rawjson.Value) (content atif.Content, tools []string) {
	if v.Kind() == rawjson.String {
		return atif.Text(v.Str()), nil
	}
	for _, item := range atif.OneOrMany(v) {
		var inner Message
		inner.AddContent(item)
		tools = append(tools, inner.Tools...)
		// A tool's own JSON can resemble a block. It is retained as text unless decoding loses nothing.
		hasMedia := inner.Content.HasMedia() || inner.Attachments.HasMedia()
		isTextBlock := len(inner.Content) > 0 && (item.Len() == 1 || strings.HasSuffix(item.Get("type").Str(), "text"))
		if hasMedia || isTextBlock || item.Kind() == rawjson.String {
			content = append(append(content, inner.Content...), inner.Attachments...)
		} else if item.Exists() {
			content = append(content, atif.Text(item.Raw())...)
		}
	}
	return content, tools
}

// formatMCPName returns the name that harnesses use for the tool of an MCP server.
func formatMCPName(server, tool string) string {
	if server == "" {
		return tool
	}
	return "mcp__" + server + "__" + tool
}
