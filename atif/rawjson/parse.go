// Package rawjson parses JSON and JSON Lines tolerantly, and records the offset
// and line of every value so that a file can be cited or edited in place.
//
// It has its own scanner because traces contain what strict decoders reject
// (NaN, control characters and bad escapes in strings), and because most
// strings in a trace are only skipped. BenchmarkParse compares it with
// jsontext, and FuzzParse checks that the two agree on valid input.
package rawjson

import (
	"fmt"
	"strings"
)

// Parse parses text, which must contain exactly one value. An error has the type *[Error].
func Parse(text string) (Value, error) {
	v, rest, err := ParsePrefix(text)
	if err != nil {
		return Value{}, err
	}
	p := parser{src: text, pos: len(text) - len(rest), line: v.Line() + strings.Count(v.Raw(), "\n")}
	p.skipSpace()
	if p.pos < len(text) {
		return Value{}, p.newError(errTrailingText)
	}
	return v, nil
}

// ParseAt is [Parse] for text that has no line numbers of its own, such as the contents of a JSON
// string. Every value in the result reports line.
func ParseAt(text string, line int) (Value, error) {
	v, err := Parse(text)
	if err != nil {
		return v, err
	}
	v.doc.line = line
	for i := range v.doc.nodes {
		v.doc.nodes[i].line = 0
	}
	return v, nil
}

// ParsePrefix parses the value at the start of text and returns the text after it as rest.
func ParsePrefix(text string) (v Value, rest string, err error) {
	p := parser{src: text, line: 1, maxDepth: DefaultMaxDepth}
	if int64(len(text)) > MaxBytes {
		return Value{}, text, &Error{Line: 1, Column: 1, Err: newTooLargeError(MaxBytes)}
	}
	v, err = p.parseDocument(0)
	if err != nil {
		return Value{}, text, p.newError(err)
	}
	return v, text[p.pos:], nil
}

// A node is one value or object key. A container's descendants directly follow it in
// document.nodes.
type node struct {
	start, end uint32 // byte offsets in document.src
	next       uint32 // the index after this node's children
	line       uint32 // relative to the document's first line
	kind       Kind
	hasEscape  bool   // a string has an escape, or one of an object's keys does
	keyFilter  uint16 // the keyFilterBit of each of an object's keys
}

// A document is one parsed top-level value.
type document struct {
	src    string
	nodes  []node
	line   int
	offset int64 // of src in the stream

	redactedLine int // the line of the last unquotedRedaction
}

type parser struct {
	src          string
	pos          int
	line         int
	firstLine    int
	maxDepth     int
	nodes        []node
	redactedLine int

	// Cached indexes in src. One search serves every string before the match.
	nextNewline, nextBackslash int
}

// newError returns err with the parser's current line and column.
func (p *parser) newError(err error) *Error {
	pos := min(p.pos, len(p.src))
	return &Error{Line: p.line, Column: pos - strings.LastIndexByte(p.src[:pos], '\n'), Err: err}
}

func (p *parser) seek(pos, line int) {
	p.pos, p.line, p.nextNewline, p.nextBackslash = pos, line, 0, 0
}

// parseDocument parses one value. offset is that of p.src in the stream. Documents use disjoint
// ranges of a shared slab of nodes, so earlier ones stay valid.
func (p *parser) parseDocument(offset int64) (Value, error) {
	p.nodes = p.nodes[len(p.nodes):]
	p.firstLine, p.redactedLine = p.line, 0
	if err := p.parseValue(0); err != nil {
		p.nodes = p.nodes[:0]
		return Value{}, err
	}
	return Value{doc: &document{src: p.src, nodes: p.nodes, line: p.firstLine, offset: offset, redactedLine: p.redactedLine}}, nil
}

func (p *parser) skipSpace() {
	src, i := p.src, p.pos
	for ; i < len(src) && src[i] <= ' '; i++ {
		if c := src[i]; c == '\n' {
			p.line++
		} else if c != ' ' && c != '\t' && c != '\r' {
			break
		}
	}
	p.pos = i
}

// peek skips white space and returns the next byte without consuming it.
func (p *parser) peek() (byte, error) {
	if p.pos < len(p.src) && p.src[p.pos] > ' ' {
		return p.src[p.pos], nil
	}
	p.skipSpace()
	if p.pos == len(p.src) {
		return 0, ErrTruncated
	}
	return p.src[p.pos], nil
}

// pushNode appends a node for the text from p.pos to end, and advances to end.
func (p *parser) pushNode(kind Kind, end int, escaped bool) {
	i := len(p.nodes)
	if i == cap(p.nodes) {
		p.growNodes()
	}
	p.nodes = p.nodes[:i+1]
	n := &p.nodes[i]
	n.start, n.end, n.next, n.line = uint32(p.pos), uint32(end), uint32(i+1), uint32(p.line-p.firstLine)
	n.kind, n.hasEscape, n.keyFilter = kind, escaped, 0
	p.pos = end
}

// growNodes copies the current document's nodes to a new slab, sized for the remaining text at the
// node density seen so far.
func (p *parser) growNodes() {
	const defaultBytesPerNode, minSlabNodes, maxGrowthFactor = 24, 512, 16
	nodeCount, bytesPerNode := len(p.nodes), defaultBytesPerNode
	if nodeCount >= minSlabNodes/2 {
		bytesPerNode = max((p.pos-int(p.nodes[0].start))/nodeCount*3/4, 1)
	}
	extraNodes := min((len(p.src)-p.pos)/bytesPerNode+8, max(maxGrowthFactor*nodeCount, minSlabNodes))
	p.nodes = append(make([]node, 0, nodeCount+max(extraNodes, nodeCount/2)), p.nodes...)
}

// unquotedRedaction is what a redactor that edits serialized JSON leaves in place of a number. It
// is parsed as null.
const unquotedRedaction = "[REDACTED]"

func (p *parser) parseValue(depth int) error {
	c, err := p.peek()
	switch {
	case err != nil:
		return err
	case c == '"':
		return p.parseString()
	case c == '{':
		return p.parseContainer(Object, '}', depth)
	case c == '[' && depth > 0 && strings.HasPrefix(p.src[p.pos:], unquotedRedaction):
		p.pushNode(Null, p.pos+len(unquotedRedaction), false)
		p.redactedLine = p.line
		return nil
	case c == '[':
		return p.parseContainer(Array, ']', depth)
	}
	return p.parseScalar()
}

func (p *parser) parseContainer(kind Kind, closer byte, depth int) error {
	if depth == p.maxDepth {
		return fmt.Errorf("%w of %d", ErrTooDeep, p.maxDepth)
	}
	containerIndex := len(p.nodes)
	p.pushNode(kind, p.pos+1, false)
	for first := true; ; first = false {
		c, err := p.peek()
		if err != nil {
			return err
		}
		if c == closer {
			p.pos++
			p.nodes[containerIndex].end, p.nodes[containerIndex].next = uint32(p.pos), uint32(len(p.nodes))
			return nil
		}
		if !first {
			if c != ',' {
				return errExpectedComma
			}
			p.pos++
		}
		if kind == Object {
			if err := p.parseKey(); err != nil {
				return err
			}
			object, key := &p.nodes[containerIndex], &p.nodes[len(p.nodes)-1]
			object.hasEscape = object.hasEscape || key.hasEscape
			object.keyFilter |= keyFilterBit(p.src[key.start+1 : key.end-1])
		}
		if err := p.parseValue(depth + 1); err != nil {
			return err
		}
	}
}

func (p *parser) parseKey() error {
	c, err := p.peek()
	if err != nil {
		return err
	}
	if c != '"' {
		return errExpectedKey
	}
	if err := p.parseString(); err != nil {
		return err
	}
	c, err = p.peek()
	if err != nil {
		return err
	}
	if c != ':' {
		return errExpectedColon
	}
	p.pos++
	return nil
}

func (p *parser) parseString() error {
	if p.nextNewline <= p.pos {
		p.nextNewline = indexFrom(p.src, p.pos, '\n')
	}
	if p.nextBackslash <= p.pos {
		p.nextBackslash = indexFrom(p.src, p.pos, '\\')
	}
	line := p.src[:p.nextNewline]
	end := indexQuote(line, p.pos+1)
	for end < len(line) && end > p.nextBackslash && isEscaped(line, end) {
		end = indexFrom(line, end+1, '"')
	}
	if end < len(line) {
		p.pushNode(String, end+1, p.nextBackslash < end)
		return nil
	}
	p.pos = end
	if end == len(p.src) {
		return ErrTruncated
	}
	return errUnterminatedString
}

// indexQuote is indexFrom for a double quote. It is faster for short strings, which are the
// majority.
func indexQuote(s string, from int) int {
	for limit := min(from+2*wordSize, len(s)); from+wordSize <= limit; from += wordSize {
		if found := findInWord(loadWord(s, from), '"'); found != 0 {
			return from + findFirstNonZeroByte(found)
		}
	}
	return indexFrom(s, from, '"')
}

// indexFrom returns the index of the first c at or after from, or len(s).
func indexFrom(s string, from int, c byte) int {
	if i := strings.IndexByte(s[from:], c); i >= 0 {
		return from + i
	}
	return len(s)
}

// isEscaped reports whether an odd number of backslashes precedes s[i].
func isEscaped(s string, i int) bool {
	j := i
	for j > 0 && s[j-1] == '\\' {
		j--
	}
	return (i-j)%2 == 1
}

// literals lists the keyword values. Python writes the last three for non-finite floats.
var literals = []struct {
	text string
	kind Kind
}{{"null", Null}, {"true", Bool}, {"false", Bool}, {"NaN", Number}, {"Infinity", Number}, {"-Infinity", Number}}

func (p *parser) parseScalar() error {
	rest := p.src[p.pos:]
	n, complete := scanNumber(rest)
	if complete {
		p.pushNode(Number, p.pos+n, false)
		return nil
	}
	for _, literal := range literals {
		if strings.HasPrefix(rest, literal.text) {
			p.pushNode(literal.kind, p.pos+len(literal.text), false)
			return nil
		}
		if strings.HasPrefix(literal.text, rest) {
			n = len(rest)
		}
	}
	if n == len(rest) {
		p.pos = len(p.src)
		return ErrTruncated
	}
	return errExpectedValue
}

// scanNumber returns the length of the longest prefix of s that can start a number, and whether
// that prefix is a complete number.
func scanNumber(s string) (n int, complete bool) {
	accept := func(a, b byte) bool {
		if n < len(s) && (s[n] == a || s[n] == b) {
			n++
			return true
		}
		return false
	}
	digits := func() bool {
		start := n
		for n < len(s) && s[n]-'0' <= 9 {
			n++
		}
		return n > start
	}
	accept('-', '-')
	complete = digits()
	if complete && accept('.', '.') {
		complete = digits()
	}
	if complete && accept('e', 'E') {
		accept('+', '-')
		complete = digits()
	}
	return n, complete
}
