package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A chatRewriter buffers all events from the first call to the end of the stream, because no event
// marks the end of a call and the deltas of several calls may interleave.
type chatRewriter struct {
	filter         *Filter
	choicesByIndex map[int64]*chatChoice
	choices        []*chatChoice
	latestChunk    rawjson.Value // the latest chunk with a choice; the template for new chunks
	firstID        string        // the response id that the client saw first, which SDKs require on every chunk
	hasCalls       bool
}

// A chatChoice accumulates one of the alternative completions in a response.
type chatChoice struct {
	callAssembler
	index        int64
	text         *textBuffer
	finishReason string
}

func (chatProtocol) newRewriter(f *Filter) responseRewriter {
	return &chatRewriter{filter: f, choicesByIndex: map[int64]*chatChoice{}}
}

func (r *chatRewriter) newFollowUpRewriter() responseRewriter {
	return &chatRewriter{filter: r.filter, choicesByIndex: map[int64]*chatChoice{}, firstID: cmp.Or(r.firstID, r.latestChunk.Get("id").Raw())}
}

func (r *chatRewriter) getOrAddChoice(index int64) *chatChoice {
	if r.choicesByIndex[index] == nil {
		r.choicesByIndex[index] = &chatChoice{index: index, text: r.filter.newTextBuffer()}
		r.choices = append(r.choices, r.choicesByIndex[index])
	}
	return r.choicesByIndex[index]
}

func (r *chatRewriter) isBuffering() bool {
	return r.hasCalls || slices.ContainsFunc(r.choices, func(c *chatChoice) bool { return c.text.isBuffering() })
}

func (r *chatRewriter) handleEvent(e *event) error {
	if e.data == doneMarker {
		r.filter.ended = true
		r.finalizeChoices()
		return nil
	}
	if e.root.Get("error").Exists() {
		e.remove(e.root.Get("choices"))
		return upstreamEventError{e}
	}
	choices := e.root.Get("choices")
	if choices.Kind() != rawjson.Array && messages.MayContainCall(e.root) {
		return newUnreadableError("an event is not a chat completion chunk")
	}
	r.filter.readMetadata(e.root)
	if r.firstID != "" {
		e.replace(e.root.Get("id"), r.firstID)
	}
	for _, v := range choices.Items() {
		if messages.MayContainCall(v.Get("message")) {
			return newUnreadableError("a chunk has a call outside its delta")
		}
		r.latestChunk = e.root
		if r.firstID != "" {
			e.remove(v.Get("delta").Get("role"))
		}
		if err := r.readMessage(e, r.getOrAddChoice(v.Get("index").Count()), v, v.Get("delta")); err != nil {
			return err
		}
	}
	return nil
}

// readMessage adds the reasoning, text and calls of message, a delta or a complete message, to c.
func (r *chatRewriter) readMessage(e *event, c *chatChoice, choice, message rawjson.Value) error {
	c.finishReason = cmp.Or(choice.Get("finish_reason").Str(), c.finishReason)
	r.filter.reasoning.WriteString(message.First("reasoning_content", "reasoning").Str())
	for _, part := range atif.OneOrMany(message.Get("content")) {
		c.text.appendString(e, part)
		c.text.appendString(e, part.Get("text"))
	}
	for _, delta := range atif.OneOrMany(message.Get("tool_calls")) {
		if delta.Kind() != rawjson.Object {
			return newUnreadableError("a tool call is not an object")
		}
		c.addDelta(delta, e.data == "")
	}
	if legacy := message.Get("function_call"); legacy.Get("name").Str()+legacy.Get("arguments").Str() != "" {
		c.addLegacyDelta(legacy)
	}
	r.hasCalls = r.hasCalls || len(c.calls) > 0
	return nil
}

func (r *chatRewriter) handleEOF() error {
	if len(r.choices) == 0 {
		return ErrTruncated
	}
	for _, c := range r.choices {
		if c.finishReason == "" && (c.text.hasCallPrefix || slices.ContainsFunc(c.calls, (*chatCall).isIncomplete)) {
			return ErrTruncated
		}
	}
	r.finalizeChoices()
	return nil
}

// finalizeChoices decides all calls, and rebuilds the chunks of each choice that has a refusal or
// is ambiguous.
func (r *chatRewriter) finalizeChoices() {
	var last *event
	for _, e := range r.filter.buffered {
		if e.root.Get("choices").Len() > 0 {
			last = e
		}
	}
	for _, c := range r.choices {
		notices := r.decideCalls(c)
		hasRefusal := c.text.notice != "" || notices != ""
		needsNormalizing := len(c.calls) > 0 && (c.ambiguous || c.finishReason == "")
		if hasRefusal || needsNormalizing {
			last.following = append(last.following, r.rebuildChunks(c, notices)...)
		}
	}
}

// decideCalls decides the calls of c, and returns the joined notices of those in tool_calls or
// function_call. The notice of a call in text is stored in c.text.
func (r *chatRewriter) decideCalls(c *chatChoice) string {
	c.text.decideCalls()
	var notices []string
	for _, call := range c.calls {
		assembled := call.toCall()
		assembled.Malformed = assembled.Malformed || c.finishReason == "length" && call.isIncomplete()
		call.notice = r.filter.decideCall(assembled)
		if call.notice != "" {
			notices = append(notices, call.notice)
		}
	}
	if len(notices) == 0 {
		return ""
	}
	return c.text.separateNotice(strings.Join(notices, "\n\n"))
}

// rebuildChunks removes the calls and the finish reason of c from the buffered chunks, and returns
// the chunks that replace them: notices, released calls, and the finish reason.
func (r *chatRewriter) rebuildChunks(c *chatChoice, notices string) []*event {
	usage := r.stripCalls(c)
	chunk := func(delta, finish, usage string) *event {
		choice := encodeObject("index", encodeInt(c.index), "delta", delta, "finish_reason", finish)
		id := cmp.Or(r.firstID, r.latestChunk.Get("id").Raw())
		return newEvent("", encodeWith(r.latestChunk, "id", id, "choices", encodeArray(choice), "usage", usage))
	}
	c.moveSignature()
	var chunks []*event
	if notices != "" {
		chunks = append(chunks, chunk(encodeObject("content", rawjson.Quote(notices)), "null", ""))
	}
	for i, call := range c.releasedCalls() {
		delta := encodeObject("tool_calls", encodeArray(call.encode(encodeInt(i))))
		if call.isLegacy {
			delta = encodeObject("function_call", call.encodeFunction())
		}
		chunks = append(chunks, chunk(delta, "null", ""))
	}
	finish := chunk("{}", rawjson.Quote(c.correctedFinishReason()), usage)
	finish.startsEnd = true
	return append(chunks, finish)
}

// stripCalls removes the calls, log probabilities and finish reason of c from the buffered chunks.
// It also removes their usage, and returns it as JSON.
func (r *chatRewriter) stripCalls(c *chatChoice) (usage string) {
	for _, e := range r.filter.buffered {
		choices := e.root.Get("choices")
		for _, choice := range choices.Items() {
			if choice.Get("index").Count() != c.index {
				continue
			}
			delta := choice.Get("delta")
			e.remove(delta.Get("tool_calls"))
			e.remove(delta.Get("function_call"))
			e.remove(choice.Get("logprobs")) // its tokens repeat the arguments
			e.replace(choice.Get("finish_reason"), "null")
			if v := e.root.Get("usage"); v.Exists() {
				usage = e.render(v)
				e.remove(v)
			}
			e.dropped = choices.Len() == 1 && len(e.render(delta)) <= len("{}")
		}
	}
	return usage
}

// correctedFinishReason returns the finish reason that is consistent with the released calls.
func (c *chatChoice) correctedFinishReason() string {
	released := c.releasedCalls()
	expectsCalls := c.finishReason == "" || c.finishReason == "tool_calls" || c.finishReason == "function_call"
	switch {
	case len(released) == 0 && expectsCalls:
		return "stop"
	case c.finishReason == "":
		return "tool_calls"
	}
	return c.finishReason
}

func (r *chatRewriter) rewriteBody(e *event) error {
	choices := e.root.Get("choices")
	if choices.Kind() != rawjson.Array {
		return newUnreadableError("choices is not an array")
	}
	r.filter.readMetadata(e.root)
	for i, choice := range choices.Items() {
		c, message := r.getOrAddChoice(int64(i)), choice.Get("message")
		if messages.MayContainCall(choice.Get("delta")) {
			return newUnreadableError("a choice has a call outside its message")
		}
		if err := r.readMessage(e, c, choice, message); err != nil {
			return err
		}
		notices := r.decideCalls(c)
		if notices != "" || c.text.notice != "" {
			e.remove(choice.Get("logprobs"))
			e.setMember(choice, "finish_reason", rawjson.Quote(c.correctedFinishReason()))
			c.rewriteMessage(e, message, notices)
		}
	}
	return nil
}

// rewriteMessage removes the refused calls from a non-streamed message, and appends notices to its
// content.
func (c *chatChoice) rewriteMessage(e *event, message rawjson.Value, notices string) {
	if content := message.Get("content"); content.Kind() != rawjson.Array {
		e.setMember(message, "content", rawjson.Quote(c.text.truncateFragment(content.Str(), 0)+notices))
	} else if notices != "" {
		e.appendTo(content, encodeTextBlock(notices))
	}
	if recipient, signature := c.moveSignature(); recipient != nil {
		e.setMember(recipient.firstDelta, signatureKey, signature)
	}
	hasToolCalls := false
	for _, call := range c.calls {
		if call.notice != "" {
			e.remove(call.firstDelta)
		}
		hasToolCalls = hasToolCalls || call.notice == "" && !call.isLegacy
	}
	if !hasToolCalls {
		e.remove(message.Get("tool_calls"))
	}
}

func (r *chatRewriter) appendFollowUp(request *jsonDocument) {
	c := r.choices[0]
	var calls, results []string
	legacy := ""
	for _, call := range c.calls {
		if call.toCall().Malformed {
			call.arguments.Reset()
		}
		if call.isLegacy {
			legacy = call.encodeFunction()
			results = append(results, encodeObject("role", `"function"`, "name", rawjson.Quote(call.name), "content", rawjson.Quote(call.notice)))
			continue
		}
		calls = append(calls, call.encode(""))
		results = append(results, encodeObject("role", `"tool"`, "tool_call_id", rawjson.Quote(call.id), "content", rawjson.Quote(call.notice)))
	}
	if c.text.notice != "" {
		results = append(results, encodeUserMessage(c.text.notice))
	}
	turn := []string{"role", `"assistant"`, "content", rawjson.Quote(c.text.content.String()), "function_call", legacy,
		"reasoning_content", quoteOrOmit(r.filter.reasoning.String())}
	if len(calls) > 0 {
		turn = append(turn, "tool_calls", encodeArray(calls...))
	}
	request.appendTo(request.root.Get("messages"), append([]string{encodeObject(turn...)}, results...)...)
}

func encodeUserMessage(text string) string {
	return encodeObject("role", `"user"`, "content", rawjson.Quote(text))
}
