package wire

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// placeholderSignature is the JSON string that encoded replies carry in place of an API's signature
// of the reasoning.
const placeholderSignature = `"dHJhY2VnYXRl"`

// anthropicProtocol is the Anthropic Messages API.
type anthropicProtocol struct{}

func (anthropicProtocol) String() string       { return "anthropic" }
func (anthropicProtocol) APIKeyHeader() string { return "X-Api-Key" }

func (anthropicProtocol) matchesPath(path string) bool {
	return strings.HasSuffix(path, "/messages") && !strings.Contains(path, "/threads/")
}

func (anthropicProtocol) encodeHeartbeat() string {
	return "event: ping\ndata: {\"type\":\"ping\"}\n\n"
}

func (anthropicProtocol) EncodeErrorBody(status int, message string) string {
	kind := "invalid_request_error"
	switch {
	case status == http.StatusUnauthorized:
		kind = "authentication_error"
	case status == http.StatusForbidden:
		kind = "permission_error"
	case status == http.StatusRequestEntityTooLarge:
		kind = "request_too_large"
	case status >= http.StatusInternalServerError:
		kind = "api_error"
	}
	return encodeObject("type", `"error"`, "error", encodeObject("type", rawjson.Quote(kind), "message", rawjson.Quote(message)))
}

func (p anthropicProtocol) encodeErrorEvent(message string) string {
	return newEvent("error", p.EncodeErrorBody(http.StatusBadGateway, message)).String()
}

func (anthropicProtocol) EncodeBody(reply Reply) string {
	return encodeAnthropicMessage(reply, encodeArray(encodeAnthropicBlocks(reply)...), rawjson.Quote(selectAnthropicStopReason(reply)))
}

func (anthropicProtocol) EncodeStream(reply Reply) string {
	events := []*event{newTypedEvent("message_start", "message", encodeAnthropicMessage(reply, "[]", "null"))}
	for i, block := range encodeAnthropicBlocks(reply) {
		events = append(events, newBlockEvents(i, parseJSON(block))...)
	}
	return encodeEvents(append(events, newMessageDeltaEvent(selectAnthropicStopReason(reply), reply.Usage), newTypedEvent("message_stop")))
}

func encodeAnthropicMessage(reply Reply, content, stopReason string) string {
	usage := encodeObject("input_tokens", encodeInt(reply.Usage.Prompt), "output_tokens", encodeInt(reply.Usage.Completion))
	return encodeObject("id", rawjson.Quote(reply.ID), "type", `"message"`, "role", `"assistant"`, "model", rawjson.Quote(reply.Model),
		"content", content, "stop_reason", stopReason, "stop_sequence", "null", "usage", usage)
}

func selectAnthropicStopReason(reply Reply) string {
	if len(reply.Calls) > 0 {
		return "tool_use"
	}
	return "end_turn"
}

func encodeAnthropicBlocks(reply Reply) (blocks []string) {
	if reply.Reasoning != "" {
		blocks = append(blocks, encodeObject("type", `"thinking"`, "thinking", rawjson.Quote(reply.Reasoning), "signature", placeholderSignature))
	}
	if reply.Text != "" {
		blocks = append(blocks, encodeTextBlock(reply.Text))
	}
	for _, call := range reply.Calls {
		blocks = append(blocks, encodeObject("type", `"tool_use"`, "id", rawjson.Quote(call.ID), "name", rawjson.Quote(call.Name), "input", call.encodeArgumentObject()))
	}
	return blocks
}

func encodeTextBlock(text string) string {
	return encodeObject("type", `"text"`, "text", rawjson.Quote(text))
}

func newMessageDeltaEvent(reason string, usage messages.ResponseUsage) *event {
	return newTypedEvent("message_delta", "delta", encodeObject("stop_reason", rawjson.Quote(reason), "stop_sequence", "null"),
		"usage", encodeObject("output_tokens", encodeInt(usage.Completion)))
}

// newBlockEvents returns the events that stream block at index. The content is sent in deltas,
// because harnesses ignore content that is only in the start event.
func newBlockEvents(index int, block rawjson.Value) []*event {
	var events []*event
	add := func(kind string, pairs ...string) {
		events = append(events, newTypedEvent(kind, append([]string{"index", encodeInt(index)}, pairs...)...))
	}
	delta := func(kind, key, raw string) {
		add("content_block_delta", "delta", encodeObject("type", rawjson.Quote(kind), key, raw))
	}
	switch block.Get("type").Str() {
	case "text":
		add("content_block_start", "content_block", encodeWith(block, "text", `""`))
		delta("text_delta", "text", block.Get("text").Raw())
	case "thinking":
		add("content_block_start", "content_block", encodeWith(block, "thinking", `""`, "signature", `""`))
		delta("thinking_delta", "thinking", block.Get("thinking").Raw())
		delta("signature_delta", "signature", block.Get("signature").Raw())
	case "tool_use":
		add("content_block_start", "content_block", encodeWith(block, "input", "{}"))
		for _, half := range splitInHalf(cmp.Or(block.Get("input").Raw(), "{}")) {
			delta("input_json_delta", "partial_json", rawjson.Quote(half))
		}
	default:
		add("content_block_start", "content_block", encodeWith(block))
	}
	add("content_block_stop")
	return events
}
