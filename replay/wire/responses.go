package wire

import (
	"strings"
	"time"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// responsesProtocol is the OpenAI Responses API.
type responsesProtocol struct{}

func (responsesProtocol) String() string       { return "responses" }
func (responsesProtocol) APIKeyHeader() string { return "Authorization" }

func (responsesProtocol) matchesPath(path string) bool {
	return strings.HasSuffix(path, "/responses")
}

// encodeHeartbeat returns an event, because a comment does not reset Codex's idle timeout.
func (responsesProtocol) encodeHeartbeat() string {
	return "event: keepalive\ndata: {\"type\":\"keepalive\"}\n\n"
}

func (responsesProtocol) EncodeErrorBody(status int, message string) string {
	return Chat.EncodeErrorBody(status, message)
}

// encodeErrorEvent returns two events: SDKs raise "error", and Codex reads only "response.failed".
func (responsesProtocol) encodeErrorEvent(message string) string {
	errorObject := encodeObject("type", `"server_error"`, "code", `"server_error"`, "message", rawjson.Quote(message))
	response := encodeObject("object", `"response"`, "status", `"failed"`, "error", errorObject, "output", "[]")
	return encodeEvents([]*event{
		newTypedEvent("error", "code", `"server_error"`, "message", rawjson.Quote(message), "param", "null", "error", errorObject),
		newTypedEvent("response.failed", "response", response),
	})
}

func (responsesProtocol) EncodeBody(reply Reply) string {
	return encodeResponseObject(reply, "completed", encodeOutputItems(reply))
}

func (responsesProtocol) EncodeStream(reply Reply) string {
	events := []*event{newTypedEvent("response.created", "response", encodeResponseObject(reply, "in_progress", nil))}
	items := encodeOutputItems(reply)
	for i, item := range items {
		events = append(events, newItemEvents(i, parseJSON(item))...)
	}
	events = append(events, newTypedEvent("response.completed", "response", encodeResponseObject(reply, "completed", items)))
	for i, e := range events {
		e.setMember(e.root, "sequence_number", encodeInt(i))
	}
	return encodeEvents(events)
}

func encodeResponseObject(reply Reply, status string, items []string) string {
	u := reply.Usage
	usage := encodeObject("input_tokens", encodeInt(u.Prompt), "input_tokens_details", encodeObject("cached_tokens", encodeInt(u.Cached)),
		"output_tokens", encodeInt(u.Completion), "output_tokens_details", encodeObject("reasoning_tokens", encodeInt(u.Reasoning)),
		"total_tokens", encodeInt(u.Prompt+u.Completion))
	return encodeObject("id", rawjson.Quote(reply.ID), "object", `"response"`, "created_at", encodeInt(time.Now().Unix()), "status", rawjson.Quote(status),
		"model", rawjson.Quote(reply.Model), "output", encodeArray(items...), "usage", usage)
}

func encodeOutputItems(reply Reply) (items []string) {
	if reply.Reasoning != "" {
		summary := encodeArray(encodeObject("type", `"summary_text"`, "text", rawjson.Quote(reply.Reasoning)))
		items = append(items, encodeObject("id", rawjson.Quote("rs_"+reply.ID), "type", `"reasoning"`, "summary", summary))
	}
	if reply.Text != "" {
		items = append(items, encodeMessageItem("msg_"+reply.ID, reply.Text))
	}
	for _, call := range reply.Calls {
		kind, key, input := `"function_call"`, "arguments", rawjson.Quote(call.encodeArgumentObject())
		if call.Arguments.Kind() == rawjson.String {
			kind, key, input = `"custom_tool_call"`, "input", call.Arguments.Raw()
		}
		items = append(items,
			encodeObject("id", rawjson.Quote("fc_"+call.ID), "type", kind, "status", `"completed"`, "call_id", rawjson.Quote(call.ID), "name", rawjson.Quote(call.Name), key, input))
	}
	return items
}

func encodeOutputText(text string) string {
	return encodeObject("type", `"output_text"`, "text", rawjson.Quote(text), "annotations", "[]")
}

func encodeMessageItem(id, text string) string {
	return encodeObject("id", rawjson.Quote(id), "type", `"message"`, "role", `"assistant"`, "status", `"completed"`, "content", encodeArray(encodeOutputText(text)))
}

func newItemEvent(stage string, index int, item string) *event {
	return newTypedEvent("response.output_item."+stage, "sequence_number", "0", "output_index", encodeInt(index), "item", item)
}

// encodeInProgressItem returns item without its content, as it appears in
// response.output_item.added.
func encodeInProgressItem(item rawjson.Value) string {
	switch item.Get("type").Str() {
	case "message":
		return encodeWith(item, "status", `"in_progress"`, "content", "[]")
	case "function_call":
		return encodeWith(item, "status", `"in_progress"`, "arguments", `""`)
	case "custom_tool_call":
		return encodeWith(item, "status", `"in_progress"`, "input", `""`)
	}
	return encodeWith(item)
}

// newItemEvents returns the events that stream item at index, including every event type that some
// client requires.
func newItemEvents(index int, item rawjson.Value) []*event {
	events := []*event{newItemEvent("added", index, encodeInProgressItem(item))}
	add := func(kind string, pairs ...string) {
		location := []string{"sequence_number", "0", "item_id", item.Get("id").Raw(), "output_index", encodeInt(index)}
		events = append(events, newTypedEvent("response."+kind, append(location, pairs...)...))
	}
	input := func(kind, key string) {
		for _, half := range splitInHalf(item.Get(key).Str()) {
			add(kind+".delta", "delta", rawjson.Quote(half))
		}
		add(kind+".done", "name", item.Get("name").Raw(), key, encodeWith(item.Get(key)))
	}
	switch item.Get("type").Str() {
	case "message":
		for i, part := range item.Get("content").Items() {
			add("content_part.added", "content_index", encodeInt(i), "part", encodeOutputText(""))
			add("output_text.delta", "content_index", encodeInt(i), "delta", part.Get("text").Raw(), "logprobs", "[]")
			add("output_text.done", "content_index", encodeInt(i), "text", part.Get("text").Raw(), "logprobs", "[]")
			add("content_part.done", "content_index", encodeInt(i), "part", encodeWith(part))
		}
	case "function_call":
		input("function_call_arguments", "arguments")
	case "custom_tool_call":
		input("custom_tool_call_input", "input")
	}
	return append(events, newItemEvent("done", index, encodeWith(item)))
}
