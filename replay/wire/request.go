package wire

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Request is a parsed request for a model reply.
type Request struct {
	Protocol Protocol
	Body     rawjson.Value
	Model    string
	Stream   bool

	followUpCount int
}

// maxMessages bounds memory use, since every message has a fixed overhead. It exceeds what fits in
// any model's context window.
const maxMessages = 100_000

// ParseRequest parses body, which was sent to path. It fails if body is not a JSON object, is too
// dense for package rawjson, or has more than 100,000 messages.
func ParseRequest(protocol Protocol, path, body string) (Request, error) {
	if rawjson.IsTooDense(body) {
		return Request{}, rawjson.ErrTooDense
	}
	v, err := rawjson.Parse(strings.TrimPrefix(body, "\uFEFF"))
	if err != nil {
		return Request{}, err
	}
	if v.Kind() != rawjson.Object {
		return Request{}, errors.New("the body is not a JSON object")
	}
	request := Request{Protocol: protocol, Body: v, Model: v.Get("model").Str(), Stream: v.Get("stream").Bool()}
	for i := range messages.History(request.UnwrappedBody()) {
		if i == maxMessages {
			return Request{}, fmt.Errorf("the history has more than %d messages", maxMessages)
		}
	}
	if protocol == Gemini {
		model, method, _ := strings.Cut(path[strings.LastIndexByte(path, '/')+1:], ":")
		request.Model, request.Stream = model, strings.HasPrefix(method, "stream")
	}
	return request, nil
}

// UnwrappedBody returns Body without the wrapper that Google's Code Assist endpoint adds.
func (r Request) UnwrappedBody() rawjson.Value {
	if inner := r.Body.Get("request"); r.Protocol == Gemini && inner.Exists() {
		return inner
	}
	return r.Body
}

// PreviousID returns the id of the stored response or conversation that contains the earlier history
// of a Responses request, or "" if there is none.
func (r Request) PreviousID() string {
	if r.Protocol != Responses {
		return ""
	}
	return cmp.Or(r.Body.Get("previous_response_id").Str(), r.ConversationID())
}

// IsStored reports whether the API will store the reply, so that a later request can refer to it.
func (r Request) IsStored() bool {
	return r.Protocol == Responses && r.Body.Get("store").Raw() != "false"
}

// ConversationID returns the id of the stored conversation that a Responses request extends, or "".
func (r Request) ConversationID() string {
	if r.Protocol != Responses {
		return ""
	}
	conversation := r.Body.Get("conversation")
	return cmp.Or(conversation.Str(), conversation.Get("id").Str())
}

// WithRefusalOutputs returns r with an output item prepended to its input for each refused call in
// calls. The stored response that r continues still contains those calls, and the API requires an
// output for each.
func (r Request) WithRefusalOutputs(calls []Call) Request {
	outputs := encodeRefusalOutputs(calls)
	if len(outputs) == 0 {
		return r
	}
	r.Body = parseJSON(encodeWith(r.Body, "input", encodeArray(append(outputs, listInputItems(r.Body)...)...)))
	return r
}
