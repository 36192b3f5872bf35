package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// handleCompletion handles the final event. Its output array repeats the items and is all that some
// clients read, so it is rebuilt if it differs from what was decided.
func (r *responsesRewriter) handleCompletion(e *event, response rawjson.Value) {
	r.filter.readMetadata(response)
	r.filter.ended, e.startsEnd = true, true
	r.filter.buffered = r.filter.buffered[:len(r.filter.buffered)-1]
	output := response.Get("output")
	needsRewrite := r.changed || r.openCallCount > 0
	if needsRewrite || r.text().hasCallPrefix || !r.matchesDecidedCalls(output) {
		r.finishRemainingItems(output)
		r.text().decideCalls()
		needsRewrite = needsRewrite || r.text().notice != "" || !r.matchesDecidedCalls(output)
		r.changed = r.changed || needsRewrite
		if r.changed {
			e.setMember(response, "output", encodeArray(r.encodeOutput()...))
			e.remove(response.Get("output_text"))
		}
	}
	r.filter.buffered = append(r.filter.buffered, e)
}

// findStreamedItem returns the streamed item that v, at position in the final output, repeats. It
// returns nil if there is none.
func (r *responsesRewriter) findStreamedItem(position int, v rawjson.Value) *responseItem {
	for _, id := range listItemIDs(v) {
		if item := r.byID[id]; item != nil && item.isCall == isClientCall(v) {
			return item
		}
	}
	if item := r.byIndex[int64(position)]; item != nil && item.value.Get("type").Str() == v.Get("type").Str() && !isClientCall(v) {
		return item
	}
	return nil
}

// matchesDecidedCalls reports whether every call in output, structured or in text, was already
// streamed.
func (r *responsesRewriter) matchesDecidedCalls(output rawjson.Value) bool {
	for i, v := range output.Items() {
		item := r.findStreamedItem(i, v)
		if isClientCall(v) && (item == nil || !isSameCall(item.value, v)) {
			return false
		}
		text := messages.Decode(v).Content.String()
		if containsCallPrefix(text) && !strings.Contains(r.text().content.String(), text) {
			return false
		}
	}
	return true
}

// finishRemainingItems generates the events for the items that the stream left unfinished or that
// only output contains, and decides their calls.
func (r *responsesRewriter) finishRemainingItems(output rawjson.Value) {
	finish := func(events ...*event) {
		r.changed = true
		r.filter.buffered = append(r.filter.buffered, events...)
	}
	for i, v := range output.Items() {
		item := r.findStreamedItem(i, v)
		if item != nil && item.doneEvent != nil {
			continue
		}
		if item == nil {
			added := newItemEvent("added", len(r.previousOutput)+len(r.items), encodeInProgressItem(v))
			finish(added)
			item = r.startItem(added)
		}
		finish(r.synthesizeDoneEvent(item, encodeWith(v)))
	}
	for _, item := range r.items {
		if item.isCall && item.doneEvent == nil {
			finish(r.synthesizeDoneEvent(item, encodeWith(item.value, "status", `"incomplete"`)))
		}
	}
}

// synthesizeDoneEvent finalizes item with the JSON text value, and returns the done event that the
// stream lacked.
func (r *responsesRewriter) synthesizeDoneEvent(item *responseItem, value string) *event {
	e := newItemEvent("done", item.index, value)
	item.ambiguous = true
	r.updateItem(item, e)
	r.finalizeItem(item, e)
	return e
}

// encode returns the item as the client receives it.
func (item *responseItem) encode() string {
	if item.doneEvent == nil {
		return encodeWith(item.value)
	}
	return cmp.Or(item.replacement, item.doneEvent.render(item.value))
}

func (r *responsesRewriter) encodeOutput() []string {
	output := slices.Clone(r.previousOutput)
	for _, item := range r.items {
		output = append(output, item.encode())
	}
	return output
}

func (r *responsesRewriter) appendFollowUp(request *jsonDocument) {
	var input []string
	// A stored conversation already contains the request and the response.
	if r.filter.Request.ConversationID() == "" {
		input = append(listInputItems(request.root), r.encodeReplayableItems(request.root)...)
	}
	input = append(input, encodeRefusalOutputs(r.filter.reply.Calls)...)
	request.setMember(request.root, "input", encodeArray(input...))
}

// encodeReplayableItems returns the output items in a form that is valid as input to a follow-up of
// request. If the response is not stored, reasoning without encrypted content is dropped, and ids
// that would refer to nothing are removed.
func (r *responsesRewriter) encodeReplayableItems(request rawjson.Value) (items []string) {
	unstored := request.Get("store").Raw() == "false"
	for _, item := range r.items {
		switch kind := item.value.Get("type").Str(); {
		case unstored && kind == "reasoning" && !item.value.Get("encrypted_content").Exists():
		case unstored && (kind == "message" || item.notice != ""):
			items = append(items, encodeWith(item.value, "id", ""))
		default:
			items = append(items, encodeWith(item.value))
		}
	}
	return items
}

// listInputItems returns the input of request as JSON items. A string becomes one user message.
func listInputItems(request rawjson.Value) (items []string) {
	input := request.Get("input")
	if input.Kind() == rawjson.String {
		return []string{encodeUserMessage(input.Str())}
	}
	for _, v := range input.Items() {
		items = append(items, v.Raw())
	}
	return items
}

// encodeRefusalOutputs returns an input item with the notice for each refused call, of the type
// that the API requires for that call.
func encodeRefusalOutputs(calls []Call) (items []string) {
	for _, call := range calls {
		if !call.IsRefused() {
			continue
		}
		kind, notice := rawjson.Quote(call.itemType+"_output"), rawjson.Quote(call.Notice)
		switch call.itemType {
		case "":
			items = append(items, encodeUserMessage(call.Notice))
		case "mcp_approval_request":
			items = append(items,
				encodeObject("type", `"mcp_approval_response"`, "approval_request_id", rawjson.Quote(call.ID), "approve", "false", "reason", notice))
		case "shell_call":
			output := encodeObject("stdout", `""`, "stderr", notice, "outcome", `{"type":"exit","exit_code":1}`)
			items = append(items, encodeObject("type", kind, "call_id", rawjson.Quote(call.ID), "output", encodeArray(output)))
		case "apply_patch_call":
			items = append(items, encodeObject("type", kind, "call_id", rawjson.Quote(call.ID), "status", `"failed"`, "output", notice))
		default:
			items = append(items, encodeObject("type", kind, "call_id", rawjson.Quote(call.ID), "output", notice))
		}
	}
	return items
}
