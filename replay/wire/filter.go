package wire

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// MaxFollowUps is the maximum number of follow-up requests that a [Filter] sends for one response.
const MaxFollowUps = 3

// MalformedNotice replaces a Malformed call for which [Filter.Decide] returned no notice.
const MalformedNotice = "tracegate blocked this tool call, so it did not run. Its arguments were cut short or were not valid JSON."

// A Filter rewrites one response on its way from a model server to a client. It is not safe for
// concurrent use.
type Filter struct {
	Request Request

	// Decide is called with each complete call and the model's reasoning so far. It returns the notice
	// that replaces the call, or "" to release it. Whatever it returns, a Malformed call is never
	// released and an Upstream call is never refused.
	Decide func(call Call, reasoning string) (notice string)

	// DecidesImmediately means that Decide never blocks on a person or a judge. The text before a call
	// is then not flushed in a separate write.
	DecidesImmediately bool

	// Tools are the tool names that the request declares. If it is not empty, a call in reply text is
	// recognized only if it names one of them.
	Tools []string

	// HeartbeatInterval is the time between heartbeats while events are buffered. Zero disables them.
	HeartbeatInterval time.Duration

	// FollowUp, if set, sends a request body to the model server and returns the response body. It is
	// called when all calls of a reply were refused, with the reply and the notices appended to the
	// history. If it fails, the response ends with the notices.
	FollowUp func(body string) (io.ReadCloser, error)

	// OnReply, if set, is called with each complete reply, including those to follow-ups, before the
	// client receives the end of the response.
	OnReply func(Reply)

	// PassUnreadable forwards a response that cannot be parsed, instead of replacing it with an error.
	// ErrUnreadable is still returned.
	PassUnreadable bool

	rewriter    responseRewriter
	reply       Reply
	reasoning   strings.Builder
	textBuffers []*textBuffer

	writer      *streamWriter
	buffered    []*event
	deferredEnd []*event     // final events, withheld while a follow-up is possible
	beforeSend  func(*event) // edits each event just before it is sent; may be nil
	ended       bool
}

// RewriteBody returns the rewritten form of a response that is one JSON document. After follow-ups
// it returns only the last response. On an error it returns "", or the unchanged body if
// PassUnreadable applies.
func (f *Filter) RewriteBody(body string) (string, error) {
	for {
		f.beginResponse(f.Request.Protocol.newRewriter(f))
		filtered, err := f.rewriteOneBody(body)
		if err != nil && f.PassUnreadable {
			return body, err
		} else if err != nil {
			return "", err
		}
		f.finishReply()
		followUpBody := f.sendFollowUp()
		if followUpBody == nil {
			return filtered, nil
		}
		next, err := io.ReadAll(followUpBody)
		followUpBody.Close()
		if err != nil {
			return "", fmt.Errorf("%w: %w", ErrTruncated, err)
		}
		body = string(next)
	}
}

// rewriteOneBody rewrites body without follow-ups. An error response that contains no call is
// returned unchanged.
func (f *Filter) rewriteOneBody(body string) (string, error) {
	text := strings.TrimPrefix(body, "\uFEFF")
	if rawjson.IsTooDense(text) {
		return "", newUnreadableError(rawjson.ErrTooDense.Error())
	}
	e := &event{root: parseJSON(text)}
	if !isStrictJSON(text) {
		return "", newUnreadableError("the body is not strict JSON")
	}
	if e.root.Get("error").Exists() && !messages.IsResponse(e.root) && !messages.MayContainCall(parseJSON(encodeWith(e.root, "error", ""))) {
		return body, nil
	}
	if err := f.rewriter.rewriteBody(e); err != nil || !e.isEdited() {
		return body, err
	}
	return e.render(e.root), nil
}

func (f *Filter) beginResponse(r responseRewriter) {
	f.rewriter, f.reply, f.textBuffers, f.buffered, f.deferredEnd, f.ended = r, Reply{}, nil, nil, nil, false
	f.reasoning.Reset()
}

// finishReply completes f.reply and passes it to OnReply.
func (f *Filter) finishReply() {
	f.reply.Reasoning = f.reasoning.String()
	if len(f.textBuffers) > 0 {
		f.reply.Text = f.textBuffers[0].content.String()
	}
	if f.OnReply != nil {
		f.OnReply(f.reply)
	}
}

// readMetadata copies the id, the model and the token usage from response to f.reply, where
// present.
func (f *Filter) readMetadata(response rawjson.Value) {
	f.reply.ID = cmp.Or(response.First("id", "responseId").Str(), f.reply.ID)
	f.reply.Model = cmp.Or(response.First("model", "modelVersion").Str(), f.reply.Model)
	if usage := response.First("usage", "usageMetadata"); usage.Exists() {
		// Anthropic sends the prompt tokens in the first event and the completion tokens in the
		// last.
		current, previous := messages.DecodeUsage(usage), f.reply.Usage
		current.Prompt, current.Cached = max(current.Prompt, previous.Prompt), max(current.Cached, previous.Cached)
		f.reply.Usage = current
	}
}

// decideCall passes call to Decide and appends it to f.reply. It returns the notice, or "" if the
// call is released.
func (f *Filter) decideCall(call Call) string {
	if f.writer != nil {
		f.writer.setHeartbeat(true)
		if !f.DecidesImmediately {
			_ = f.writer.flush() // the writer retains the error, which fails the next read
		}
	}
	isAmbiguousJSON := call.Arguments.Kind() == rawjson.Object && !isStrictJSON(call.Arguments.Raw())
	call.Malformed = call.Malformed || call.Name == "" || isAmbiguousJSON
	switch notice := f.Decide(call, f.reasoning.String()); {
	case call.Upstream:
	case call.Malformed:
		call.Notice = cmp.Or(notice, MalformedNotice)
	default:
		call.Notice = notice
	}
	// A notice becomes reply text, so it must not contain any of callPrefixes.
	call.Notice = strings.ReplaceAll(strings.ReplaceAll(call.Notice, "<", "‹"), `"`, "'")
	f.reply.Calls = append(f.reply.Calls, call)
	return call.Notice
}

// willFollowUp reports whether the reply, as read so far, leads to a follow-up request.
func (f *Filter) willFollowUp() bool {
	isAvailable := f.FollowUp != nil && f.Request.followUpCount < MaxFollowUps
	hasSingleChoice := len(f.textBuffers) <= 1
	return isAvailable && hasSingleChoice && f.reply.AllCallsBlocked()
}

// sendFollowUp sends a follow-up request if all calls of the reply were refused, and returns the
// response body. It returns nil if there is no follow-up or if it fails.
func (f *Filter) sendFollowUp() io.ReadCloser {
	if !f.willFollowUp() {
		return nil
	}
	if f.writer != nil {
		f.writer.setHeartbeat(true)
		if f.writer.flush() != nil {
			return nil
		}
	}
	request := jsonDocument{root: f.Request.Body}
	f.rewriter.appendFollowUp(&request)
	body := request.render(request.root)
	f.Request.Body = parseJSON(body)
	f.Request.followUpCount++
	followUpBody, err := f.FollowUp(body)
	if err != nil {
		return nil
	}
	return followUpBody
}

// The errors that a [Filter] returns for a response that it could not rewrite.
var (
	ErrTruncated  = errors.New("the model server's response is truncated")
	ErrUnreadable = errors.New("the model server's response cannot be read")
	ErrUpstream   = errors.New("the model server reported an error")
)

func newUnreadableError(reason string) error { return fmt.Errorf("%w: %s", ErrUnreadable, reason) }
