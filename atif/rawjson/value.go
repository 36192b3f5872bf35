package rawjson

import (
	"iter"
	"math"
	"strconv"
	"strings"
)

// Kind is the JSON type of a Value.
type Kind uint8

// Absent is the kind of the zero Value, which Get returns for a missing key.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// A Value refers to a JSON value in parsed text. Every method accepts every kind, including the
// zero Value, and returns a zero result if the kind does not apply.
//
// Values and the strings that they return share memory with the source text. Clone a string before
// retaining it.
type Value struct {
	doc   *document
	index uint32
}

var absentNode node

func (v Value) node() *node {
	if v.doc == nil {
		return &absentNode
	}
	return &v.doc.nodes[v.index]
}

// Kind returns the value's JSON type.
func (v Value) Kind() Kind { return v.node().kind }

// Exists reports whether the value is neither absent nor null.
func (v Value) Exists() bool { return v.Kind() > Null }

// IsZero is the opposite of Exists, for the omitzero struct tag.
func (v Value) IsZero() bool { return !v.Exists() }

// Raw returns the value's source text.
func (v Value) Raw() string {
	if v.doc == nil {
		return ""
	}
	n := v.node()
	return v.doc.src[n.start:n.end]
}

// Offset returns the byte offset of Raw in the parsed text or stream.
func (v Value) Offset() int64 {
	if v.doc == nil {
		return 0
	}
	return v.doc.offset + int64(v.node().start)
}

// Line returns the line that the value starts on, counted from 1.
func (v Value) Line() int {
	if v.doc == nil {
		return 0
	}
	return v.doc.line + int(v.node().line)
}

// RedactedLine returns a line of the value's document on which an unquoted
// [REDACTED] was read as null, or 0.
func (v Value) RedactedLine() int {
	if v.doc == nil {
		return 0
	}
	return v.doc.redactedLine
}

// Str returns the decoded text of a string, and "" for any other kind.
func (v Value) Str() string {
	n := v.node()
	if n.kind != String {
		return ""
	}
	body := v.doc.src[n.start+1 : n.end-1]
	if n.hasEscape {
		return Unescape(body)
	}
	return body
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.Raw() == "true" }

// Float returns v as a finite number, and whether it is one. It accepts a number in a string.
func (v Value) Float() (float64, bool) {
	text := v.Str()
	if v.Kind() == Number {
		text = v.Raw()
	}
	if text == "" {
		return 0, false
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return 0, false
	}
	return f, true
}

// Int returns v as an integer, and whether it is one of at most 2^53 in magnitude. It accepts "12"
// and 12.0.
func (v Value) Int() (int64, bool) {
	if raw := v.Raw(); v.Kind() == Number && len(raw) < 16 {
		if n, err := strconv.ParseInt(raw, 10, 64); err == nil {
			return n, true
		}
	}
	f, ok := v.Float()
	if !ok || f != math.Trunc(f) || math.Abs(f) > 1<<53 {
		return 0, false
	}
	return int64(f), true
}

// Count returns v if it is a non-negative integer, and 0 otherwise.
func (v Value) Count() int64 {
	n, _ := v.Int()
	return max(n, 0)
}

// ParseEmbedded parses the object or array that the string v contains as JSON text. For any other v it
// returns v.
func ParseEmbedded(v Value) Value {
	if v.Kind() != String {
		return v
	}
	if body := strings.TrimLeft(v.Raw()[1:], " "); strings.IndexByte(`{[\`, body[0]) < 0 {
		return v
	}
	if inner, err := ParseAt(v.Str(), v.Line()); err == nil && inner.Kind() >= Array {
		return inner
	}
	return v
}

// Get returns an object's value for key. If key is repeated, the last value wins, as in the Python
// and JavaScript programs that act on the same text.
func (v Value) Get(key string) Value {
	var found Value
	object := v.node()
	if object.kind != Object {
		return found
	}
	nodes, src := v.doc.nodes, v.doc.src
	if object.hasEscape {
		for k, value := range v.Members() {
			if k.Str() == key {
				found = value
			}
		}
		return found
	}
	if object.keyFilter&keyFilterBit(key) == 0 {
		return found
	}
	for i := v.index + 1; i < object.next; i = nodes[i+1].next {
		if k := &nodes[i]; int(k.end-k.start) == len(key)+2 && src[k.start+1:k.end-1] == key {
			found = Value{v.doc, i + 1}
		}
	}
	return found
}

// keyFilterBit returns the bit for key in node.keyFilter, a filter on key length that ends most
// lookups of an absent key early.
func keyFilterBit(key string) uint16 { return 1 << (len(key) & 15) }

// First returns the value of the first of keys that is neither absent nor null.
func (v Value) First(keys ...string) Value {
	for _, key := range keys {
		if found := v.Get(key); found.Exists() {
			return found
		}
	}
	return Value{}
}

// Items yields an array's elements with their indexes.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.Kind() != Array {
			return
		}
		for n, i := 0, v.index+1; i < v.node().next; n, i = n+1, v.doc.nodes[i].next {
			if !yield(n, Value{v.doc, i}) {
				return
			}
		}
	}
}

// At returns the array element at index, in O(index) time.
func (v Value) At(index int) Value {
	for i, item := range v.Items() {
		if i == index {
			return item
		}
	}
	return Value{}
}

// Members yields an object's keys and values in source order, repeats included.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if v.Kind() != Object {
			return
		}
		for i := v.index + 1; i < v.node().next; i = v.doc.nodes[i+1].next {
			if !yield(Value{v.doc, i}, Value{v.doc, i + 1}) {
				return
			}
		}
	}
}

// Len counts an array's elements or an object's members.
func (v Value) Len() int {
	n := 0
	for range v.Items() {
		n++
	}
	for range v.Members() {
		n++
	}
	return n
}
