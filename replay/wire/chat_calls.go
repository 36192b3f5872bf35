package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A callAssembler assembles the calls of one choice from their deltas.
type callAssembler struct {
	calls   []*chatCall
	byIndex map[int64]*chatCall
	byID    map[string]*chatCall
	// ambiguous is set if clients would assemble the deltas in different ways.
	ambiguous bool
}

// A chatCall accumulates the deltas of one Chat Completions tool call.
type chatCall struct {
	firstDelta   rawjson.Value
	id, name     string
	arguments    strings.Builder
	isCustom     bool     // its input is free text, not JSON
	isLegacy     bool     // it arrived in the deprecated function_call field
	extraMembers []string // alternating keys and JSON values, such as Gemini's signature
	notice       string
}

// addDelta adds one entry of tool_calls. complete means that the entry is a whole call from a
// non-streamed response.
func (c *callAssembler) addDelta(delta rawjson.Value, complete bool) {
	if c.byIndex == nil {
		c.byIndex, c.byID = map[int64]*chatCall{}, map[string]*chatCall{}
	}
	index, hasIndex := delta.Get("index").Int()
	id, body := delta.Get("id").Str(), delta.First("function", "custom")
	call := c.findContinuedCall(index, hasIndex, id, body.Get("name").Str())
	if call == nil || complete {
		c.ambiguous = c.ambiguous || index != int64(len(c.calls)) || c.byID[id] != nil
		call = &chatCall{firstDelta: delta}
		c.calls = append(c.calls, call)
	}
	c.ambiguous = c.ambiguous || !hasIndex || call != c.calls[len(c.calls)-1]
	c.byIndex[index] = call
	if id != "" {
		call.id, c.byID[id] = id, call
	}
	call.isCustom = call.isCustom || !delta.Get("function").Exists() && delta.Get("custom").Exists()
	for key, value := range delta.Members() {
		if name := key.Str(); value.Exists() && !slices.Contains([]string{"index", "id", "type", "function", "custom"}, name) {
			call.setExtraMember(name, encodeWith(value))
		}
	}
	c.appendFunction(call, body)
}

func (c *chatCall) setExtraMember(key, raw string) {
	for i := 0; i < len(c.extraMembers); i += 2 {
		if c.extraMembers[i] == key {
			c.extraMembers[i+1] = raw
			return
		}
	}
	c.extraMembers = append(c.extraMembers, key, raw)
}

// findContinuedCall returns the call that a delta extends, or nil if the delta starts a new call. A
// new id with a name starts a new call regardless of the index.
func (c *callAssembler) findContinuedCall(index int64, hasIndex bool, id, name string) *chatCall {
	call := c.byIndex[index]
	if !hasIndex && id != "" {
		return c.byID[id]
	}
	switch {
	case call == nil || id != "" && id == call.id:
		return call
	case id != "" && c.byID[id] != nil:
		c.ambiguous = true
		return c.byID[id]
	case id != "" && call.id != "" && name != "":
		return nil
	case name != "" && call.name != "" && !call.isIncomplete():
		return nil
	}
	c.ambiguous = c.ambiguous || id != ""
	return call
}

// addLegacyDelta adds a delta of the deprecated function_call field.
func (c *callAssembler) addLegacyDelta(function rawjson.Value) {
	if last := len(c.calls) - 1; last < 0 || !c.calls[last].isLegacy {
		c.ambiguous = c.ambiguous || last >= 0
		c.calls = append(c.calls, &chatCall{firstDelta: function, isLegacy: true})
	}
	c.appendFunction(c.calls[len(c.calls)-1], function)
}

// appendFunction appends the name and the arguments in body to call.
func (c *callAssembler) appendFunction(call *chatCall, body rawjson.Value) {
	// Some clients append a second name to the first, and others replace the first.
	name := body.Get("name").Str()
	c.ambiguous = c.ambiguous || name != "" && call.name != ""
	if name != call.name {
		call.name += name
	}
	if arguments := body.First("arguments", "input"); arguments.Kind() == rawjson.String {
		call.arguments.WriteString(arguments.Str())
	} else if arguments.Exists() {
		call.arguments.WriteString(arguments.Raw())
		c.ambiguous = true
	}
}

func (c *callAssembler) releasedCalls() []*chatCall {
	return slices.DeleteFunc(slices.Clone(c.calls), func(call *chatCall) bool { return call.notice != "" })
}

// signatureKey is the member that carries Gemini's thought signature, which that API requires on
// the first call of a step.
const signatureKey = "extra_content"

// moveSignature copies the thought signature of a refused first call to the first released call,
// and returns that call. It returns nil if there is nothing to move.
func (c *callAssembler) moveSignature() (recipient *chatCall, signature string) {
	released := c.releasedCalls()
	if len(released) == 0 || slices.Contains(released[0].extraMembers, signatureKey) {
		return nil, ""
	}
	keyIndex := slices.Index(c.calls[0].extraMembers, signatureKey)
	if keyIndex < 0 {
		return nil, ""
	}
	recipient, signature = released[0], c.calls[0].extraMembers[keyIndex+1]
	recipient.setExtraMember(signatureKey, signature)
	return recipient, signature
}

// isIncomplete reports whether more deltas could follow: the arguments are free text, or are not
// yet a complete JSON object.
func (c *chatCall) isIncomplete() bool {
	arguments := strings.TrimSpace(c.arguments.String())
	return c.isCustom || !strings.HasSuffix(arguments, "}") || !isStrictJSON(arguments)
}

func (c *chatCall) toCall() Call {
	if c.isCustom {
		return Call{Call: messages.Call{Call: atif.Call{ID: c.id, Name: c.name, Arguments: parseJSON(rawjson.Quote(c.arguments.String()))}}}
	}
	return newFunctionCall(c.id, c.name, c.arguments.String())
}

// newFunctionCall returns a call with the JSON text arguments. The call is Malformed unless
// arguments is a JSON object or is blank.
func newFunctionCall(id, name, arguments string) Call {
	if rawjson.IsTooDense(arguments) {
		return Call{Call: messages.Call{Call: atif.Call{ID: id, Name: name}, Malformed: true}}
	}
	if v := parseJSON(arguments); v.Kind() == rawjson.Object {
		return Call{Call: messages.NewCall(id, name, v, 0)}
	}
	call := Call{Call: messages.NewCall(id, name, parseJSON(rawjson.Quote(arguments)), 0)}
	call.Malformed = strings.TrimSpace(arguments) != ""
	return call
}

func (c *chatCall) encodeFunction() string {
	return encodeObject("name", rawjson.Quote(c.name), "arguments", rawjson.Quote(cmp.Or(c.arguments.String(), "{}")))
}

// encode returns the call as an entry of tool_calls. An empty index is omitted.
func (c *chatCall) encode(index string) string {
	kind, body := "function", c.encodeFunction()
	if c.isCustom {
		kind, body = "custom", encodeObject("name", rawjson.Quote(c.name), "input", rawjson.Quote(c.arguments.String()))
	}
	return encodeObject(append([]string{"index", index, "id", quoteOrOmit(c.id), "type", rawjson.Quote(kind), kind, body}, c.extraMembers...)...)
}
