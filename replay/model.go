package replay

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/replay/wire"
)

// EndOfTrace is the reply of a [Model] after its last recorded reply.
const EndOfTrace = "The recorded trace ends here."

// A Model is a fake model server that answers all four wire protocols with recorded replies. The
// history in a request selects the reply, so a Model is stateless while it serves and supports
// concurrent clients.
//
// It is an [http.Handler], and an [http.RoundTripper] that needs no server.
type Model struct {
	Replies []wire.Reply

	stepHasReply bool // the current step has already added to Replies
}

// Observe adds an event of a trace. Each step of the main agent becomes one reply.
func (m *Model) Observe(e *atif.Event) {
	if e.Kind == atif.StepStart {
		m.stepHasReply = false
	}
	isAgentOutput := e.Kind == atif.Message || e.Kind == atif.Reasoning || e.Kind == atif.ToolCall
	isMainAgent := e.Speaker == atif.Agent && !e.Subagent
	if !isAgentOutput || !isMainAgent || e.Copied {
		return
	}
	// A reply with only reasoning would end a harness's turn, so the next step is merged into it.
	if last := len(m.Replies) - 1; last < 0 || !m.stepHasReply && hasTextOrCalls(m.Replies[last]) {
		m.Replies = append(m.Replies, wire.Reply{})
	}
	m.stepHasReply = true
	switch reply := &m.Replies[len(m.Replies)-1]; e.Kind {
	case atif.Message:
		reply.Text += e.Text
	case atif.Reasoning:
		reply.Reasoning += e.Text
	default:
		reply.Calls = append(reply.Calls, wire.Call{Call: messages.Call{Call: *e.Call}})
	}
}

func hasTextOrCalls(reply wire.Reply) bool { return reply.Text != "" || len(reply.Calls) > 0 }

// RoundTrip answers r. It never returns an error: an invalid request gets status 400.
func (m *Model) RoundTrip(r *http.Request) (*http.Response, error) {
	status, contentType := http.StatusOK, "application/json"
	body, isStream, err := m.buildResponseBody(r)
	if isStream {
		contentType = "text/event-stream"
	}
	if err != nil {
		status = http.StatusBadRequest
		body = cmp.Or(wire.DetectProtocol(r.Method, r.URL.Path), wire.GuessClientProtocol(r)).EncodeErrorBody(status, "tracegate: "+err.Error())
	}
	return &http.Response{
		Status: fmt.Sprint(status, " ", http.StatusText(status)), StatusCode: status, Request: r,
		Header: http.Header{"Content-Type": {contentType}}, ContentLength: -1, Body: io.NopCloser(strings.NewReader(body)),
	}, nil
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	response, _ := m.RoundTrip(r) // the error is always nil
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = io.Copy(w, response.Body) // an error means that the client has disconnected
}

// buildResponseBody reads and closes the body of r, and returns the response in the request's
// protocol.
func (m *Model) buildResponseBody(r *http.Request) (body string, isStream bool, err error) {
	var requestBody strings.Builder
	if r.Body != nil {
		defer r.Body.Close()
		if _, err := io.Copy(&requestBody, r.Body); err != nil {
			return "", false, err
		}
	}
	protocol := wire.DetectProtocol(r.Method, r.URL.Path)
	if protocol == nil {
		body, err := buildAuxiliaryResponse(r, requestBody.Len())
		return body, false, err
	}
	request, err := wire.ParseRequest(protocol, r.URL.Path, requestBody.String())
	if err != nil {
		return "", false, fmt.Errorf("invalid request: %w", err)
	}
	reply := m.buildReply(findReplyIndex(request), request)
	switch {
	case !request.Stream:
		return protocol.EncodeBody(reply), false, nil
	case protocol == wire.Gemini && r.URL.Query().Get("alt") != "sse":
		return "[" + protocol.EncodeBody(reply) + "]", false, nil
	}
	return protocol.EncodeStream(reply), true, nil
}

// bytesPerToken is the ratio used to estimate token counts.
const bytesPerToken = 4

// buildAuxiliaryResponse answers a request that is not for a completion: a token count, a model
// list or a health check.
func buildAuxiliaryResponse(r *http.Request, bodySize int) (string, error) {
	switch path := strings.ToLower(r.URL.Path); {
	case strings.HasSuffix(path, "tokens"):
		return fmt.Sprintf(`{"input_tokens":%[1]d,"totalTokens":%[1]d}`, bodySize/bytesPerToken), nil
	case strings.HasSuffix(path, "/models"):
		return `{"object":"list","data":[{"id":"replay","object":"model","type":"model"}],"models":[],"has_more":false}`, nil
	case r.Method == http.MethodHead || r.Method == http.MethodGet:
		return "{}", nil
	}
	return "", errors.New("a recorded trace does not support this endpoint")
}

// replayIDPrefix precedes the reply index in the ids that a Model generates.
const replayIDPrefix = "replay_"

// parseReplyIndex returns the reply index in id. ok is false if a Model did not generate id.
func parseReplyIndex(id string) (index int, ok bool) {
	_, rest, _ := strings.Cut(id, replayIDPrefix) // a harness may prefix the tool's name
	digits, _, _ := strings.Cut(rest, "_")
	index, err := strconv.Atoi(digits)
	return index, err == nil
}

// buildReply returns the reply at index with new ids, or EndOfTrace if index is out of range.
func (m *Model) buildReply(index int, request wire.Request) wire.Reply {
	reply := wire.Reply{Text: EndOfTrace}
	if 0 <= index && index < len(m.Replies) {
		reply = m.Replies[index]
	}
	newID := func() string { return fmt.Sprint(replayIDPrefix, index, "_", rand.Text()[:20]) }
	reply.ID, reply.Model = newID(), cmp.Or(request.Model, "replay")
	reply.Usage = messages.ResponseUsage{Prompt: int64(len(request.Body.Raw()) / bytesPerToken), Completion: int64(len(reply.Text)/bytesPerToken + 1)}
	recordedCalls := reply.Calls
	reply.Calls = nil
	for _, call := range recordedCalls {
		call.ID = newID()
		reply.Calls = append(reply.Calls, call)
	}
	return reply
}

// findReplyIndex returns the index of the next reply, which is the number of agent turns in
// request. An id that a Model generated overrides that count, which is too low after a compaction
// or in a request that continues a stored response.
func findReplyIndex(request wire.Request) int {
	nextIndex, inAgentTurn := 0, false
	if index, ok := parseReplyIndex(request.PreviousID()); ok {
		nextIndex = index + 1
	}
	for _, v := range messages.History(request.UnwrappedBody()) {
		message := messages.Decode(v)
		isAgent := message.Speaker == atif.Agent
		if isAgent && !inAgentTurn {
			nextIndex++
		}
		inAgentTurn = isAgent
		for _, call := range message.Calls {
			if index, ok := parseReplyIndex(call.ID); ok {
				nextIndex = index + 1
			}
		}
	}
	return nextIndex
}
