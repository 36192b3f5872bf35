package wire

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A responsesRewriter buffers a call from its first event to response.output_item.done. A stream
// encodes a call up to five times, and clients differ in which copy they execute, so the finished
// item is decided and the other copies are made to match it.
type responsesRewriter struct {
	filter        *Filter
	lazyText      *textBuffer
	items         []*responseItem
	byIndex       map[int64]*responseItem
	byID          map[string]*responseItem
	latestItem    *responseItem
	openCallCount int

	previousOutput []string // the encoded output items of the responses before this follow-up
	// changed is set once an event has been added, dropped or replaced.
	changed            bool
	nextSequenceNumber int64
}

// A responseItem accumulates the events of one item in a response's output.
type responseItem struct {
	index       int
	value       rawjson.Value // from the latest event that contains the whole item
	doneEvent   *event
	partOffsets map[int64]int // the offset of each content part in the text buffer

	isCall            bool
	events            []*event
	streamedArguments strings.Builder
	// ambiguous is set if the item's events disagree or interleave with others, so that it must be
	// re-encoded.
	ambiguous   bool
	notice      string
	replacement string // the encoded message item that replaces a refused call
}

func (responsesProtocol) newRewriter(f *Filter) responseRewriter {
	r := &responsesRewriter{filter: f, byIndex: map[int64]*responseItem{}, byID: map[string]*responseItem{}}
	f.beforeSend = r.renumberEvent
	return r
}

func (r *responsesRewriter) newFollowUpRewriter() responseRewriter {
	next := Responses.newRewriter(r.filter).(*responsesRewriter)
	next.previousOutput, next.changed, next.nextSequenceNumber = r.encodeOutput(), true, r.nextSequenceNumber-1
	return next
}

// renumberEvent keeps sequence numbers consecutive after events have been added or dropped.
func (r *responsesRewriter) renumberEvent(e *event) {
	upstreamNumber, hasNumber := e.root.Get("sequence_number").Int()
	switch {
	case hasNumber && r.changed:
		e.replace(e.root.Get("sequence_number"), encodeInt(r.nextSequenceNumber))
		r.nextSequenceNumber++
	case hasNumber:
		r.nextSequenceNumber = upstreamNumber + 1
	}
}

// text returns the buffer of the response's text, creating it on first use.
func (r *responsesRewriter) text() *textBuffer {
	if r.lazyText == nil {
		r.lazyText = r.filter.newTextBuffer()
	}
	return r.lazyText
}

func (r *responsesRewriter) isBuffering() bool {
	return r.openCallCount > 0 || r.text().isBuffering()
}

func (r *responsesRewriter) handleEOF() error { return ErrTruncated }

func (r *responsesRewriter) handleEvent(e *event) error {
	if !e.root.Exists() {
		return nil
	}
	response := e.root.Get("response")
	switch kind := e.normalizeType(); {
	case kind == "response.completed" || kind == "response.incomplete" || kind == "response.done":
		r.handleCompletion(e, response)
	case kind == "error", kind == "response.failed", kind == "" && e.root.Get("error").Exists():
		removeCalls(e, response)
		return upstreamEventError{e}
	case response.Exists():
		r.filter.readMetadata(response)
		removeCalls(e, response)
		e.dropped = r.filter.Request.followUpCount > 0
	case kind == "response.output_item.added":
		r.startItem(e)
	case kind == "response.output_item.done":
		r.handleItemDone(e)
	default:
		return r.handlePartEvent(e, kind)
	}
	return nil
}

func parseItemCall(v rawjson.Value) (Call, bool) { return extractSingleCall(messages.Decode(v)) }

// isClientCall reports whether the item v is a call that the client executes.
func isClientCall(v rawjson.Value) bool {
	call, ok := parseItemCall(v)
	return ok && !call.Upstream
}

func removeCalls(e *event, response rawjson.Value) {
	for _, v := range response.Get("output").Items() {
		if isClientCall(v) {
			e.remove(v)
		}
	}
}

func (r *responsesRewriter) startItem(e *event) *responseItem {
	item := &responseItem{index: len(r.previousOutput) + len(r.items), partOffsets: map[int64]int{}}
	r.items, r.latestItem = append(r.items, item), item
	if index, ok := e.root.Get("output_index").Int(); ok {
		r.byIndex[index] = item
	}
	r.updateItem(item, e)
	item.streamedArguments.WriteString(item.value.First("arguments", "input").Str())
	return item
}

// updateItem sets the value of item from e, an event that contains the whole item.
func (r *responsesRewriter) updateItem(item *responseItem, e *event) {
	item.value = e.root.Get("item")
	for _, id := range listItemIDs(item.value) {
		r.byID[id] = item
	}
	if !item.isCall && isClientCall(item.value) {
		item.isCall = true
		r.openCallCount++
	}
	r.attachEvent(item, e)
}

func listItemIDs(v rawjson.Value) []string {
	return slices.DeleteFunc([]string{v.Get("id").Str(), v.Get("call_id").Str()}, func(id string) bool { return id == "" })
}

// attachEvent assigns e to item, and renumbers its output_index.
func (r *responsesRewriter) attachEvent(item *responseItem, e *event) {
	item.ambiguous = item.ambiguous || item != r.latestItem
	r.latestItem = item
	e.replace(e.root.Get("output_index"), encodeInt(item.index))
	if item.isCall {
		item.events = append(item.events, e)
	}
}

// findItem returns the item that e refers to by id, else by index, else the latest item. It may
// return nil.
func (r *responsesRewriter) findItem(e *event) *responseItem {
	index, hasIndex := e.root.Get("output_index").Int()
	ids := append(listItemIDs(e.root.Get("item")), e.root.Get("item_id").Str())
	for _, id := range ids {
		if item := r.byID[id]; item != nil {
			return item
		}
	}
	if hasIndex {
		return r.byIndex[index]
	}
	return r.latestItem
}

// handlePartEvent handles an event that carries part of an item, or has an unknown type. It drops
// arguments that belong to no open call.
func (r *responsesRewriter) handlePartEvent(e *event, kind string) error {
	item := r.findItem(e)
	isArguments := strings.HasPrefix(kind, "response.function_call_arguments.") || strings.HasPrefix(kind, "response.custom_tool_call_input.")
	belongsToItem := e.root.First("output_index", "item_id").Exists() || isArguments || strings.HasPrefix(kind, "response.output_text.")
	isCall := item != nil && item.isCall
	switch {
	case isArguments && !isCall, belongsToItem && isCall && item.doneEvent != nil:
		e.dropped, r.changed = true, true
		return nil
	case !belongsToItem || item == nil:
		if messages.MayContainCall(e.root) {
			return newUnreadableError("an event of an unknown type may contain a call")
		}
		item = &responseItem{partOffsets: map[int64]int{}}
	default:
		r.attachEvent(item, e)
	}
	part, delta := e.root.Get("content_index").Count(), e.root.Get("delta")
	switch {
	case item.isCall:
		item.streamedArguments.WriteString(delta.Str())
		item.compareArguments(e.root.First("arguments", "input"))
	case kind == "response.output_text.delta":
		if _, started := item.partOffsets[part]; !started {
			item.partOffsets[part] = r.text().content.Len()
		}
		r.text().appendString(e, delta)
	case kind == "response.output_text.done":
		r.readFullText(e, item, part, e.root)
	case kind == "response.content_part.done":
		r.readFullText(e, item, part, e.root.Get("part"))
	case strings.HasPrefix(kind, "response.reasoning"):
		r.filter.reasoning.WriteString(delta.Str())
	}
	return nil
}

// compareArguments marks the item as ambiguous if arguments differs from the streamed arguments.
func (item *responseItem) compareArguments(arguments rawjson.Value) {
	if item.streamedArguments.Len() == 0 {
		item.streamedArguments.WriteString(arguments.Str())
	}
	item.ambiguous = item.ambiguous || arguments.Kind() == rawjson.String && arguments.Str() != item.streamedArguments.String()
}

// readFullText reads the complete text of a content part from parent. Text that repeats earlier
// deltas is tracked for truncation but not appended again.
func (r *responsesRewriter) readFullText(e *event, item *responseItem, part int64, parent rawjson.Value) {
	if kind := parent.Get("type").Str(); !strings.Contains(kind, "output_text") {
		return
	}
	text, buffer := parent.Get("text"), r.text()
	if start, started := item.partOffsets[part]; started && strings.HasPrefix(buffer.content.String()[start:], text.Str()) {
		buffer.trackFragment(e, text, start)
		return
	}
	item.partOffsets[part] = buffer.content.Len()
	buffer.appendString(e, text)
}

func (r *responsesRewriter) handleItemDone(e *event) {
	item, value := r.findItem(e), e.root.Get("item")
	isFinishedCall := item != nil && item.isCall && item.doneEvent != nil
	if isFinishedCall && isSameCall(item.value, value) {
		e.dropped, r.changed = true, true
		return
	}
	if item == nil || item.doneEvent != nil || item.isCall != isClientCall(value) {
		item = r.startItem(e)
	} else {
		item.ambiguous = item.ambiguous || !isCallPrefix(item.value, value)
		r.updateItem(item, e)
	}
	r.finalizeItem(item, e)
}

// finalizeItem reads item at its done event e, and replaces the events of a refused or ambiguous
// call.
func (r *responsesRewriter) finalizeItem(item *responseItem, e *event) {
	item.doneEvent = e
	r.readItem(e, item)
	if !item.isCall {
		return
	}
	r.openCallCount--
	item.compareArguments(item.value.First("arguments", "input"))
	if item.notice != "" || item.ambiguous {
		r.changed = true
		replaceEvents(item.events, newItemEvents(item.index, parseJSON(item.encode())))
	}
}

// readItem reads the text and reasoning of a finished item, and decides it if it is a call.
func (r *responsesRewriter) readItem(e *event, item *responseItem) {
	for part, content := range item.value.Get("content").Items() {
		r.readFullText(e, item, int64(part), content)
	}
	m := messages.Decode(item.value)
	if r.filter.reasoning.Len() == 0 {
		r.filter.reasoning.WriteString(m.Reasoning)
	}
	call, ok := extractSingleCall(m)
	if !ok {
		return
	}
	call.itemType = item.value.Get("type").Str()
	call.Malformed = call.Malformed || item.value.Get("status").Str() == "incomplete"
	item.notice = r.filter.decideCall(call)
	if item.notice != "" {
		item.replacement = encodeMessageItem("msg_"+strings.ToLower(rand.Text()), r.text().separateNotice(item.notice))
	}
}

func isSameCall(a, b rawjson.Value) bool {
	x, _ := parseItemCall(a)
	y, _ := parseItemCall(b)
	return x.ID == y.ID && x.Name == y.Name && x.Arguments.Raw() == y.Arguments.Raw()
}

// isCallPrefix reports whether the item added is consistent with the item done: it has the same
// identity, and its arguments are empty or equal.
func isCallPrefix(added, done rawjson.Value) bool {
	for _, key := range []string{"type", "name", "namespace", "call_id"} {
		if added.Get(key).Str() != done.Get(key).Str() {
			return false
		}
	}
	call, _ := parseItemCall(added)
	return call.Arguments.Len() == 0 || isSameCall(added, done)
}

func (r *responsesRewriter) rewriteBody(e *event) error {
	output := e.root.Get("output")
	if output.Kind() != rawjson.Array {
		return newUnreadableError("output is not an array")
	}
	r.filter.readMetadata(e.root)
	for _, v := range output.Items() {
		item := &responseItem{value: v, partOffsets: map[int64]int{}}
		r.items = append(r.items, item)
		r.readItem(e, item)
		if item.notice != "" {
			e.replace(v, item.replacement)
		}
	}
	r.text().decideCalls()
	if r.text().notice != "" {
		e.remove(e.root.Get("output_text"))
	}
	return nil
}
