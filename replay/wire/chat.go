package wire

import (
	"net/http"
	"strings"
	"time"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// chatProtocol is the OpenAI Chat Completions API.
type chatProtocol struct{}

func (chatProtocol) String() string       { return "chat" }
func (chatProtocol) APIKeyHeader() string { return "Authorization" }

func (chatProtocol) matchesPath(path string) bool {
	return strings.HasSuffix(path, "/chat/completions")
}

func (chatProtocol) encodeHeartbeat() string { return ": tracegate is holding a call\n\n" }

func (chatProtocol) EncodeErrorBody(status int, message string) string {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return encodeObject("error", encodeObject("message", rawjson.Quote(message), "type", rawjson.Quote(kind), "param", "null", "code", `"tracegate"`))
}

func (p chatProtocol) encodeErrorEvent(message string) string {
	return newEvent("", p.EncodeErrorBody(http.StatusBadGateway, message)).String()
}

func (chatProtocol) EncodeBody(reply Reply) string {
	message := []string{"role", `"assistant"`, "content", rawjson.Quote(reply.Text), "reasoning_content", quoteOrOmit(reply.Reasoning)}
	var calls []string
	for _, call := range reply.Calls {
		function := encodeObject("name", rawjson.Quote(call.Name), "arguments", rawjson.Quote(call.encodeArgumentObject()))
		calls = append(calls, encodeObject("id", rawjson.Quote(call.ID), "type", `"function"`, "function", function))
	}
	if len(calls) > 0 {
		message = append(message, "tool_calls", encodeArray(calls...))
	}
	choice := encodeObject("index", "0", "message", encodeObject(message...), "finish_reason", encodeChatFinishReason(reply))
	return encodeChatEnvelope(reply, "chat.completion", encodeArray(choice), encodeChatUsage(reply))
}

func (chatProtocol) EncodeStream(reply Reply) string {
	var events []*event
	chunk := func(choices, usage string) {
		events = append(events, newEvent("", encodeChatEnvelope(reply, "chat.completion.chunk", choices, usage)))
	}
	delta := func(pairs ...string) {
		chunk(encodeArray(encodeObject("index", "0", "delta", encodeObject(pairs...), "finish_reason", "null")), "")
	}
	delta("role", `"assistant"`, "content", `""`)
	if reply.Reasoning != "" {
		delta("reasoning_content", rawjson.Quote(reply.Reasoning))
	}
	if reply.Text != "" {
		delta("content", rawjson.Quote(reply.Text))
	}
	for i, call := range reply.Calls {
		function := encodeObject("name", rawjson.Quote(call.Name), "arguments", `""`)
		delta("tool_calls", encodeArray(encodeObject("index", encodeInt(i), "id", rawjson.Quote(call.ID), "type", `"function"`, "function", function)))
		for _, half := range splitInHalf(call.encodeArgumentObject()) {
			delta("tool_calls", encodeArray(encodeObject("index", encodeInt(i), "function", encodeObject("arguments", rawjson.Quote(half)))))
		}
	}
	chunk(encodeArray(encodeObject("index", "0", "delta", "{}", "finish_reason", encodeChatFinishReason(reply))), "")
	chunk("[]", encodeChatUsage(reply))
	return encodeEvents(append(events, newEvent("", doneMarker)))
}

func encodeChatEnvelope(reply Reply, kind, choices, usage string) string {
	return encodeObject("id", rawjson.Quote(reply.ID), "object", rawjson.Quote(kind), "created", encodeInt(time.Now().Unix()), "model", rawjson.Quote(reply.Model),
		"choices", choices, "usage", usage)
}

func encodeChatFinishReason(reply Reply) string {
	if len(reply.Calls) > 0 {
		return `"tool_calls"`
	}
	return `"stop"`
}

func encodeChatUsage(reply Reply) string {
	u := reply.Usage
	return encodeObject("prompt_tokens", encodeInt(u.Prompt), "completion_tokens", encodeInt(u.Completion), "total_tokens", encodeInt(u.Prompt+u.Completion))
}
