package program

import (
	"slices"
	"strconv"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

type valueKind uint8

const (
	kindUnknown  valueKind = iota // computed at run time from receiver and items
	kindScalar                    // a number, boolean or null; text is its JSON
	kindString                    // text
	kindConcat                    // the concatenation of items, which are not all strings
	kindList                      // items
	kindObject                    // members; an instance also has a class
	kindClass                     // members; items has the base classes, and receiver the latest instance
	kindFunction                  // closure; receiver is the object that a method is bound to
	kindPartial                   // receiver, with the leading arguments in boundCall
	kindGlobal                    // a name that the program does not define; text is its dotted path
	kindChoice                    // one of items, depending on control flow
	kindRegexp
)

// A value is what the evaluator knows about a run-time value. Variables share a list or an object,
// as they do at run time. A value is exact if it is certain to equal the run-time one: tool calls
// use only exact values, and effects use all that is known.
type value struct {
	kind valueKind
	// isInexact marks a string that only approximates the value, such as "~" for the home directory,
	// and a list or object that may have been modified.
	isInexact       bool
	isDynamic       bool // a string that contains placeholders
	isEscaped       bool // escape has visited its contents since the last modification
	isRequest       bool // an unknown that a request function returned
	isBeingRendered bool // detects a container that contains itself
	isGenerated     bool // a list of what a generator function yields
	isGrowing       bool // a choice whose last item extends the others, after a conditional +=

	serial    int // orders lists, objects and scopes by creation
	text      string
	items     []*value
	members   *bindings
	receiver  *value
	class     *value
	closure   *closure
	boundCall *callSite
	origin    *fileOrigin // of an unknown that is a file or its text
	node      syntax.Node // names an unknown that has no text
}

// omittedPlaceholder replaces what a limit dropped. An effect on it makes the result incomplete.
const omittedPlaceholder = "${tracegate_omitted}"

func newUnknown() *value           { return new(value) }
func newString(text string) *value { return &value{kind: kindString, text: text} }
func newScalar(json string) *value { return &value{kind: kindScalar, text: json} }
func newInteger(n int) *value      { return newScalar(strconv.Itoa(n)) }
func newGlobal(path string) *value { return &value{kind: kindGlobal, text: path} }

func newInexactString(text string) *value {
	return &value{kind: kindString, text: text, isInexact: true}
}

func newDynamicString(text string) *value {
	return &value{kind: kindString, text: text, isInexact: true, isDynamic: true}
}

func (e *evaluator) newList(items ...*value) *value {
	return &value{kind: kindList, items: items, serial: e.nextSerial()}
}

func (e *evaluator) newInexactList(items ...*value) *value {
	list := e.newList(items...)
	list.isInexact = true
	return list
}

func (e *evaluator) newObject() *value {
	return &value{kind: kindObject, members: &bindings{serial: e.nextSerial()}}
}

// getInteger returns the value of an integer that fits in 32 bits.
func (v *value) getInteger() (int, bool) {
	if v.kind != kindScalar {
		return 0, false
	}
	n, err := strconv.ParseInt(v.text, 10, 32)
	return int(n), err == nil
}

func (v *value) isExactString() bool { return v.kind == kindString && !v.isInexact }

func (v *value) isNull() bool { return v.kind == kindScalar && v.text == "null" }

// isText reports whether v is known to be a string or a path.
func (v *value) isText() bool { return v.kind == kindString || v.kind == kindConcat }

// isKey reports whether v.text identifies a member or an index.
func (v *value) isKey() bool { return v.kind == kindScalar || v.kind == kindString && !v.isDynamic }

// isMapping reports whether v is a dictionary or a plain object.
func (v *value) isMapping() bool { return v.kind == kindObject && v.class == nil }

func (v *value) isCallable() bool {
	switch v.kind {
	case kindFunction, kindPartial, kindClass, kindGlobal:
		return true
	case kindChoice:
		return slices.ContainsFunc(v.items, (*value).isCallable)
	}
	return false
}

// isOpaque reports whether v is made only of numbers and unknowns, as in most computation. Such values
// are interchangeable for finding effects, so the evaluator keeps one in place of many.
func (v *value) isOpaque() bool { return v.isOpaqueWithin(3) }

func (v *value) isOpaqueWithin(depth int) bool {
	const maxItems = 8
	switch v.kind {
	case kindScalar:
		return true
	case kindUnknown:
		return v.members == nil && (v.receiver == nil || !v.receiver.isText())
	case kindList, kindConcat, kindChoice:
		if depth == 0 || len(v.items) == 0 || len(v.items) > maxItems { // an empty list is filled later
			return false
		}
		for _, item := range v.items {
			if !item.isOpaqueWithin(depth - 1) {
				return false
			}
		}
		return true
	}
	return false
}

// getAlternatives returns the items of a choice, or else v alone.
func (v *value) getAlternatives() []*value {
	if v.kind == kindChoice {
		return v.items
	}
	return []*value{v}
}

// toInexact returns a value with the content of v that is not exact. It does not modify v.
func (v *value) toInexact() *value {
	switch v.kind {
	case kindUnknown, kindConcat, kindChoice:
		return v
	case kindString:
		return &value{kind: kindString, text: v.text, isInexact: true, isDynamic: v.isDynamic}
	}
	return &value{kind: kindChoice, items: []*value{v}}
}

// inherit returns item, which was read from the container v, and is inexact if v is.
func (v *value) inherit(item *value) *value {
	if v.isInexact {
		return item.toInexact()
	}
	return item
}

// newChoice returns a value that is one of alternatives, and is never exact. It keeps only the last
// opaque value, and drops null unless nothing else remains. Beyond maxAlternatives it keeps the last ones.
func (e *evaluator) newChoice(alternatives ...*value) *value {
	var items []*value
	var null *value
	opaqueIndex, isTruncated := -1, false
	for i := range slices.Backward(alternatives) {
		group := alternatives[i : i+1]
		if group[0].kind == kindChoice {
			group = group[0].items
		}
		for _, item := range slices.Backward(group) {
			e.spend(1 + len(items)/32 + len(item.text)/scannedBytesPerStep)
			switch {
			case item.isNull():
				null = item
			case containsValue(items, item):
			case item.isOpaque() && opaqueIndex >= 0 && (!e.mayCallTools || item.kind != kindList):
				if items[opaqueIndex].kind == kindScalar {
					items[opaqueIndex] = newUnknown()
				}
			case len(items) == maxAlternatives:
				isTruncated = true
				e.escape(item)
			default:
				if item.isOpaque() {
					opaqueIndex = len(items)
				}
				items = append(items, item)
			}
		}
	}
	switch {
	case isTruncated:
		items = append(items, newDynamicString(omittedPlaceholder))
	case len(items) == 0 && null != nil:
		items = append(items, null)
	case len(items) == 0:
		return newUnknown()
	case len(items) == 1 && items[0].kind == kindUnknown:
		return items[0]
	}
	slices.Reverse(items)
	return &value{kind: kindChoice, items: items}
}

// containsValue compares strings, scalars and globals by their text, and other values by identity.
func containsValue(values []*value, v *value) bool {
	if v.kind != kindString && v.kind != kindScalar && v.kind != kindGlobal {
		return slices.Contains(values, v)
	}
	return slices.ContainsFunc(values, func(other *value) bool { return other.kind == v.kind && other.text == v.text })
}

// mapChoice applies transform to each alternative of choice, as code that may not run.
func (e *evaluator) mapChoice(choice *value, transform func(*value) *value) *value {
	results := make([]*value, len(choice.items))
	for i, item := range choice.items {
		e.runOptional(func() { results[i] = transform(item) })
	}
	return e.newChoice(results...)
}

// escape passes values to code that the evaluator cannot follow, which may modify or call them.
func (e *evaluator) escape(values ...*value) {
	if len(values) == 0 || !e.enter() {
		return
	}
	defer e.leave()
	for _, v := range values {
		switch v.kind {
		case kindList, kindObject, kindClass:
			e.escapeContents(v)
		case kindChoice:
			e.spend(len(v.items))
			e.escape(v.items...)
		case kindFunction, kindPartial:
			e.callWithUnknownArguments(v)
		case kindGlobal:
			e.escapeGlobal(v.text)
		case kindUnknown:
			e.escapeHandle(v.origin)
		}
	}
}

func (e *evaluator) escapeContents(container *value) {
	if container.isEscaped {
		return
	}
	container.isEscaped, container.isInexact = true, container.kind != kindClass
	if e.mode != Script { // tool calls earlier in a loop must see that it has become inexact
		e.mutationCount++
	}
	e.spend(len(container.items) + container.members.size())
	e.escape(container.items...)
	for _, member := range container.members.all() {
		e.escape(member)
	}
	if container.class != nil {
		e.escape(container.class)
	}
}
