package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A geminiRewriter decides each call as it arrives. A call is one part of one event, unless it is a
// partialCall.
type geminiRewriter struct {
	filter            *Filter
	candidatesByIndex map[int64]*geminiCandidate
	candidates        []*geminiCandidate
	isFinishBuffered  bool // a finish reason is buffered, with all later events
}

// A geminiCandidate accumulates one of the alternative replies in a response.
type geminiCandidate struct {
	text *textBuffer
	// parts and refusalParts are the encoded model and user turns of a follow-up request.
	parts            []string
	refusalParts     []string
	partialCall      *partialCall // the call that is still being streamed; may be nil
	refusedSignature string       // the thought signature of a refused call, moved to the first released call
	hasReleasedCall  bool
	finished         bool
}

func (geminiProtocol) newRewriter(f *Filter) responseRewriter {
	return &geminiRewriter{filter: f, candidatesByIndex: map[int64]*geminiCandidate{}}
}

func (r *geminiRewriter) newFollowUpRewriter() responseRewriter { return Gemini.newRewriter(r.filter) }

func (r *geminiRewriter) isBuffering() bool {
	return r.isFinishBuffered || slices.ContainsFunc(r.candidates, func(c *geminiCandidate) bool { return c.partialCall != nil || c.text.isBuffering() })
}

func (r *geminiRewriter) handleEvent(e *event) error {
	// Gemini CLI discards the response if an event starts with anything but "data: ".
	isBlank := strings.TrimSpace(e.raw) == ""
	hasOtherFields := e.hasIgnoredFields || !strings.HasPrefix(e.raw, "data: ")
	e.needsReencoding = e.needsReencoding || !isBlank && hasOtherFields
	e.name, e.dropped = "", e.data == doneMarker
	if errorObject := e.root.Get("error"); errorObject.Exists() {
		e.remove(e.root.Get("candidates"))
		e.remove(e.root.Get("response"))
		return upstreamEventError{e}
	}
	if err := r.readResponse(e, e.root); err != nil {
		return err
	}
	// The client must not receive a finish reason before a follow-up.
	r.isFinishBuffered = r.filter.willFollowUp() && r.candidates[0].finished
	return nil
}

func (r *geminiRewriter) readResponse(e *event, response rawjson.Value) error {
	// Google's Code Assist endpoint wraps each response.
	if inner := response.Get("response"); inner.Exists() {
		if response.Get("candidates").Exists() {
			return newUnreadableError("candidates occurs both inside and beside the response wrapper")
		}
		response = inner
	}
	candidates := response.Get("candidates")
	if candidates.Kind() != rawjson.Array && messages.MayContainCall(response) {
		return newUnreadableError("the JSON is not a generateContent response")
	}
	r.filter.readMetadata(response)
	for position, v := range candidates.Items() {
		c := r.getOrAddCandidate(cmp.Or(v.Get("index").Count(), int64(position)))
		c.finished = c.finished || v.Get("finishReason").Exists()
		for _, part := range v.Get("content").Get("parts").Items() {
			r.readPart(e, c, part)
		}
		if c.finished {
			r.closePartialCall(c, false)
		}
		if e.isEdited() {
			e.remove(v.Get("logprobsResult")) // its tokens repeat the arguments
		}
	}
	return nil
}

func (r *geminiRewriter) getOrAddCandidate(index int64) *geminiCandidate {
	if r.candidatesByIndex[index] == nil {
		r.candidatesByIndex[index] = &geminiCandidate{text: r.filter.newTextBuffer()}
		r.candidates = append(r.candidates, r.candidatesByIndex[index])
	}
	return r.candidatesByIndex[index]
}

func (r *geminiRewriter) readPart(e *event, c *geminiCandidate, part rawjson.Value) {
	function := getFunctionCall(part)
	if c.partialCall != nil && function.Exists() && !c.partialCall.isContinuedBy(function) {
		r.closePartialCall(c, false)
	}
	isPartial := c.partialCall != nil || getPartialArgs(function).Exists() || willContinue(function)
	if function.Exists() && isPartial {
		c.partialCall = cmp.Or(c.partialCall, new(partialCall))
		c.partialCall.addPart(e, part)
		if !willContinue(function) {
			r.closePartialCall(c, true)
		}
		return
	}
	if part.Get("thought").Bool() {
		r.filter.reasoning.WriteString(part.Get("text").Str())
	} else {
		c.text.appendString(e, part.Get("text"))
	}
	if part.Len() > 1 || part.Get("text").Raw() != `""` {
		c.parts = append(c.parts, part.Raw())
	}
	if call, ok := parseContentCall(part); ok {
		e.replace(part, r.decidePart(c, call, part))
	}
}

// closePartialCall decides the pending partial call of c, if any. Unless complete is set, the call
// is Malformed.
func (r *geminiRewriter) closePartialCall(c *geminiCandidate, complete bool) {
	partial := c.partialCall
	if partial == nil {
		return
	}
	c.partialCall = nil
	part := partial.assemblePart()
	call, _ := parseContentCall(part)
	call.Malformed = call.Malformed || partial.malformed || !complete
	c.parts = append(c.parts, part.Raw())
	partial.latestEvent.replace(partial.latestPart, r.decidePart(c, call, part))
}

// decidePart decides call, and returns the JSON that replaces part: a notice, or the part itself.
func (r *geminiRewriter) decidePart(c *geminiCandidate, call Call, part rawjson.Value) string {
	// The API requires a signature on the first call of each step in a request's history.
	signature := getThoughtSignature(part)
	if notice := r.filter.decideCall(call); notice != "" {
		c.refusedSignature = cmp.Or(c.refusedSignature, signature.Raw())
		answer := encodeObject("id", quoteOrOmit(call.ID), "name", rawjson.Quote(call.Name), "response", encodeObject("error", rawjson.Quote(notice)))
		c.refusalParts = append(c.refusalParts, encodeObject("functionResponse", answer))
		return encodeObject("text", rawjson.Quote(c.text.separateNotice(notice)))
	}
	isFirst := !call.Upstream && !c.hasReleasedCall
	c.hasReleasedCall = c.hasReleasedCall || isFirst
	if isFirst && !signature.Exists() && c.refusedSignature != "" {
		return encodeWith(part, "thoughtSignature", c.refusedSignature)
	}
	return part.Raw()
}

func (r *geminiRewriter) handleEOF() error {
	for _, c := range r.candidates {
		if c.partialCall != nil || c.text.hasCallPrefix && !c.finished {
			return ErrTruncated
		}
		c.text.decideCalls()
	}
	if r.filter.willFollowUp() {
		r.splitFinishEvent()
	}
	return nil
}

// splitFinishEvent moves the finish reason into a separate event, which can be withheld during a
// follow-up.
func (r *geminiRewriter) splitFinishEvent() {
	for _, e := range r.filter.buffered {
		reason := cmp.Or(e.root.Get("response"), e.root).Get("candidates").At(0).Get("finishReason")
		if !reason.Exists() {
			continue
		}
		finish := newEvent("", e.data)
		content := cmp.Or(finish.root.Get("response"), finish.root).Get("candidates").At(0).Get("content")
		finish.replace(content.Get("parts"), `[{"text":""}]`)
		finish.startsEnd = true
		e.remove(reason)
		e.following = append(e.following, finish)
	}
}

// rewriteBody also accepts the array of responses that streamGenerateContent returns without
// alt=sse.
func (r *geminiRewriter) rewriteBody(e *event) error {
	responses := []rawjson.Value{e.root}
	if e.root.Kind() == rawjson.Array {
		responses = nil
		for _, response := range e.root.Items() {
			responses = append(responses, response)
		}
	}
	for _, response := range responses {
		if !response.First("candidates", "promptFeedback", "usageMetadata", "response", "error").Exists() {
			return newUnreadableError("the JSON is not a generateContent response")
		}
		if err := r.readResponse(e, response); err != nil {
			return err
		}
	}
	for _, c := range r.candidates {
		r.closePartialCall(c, false)
		c.text.decideCalls()
	}
	return nil
}

func (r *geminiRewriter) appendFollowUp(request *jsonDocument) {
	c := r.candidates[0]
	if c.text.notice != "" {
		c.refusalParts = append(c.refusalParts, encodeObject("text", rawjson.Quote(c.text.notice)))
	}
	request.appendTo(r.filter.Request.UnwrappedBody().Get("contents"),
		encodeObject("role", `"model"`, "parts", encodeArray(c.parts...)), encodeObject("role", `"user"`, "parts", encodeArray(c.refusalParts...)))
}
