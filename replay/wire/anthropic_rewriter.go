package wire

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// An anthropicRewriter buffers each tool_use block from its start event to its stop event.
type anthropicRewriter struct {
	filter        *Filter
	lazyText      *textBuffer
	blocks        []*contentBlock
	openBlocks    map[int64]*contentBlock // by upstream index
	openCallCount int
	latestBlock   *contentBlock // the block of the latest event
	blockCount    int           // the next index; SDKs look blocks up by position, so indexes must be dense
	stopped       bool
}

// A contentBlock accumulates the deltas of one block of an Anthropic message.
type contentBlock struct {
	// initial is the block as its start event gave it.
	initial rawjson.Value
	index   int
	isCall  bool
	events  []*event // buffered; only for a call

	input, text, signature strings.Builder

	// ambiguous is set if clients would assemble the block in different ways, so that it must be
	// re-encoded.
	ambiguous bool
	notice    string
}

func (anthropicProtocol) newRewriter(f *Filter) responseRewriter {
	return &anthropicRewriter{filter: f, openBlocks: map[int64]*contentBlock{}}
}

func (r *anthropicRewriter) newFollowUpRewriter() responseRewriter {
	return &anthropicRewriter{filter: r.filter, openBlocks: map[int64]*contentBlock{}, blockCount: r.blockCount}
}

// text returns the buffer of the message's text, creating it on first use.
func (r *anthropicRewriter) text() *textBuffer {
	if r.lazyText == nil {
		r.lazyText = r.filter.newTextBuffer()
	}
	return r.lazyText
}

func (r *anthropicRewriter) isBuffering() bool {
	return r.openCallCount > 0 || !r.stopped && r.text().isBuffering()
}

func (r *anthropicRewriter) handleEvent(e *event) error {
	if !e.root.Exists() {
		return nil
	}
	kind := e.normalizeType()
	e.setName(kind)
	switch kind {
	case "error":
		return upstreamEventError{e}
	case "message_start":
		return r.handleMessageStart(e)
	case "content_block_start", "content_block_delta", "content_block_stop":
		return r.handleBlockEvent(e, kind)
	case "message_delta":
		r.filter.readMetadata(e.root)
		r.stopMessage()
		r.fixStopReason(e, e.root.Get("delta"))
		e.startsEnd = true
	case "message_stop":
		r.stopMessage()
		r.filter.ended, e.startsEnd = true, true
	default:
		if messages.MayContainCall(e.root) {
			return newUnreadableError("an event of an unknown type may contain a call")
		}
	}
	return nil
}

// handleMessageStart moves any content in a message_start event into block events of its own, and
// handles those.
func (r *anthropicRewriter) handleMessageStart(e *event) error {
	message := e.root.Get("message")
	r.filter.readMetadata(message)
	e.dropped = r.filter.Request.followUpCount > 0
	for i, content := range message.Get("content").Items() {
		e.remove(content)
		e.following = append(e.following, newBlockEvents(i, content)...)
	}
	if len(e.following) > 0 && message.Get("stop_reason").Exists() {
		e.replace(message.Get("stop_reason"), "null")
		e.following = append(e.following, newMessageDeltaEvent(message.Get("stop_reason").Str(), r.filter.reply.Usage))
	}
	for _, moved := range e.following {
		if err := r.handleEvent(moved); err != nil {
			return err
		}
	}
	return nil
}

// handleBlockEvent handles the start, a delta or the stop of a block, and renumbers its index.
func (r *anthropicRewriter) handleBlockEvent(e *event, kind string) error {
	index := e.root.Get("index").Count()
	b := r.openBlocks[index]
	switch {
	case r.stopped:
		return newUnreadableError("content follows the end of the message")
	case kind == "content_block_start":
		if b != nil {
			r.closeBlock(b, false)
		}
		b = r.startBlock(e, e.root.Get("content_block"))
		r.openBlocks[index] = b
	case b == nil && kind == "content_block_stop":
		e.dropped = true
		return nil
	case b == nil:
		return newUnreadableError("a delta has the index of no open block")
	case b != r.latestBlock:
		b.ambiguous = true
	}
	r.latestBlock = b
	e.setMember(e.root, "index", encodeInt(b.index))
	if b.isCall {
		b.events = append(b.events, e)
	}
	if kind == "content_block_stop" {
		delete(r.openBlocks, index)
		r.closeBlock(b, true)
	}
	return r.handleDelta(e, b, e.root.Get("delta"))
}

func (r *anthropicRewriter) startBlock(e *event, content rawjson.Value) *contentBlock {
	b := &contentBlock{initial: content, index: r.blockCount}
	r.blocks, r.blockCount = append(r.blocks, b), r.blockCount+1
	if call, ok := parseContentCall(content); ok && !call.Upstream {
		b.isCall = true
		r.openCallCount++
	}
	r.text().appendString(e, content.Get("text"))
	r.filter.reasoning.WriteString(content.Get("thinking").Str())
	return b
}

func (r *anthropicRewriter) handleDelta(e *event, b *contentBlock, delta rawjson.Value) error {
	if input := delta.Get("partial_json"); input.Exists() {
		if _, takesInput := parseContentCall(b.initial); !takesInput {
			return newUnreadableError("partial_json occurs in a block that is not a call")
		}
		b.input.WriteString(input.Str())
	}
	if !b.isCall {
		r.text().appendString(e, delta.Get("text"))
	}
	r.filter.reasoning.WriteString(delta.Get("thinking").Str())
	b.text.WriteString(delta.First("text", "thinking").Str())
	b.signature.WriteString(delta.Get("signature").Str())
	return nil
}

// closeBlock decides b if it is a call. It replaces the events of a refused call with a notice, and
// re-encodes those of an ambiguous one. stopped reports whether the block's stop event arrived.
func (r *anthropicRewriter) closeBlock(b *contentBlock, stopped bool) {
	call, ok := parseContentCall(b.initial)
	if !ok {
		return
	}
	if b.input.Len() > 0 && !call.Malformed {
		b.ambiguous = b.ambiguous || call.Arguments.Len() > 0
		streamed := newFunctionCall(call.ID, call.Name, b.input.String())
		call.Arguments, call.Malformed = streamed.Arguments, streamed.Malformed
	}
	call.Malformed = call.Malformed || !stopped && call.Arguments.Len() == 0
	b.notice = r.filter.decideCall(call)
	if !b.isCall {
		return
	}
	r.openCallCount--
	switch {
	case b.notice != "":
		replaceEvents(b.events, newBlockEvents(b.index, parseJSON(encodeTextBlock(r.text().separateNotice(b.notice)))))
	case b.ambiguous || !stopped || b.text.Len() > 0:
		replaceEvents(b.events, newBlockEvents(b.index, parseJSON(b.encode())))
	}
}

// stopMessage closes the open blocks in order, and decides the calls in the text.
func (r *anthropicRewriter) stopMessage() {
	isOpen := map[*contentBlock]bool{}
	for _, b := range r.openBlocks {
		isOpen[b] = true
	}
	for _, b := range r.blocks {
		if isOpen[b] {
			r.closeBlock(b, false)
		}
	}
	clear(r.openBlocks)
	r.text().decideCalls()
	r.stopped = true
}

// fixStopReason changes the stop_reason in parent from tool_use to end_turn if all calls were
// refused. Claude Code would otherwise discard the notice and tell the model to retry the call.
func (r *anthropicRewriter) fixStopReason(e *event, parent rawjson.Value) {
	if reason := parent.Get("stop_reason"); reason.Str() == "tool_use" && r.filter.reply.AllCallsBlocked() {
		e.replace(reason, `"end_turn"`)
	}
}

func (r *anthropicRewriter) handleEOF() error {
	if !r.stopped {
		return ErrTruncated
	}
	return nil
}

func (r *anthropicRewriter) rewriteBody(e *event) error {
	content := e.root.Get("content")
	if content.Kind() != rawjson.Array {
		return newUnreadableError("content is not an array")
	}
	r.filter.readMetadata(e.root)
	for _, v := range content.Items() {
		b := r.startBlock(e, v)
		if call, ok := parseContentCall(v); ok {
			b.notice = r.filter.decideCall(call)
			if b.notice != "" {
				e.replace(v, encodeTextBlock(r.text().separateNotice(b.notice)))
			}
		}
	}
	r.text().decideCalls()
	r.fixStopReason(e, e.root)
	return nil
}

// encode returns the block as it appears in a non-streamed message. Input that is not a strict JSON
// object becomes {}.
func (b *contentBlock) encode() string {
	joined := func(key string, followUpBody *strings.Builder) string {
		return rawjson.Quote(b.initial.Get(key).Str() + followUpBody.String())
	}
	switch kind := b.initial.Get("type").Str(); {
	case kind == "text":
		return encodeWith(b.initial, "text", joined("text", &b.text))
	case kind == "thinking":
		return encodeWith(b.initial, "thinking", joined("thinking", &b.text), "signature", joined("signature", &b.signature))
	case !strings.HasSuffix(kind, "tool_use"):
		return encodeWith(b.initial)
	}
	input := parseJSON(cmp.Or(b.input.String(), b.initial.Get("input").Raw()))
	if input.Kind() != rawjson.Object || !isStrictJSON(input.Raw()) {
		return encodeWith(b.initial, "input", "{}")
	}
	return encodeWith(b.initial, "input", encodeWith(input))
}

func (r *anthropicRewriter) appendFollowUp(request *jsonDocument) {
	var assistantBlocks, results []string
	for _, b := range r.blocks {
		// The API rejects an empty text block.
		if b.initial.Get("type").Str() != "text" || b.initial.Get("text").Str()+b.text.String() != "" {
			assistantBlocks = append(assistantBlocks, b.encode())
		}
		if b.notice != "" {
			results = append(results,
				encodeObject("type", `"tool_result"`, "tool_use_id", b.initial.Get("id").Raw(), "content", rawjson.Quote(b.notice), "is_error", "true"))
		}
	}
	if notice := r.text().notice; notice != "" {
		results = append(results, encodeTextBlock(notice))
	}
	request.appendTo(request.root.Get("messages"),
		encodeObject("role", `"assistant"`, "content", encodeArray(assistantBlocks...)), encodeObject("role", `"user"`, "content", encodeArray(results...)))
}
