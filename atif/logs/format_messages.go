package logs

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// messagesFormat is a conversation in the format of a model API: one message per line, or an array
// of messages, by itself or in a request or a dataset row.
var messagesFormat = logFormat{
	name: "messages",
	matches: func(v rawjson.Value) bool {
		return messages.IsMessage(v) || messages.IsResponse(v) && !hasRequestHistory(v)
	},
	newReader: func(s *session) recordReader { return &messagesReader{Session: s} },
}

// hasRequestHistory reports whether v has a request's message list, which distinguishes a logged
// exchange from a bare response.
func hasRequestHistory(v rawjson.Value) bool {
	return v.First("messages", "input", "contents").Exists()
}

type messagesReader struct {
	Session *session `json:",embed"`
}

// readRowID returns the ID of a dataset row, or "".
func readRowID(row rawjson.Value) string {
	id := row.First("session_id", "trajectory_id", "instance_id", "id", "task_id")
	if id.Kind() == rawjson.Number {
		return id.Raw()
	}
	return id.Str()
}

func (r *messagesReader) readMetadata(v rawjson.Value) atif.Trace {
	return atif.Trace{
		SessionID: readRowID(r.Session.file.row), Model: cmp.Or(r.Session.file.container.First("model", "model_name"), v.Get("model")).Str(),
	}
}

// readPreamble emits the request's system prompt, and its input if that is a single string.
func (r *messagesReader) readPreamble() {
	r.Session.Conversation.TextCalls = messages.TaggedCalls
	r.Session.Conversation.Add(r.Session.stream, messages.System(r.Session.file.container))
	if input := r.Session.file.container.Get("input"); len(r.Session.file.lookahead) == 0 {
		r.Session.emitText(atif.User, input.Str(), input)
	}
}

func (r *messagesReader) readHeaderID(rawjson.Value) string { return "" }

func (r *messagesReader) readRecord(v rawjson.Value) {
	if v.Kind() == rawjson.Object && v.First("role", "from", "type", "parts").Exists() || messages.IsResponse(v) {
		r.Session.emitMessage(decodeMessageOrResponse(v), v)
	} else {
		r.Session.checkUnknownRecord(v)
	}
}

// decodeMessageOrResponse decodes a message, or a whole API response, which some logs append to the
// message list.
func decodeMessageOrResponse(v rawjson.Value) messages.Message {
	if !v.Get("role").Exists() && messages.IsResponse(v) {
		return messages.DecodeResponse(v)[0]
	}
	m := messages.Decode(v)
	m.Model, m.StopReason = v.Get("model").Str(), v.First("stop_reason", "finish_reason").Str()
	m.Usage = messages.DecodeUsage(v.Get("usage"))
	return m
}

// finish emits the response that a request log stores beside the history.
func (r *messagesReader) finish() {
	row := r.Session.file.row
	r.Session.totals = messages.DecodeUsage(row.Get("usage"))
	response := rawjson.ParseEmbedded(row.First("response", "original_response", "response_body", "completion", "output"))
	response = cmp.Or(response.Get("body"), response)
	switch text := response.Str(); {
	case messages.IsResponse(row):
		r.Session.emitMessage(messages.DecodeResponse(row)[0], row)
	case messages.IsResponse(response), messages.IsMessage(response):
		r.Session.emitMessage(decodeMessageOrResponse(response), response)
	case response.Kind() == rawjson.Array:
		for _, item := range response.Items() {
			r.readRecord(item)
		}
	case hasAnyPrefix(strings.TrimSpace(text), "data:", "event:"):
		r.Session.file.warnf("line %d contains a streamed response, which is not read", response.Line())
		r.Session.file.emitGap(response.Line())
	case text != "":
		r.Session.emitText(atif.Agent, text, response)
	default:
		r.Session.checkUnknownRecord(response)
	}
}
