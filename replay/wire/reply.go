package wire

import (
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Reply is the content of one model response.
type Reply struct {
	ID, Model string
	Reasoning string
	Text      string
	Calls     []Call
	Usage     messages.ResponseUsage
}

// A Call is a tool call and the decision on it. Its Arguments are a JSON string if the tool takes
// free text.
type Call struct {
	messages.Call
	InText bool   // it was parsed from the reply's text
	Notice string // the text that replaced it; empty if it was released

	itemType string // the type of its output item; Responses API only
}

// IsRefused reports whether the call was withheld from the client.
func (c Call) IsRefused() bool { return c.Notice != "" }

// AllCallsBlocked reports whether the reply has calls for the client to execute and all were
// refused, which ends a harness's turn.
func (r Reply) AllCallsBlocked() bool {
	hasRefused := false
	for _, call := range r.Calls {
		if !call.IsRefused() && !call.Upstream {
			return false
		}
		hasRefused = hasRefused || call.IsRefused()
	}
	return hasRefused
}

// encodeArgumentObject returns the arguments as a JSON object. It wraps free text in {"input": ...}
// for the protocols that have no free-text tools.
func (c Call) encodeArgumentObject() string {
	if c.Arguments.Kind() == rawjson.Object {
		return encodeWith(c.Arguments)
	}
	return encodeObject("input", encodeWith(c.Arguments))
}

// extractSingleCall returns the call in m, which was decoded from one block, part or item.
// Unrecognized content that could be a call, and several calls, give one Malformed call.
func extractSingleCall(m messages.Message) (Call, bool) {
	switch {
	case len(m.Calls) == 1 && !m.HasUnknownCall:
		return Call{Call: m.Calls[0]}, true
	case len(m.Calls) > 1 || m.HasUnknownCall:
		return Call{Malformed: true}, true
	}
	return Call{}, false
}

// parseContentCall returns the call in an Anthropic block or a Gemini part, if it has one.
func parseContentCall(block rawjson.Value) (Call, bool) {
	var m messages.Message
	m.AddContent(block)
	return extractSingleCall(m)
}
