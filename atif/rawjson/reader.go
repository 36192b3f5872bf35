package rawjson

import (
	"errors"
	"io"
	"strings"
	"unsafe"
)

// A Record is one top-level object or array, or a span of text that is neither.
type Record struct {
	Value  Value  // absent if Err is set
	Text   string // the source of the value, or the text that was skipped
	Offset int64  // of Text in the stream
	Line   int    // on which Text starts
	Space  string // the white space, NULs and byte order marks before Text

	// Err is ErrNotJSON for a line such as a warning from stderr, ErrTruncated
	// for an incomplete last record, and another error for a corrupt record.
	Err *Error
}

// A Reader splits a stream into records. The stream may be one JSON document, JSON Lines, or a
// corrupt mix. Concatenating Space and Text of every record, then Tail, reproduces the stream.
type Reader struct {
	input       io.Reader
	limits      Limits
	parser      parser
	offset      int64 // of parser.src in the stream
	unreadBytes int64 // according to the size hint
	atEOF       bool
	tail        string

	// Where the last failed parse stopped. Retrying every line of a malformed
	// document up to there would take quadratic time.
	failureOffset int64
}

// NewReader returns a Reader of the UTF-8 text in input. size is the input's length, or 0 if
// unknown; it is a hint that avoids reads and copies.
func NewReader(input io.Reader, size int64, limits Limits) *Reader {
	limits = limits.withDefaults()
	return &Reader{input: input, limits: limits, unreadBytes: size, parser: parser{line: 1, maxDepth: limits.Depth}}
}

// StartAt sets the offset and line at which the input starts within a longer stream. Call it before
// Next.
func (r *Reader) StartAt(offset int64, line int) { r.offset, r.parser.line = offset, line }

// Line returns the current line number.
func (r *Reader) Line() int { return r.parser.line }

// Tail returns the padding after the last record. It is valid once Next has returned io.EOF.
func (r *Reader) Tail() string { return r.tail }

// Next returns the next record, or io.EOF. Malformed text is returned as a Record with Err set, and
// reading can continue. A read error or an exceeded limit is returned as the error, and ends
// reading.
func (r *Reader) Next() (Record, error) {
	for {
		pos, line := r.parser.pos, r.parser.line
		rec, complete := r.frameRecord()
		if rec.Err != nil && errors.Is(rec.Err, ErrTooDeep) {
			return Record{}, rec.Err
		}
		size := r.parser.pos - pos
		if complete {
			size -= len(rec.Space) // until then, the padding occupies the buffer too
		}
		if int64(size) > r.limits.Bytes {
			return Record{}, &Error{Line: rec.Line, Column: 1, Err: newTooLargeError(r.limits.Bytes)}
		}
		switch {
		case rec.Text != "" && (complete || r.atEOF):
			return rec, nil
		case r.atEOF:
			r.tail += rec.Space
			return Record{}, io.EOF
		}
		r.parser.seek(pos, line)
		if err := r.fillBuffer(); err != nil {
			return Record{}, err
		}
	}
}

// fillBuffer reads more input into a new buffer, because returned values still point into the old
// one.
func (r *Reader) fillBuffer() error {
	const initialSize, minRefillSize, growthFactor = 64 << 10, 1 << 20, 4
	unparsed := r.parser.src[r.parser.pos:]
	size := int64(initialSize)
	if r.offset+int64(len(r.parser.src)) > 0 || r.unreadBytes > 0 {
		size = max(minRefillSize, int64(len(unparsed))*(growthFactor-1))
	}
	if r.unreadBytes > 0 && r.unreadBytes < size*growthFactor {
		size = r.unreadBytes + 1 // one more, to reach EOF in the same read
	}
	buf := make([]byte, min(int64(len(unparsed))+size, r.limits.Bytes+1))
	n := copy(buf, unparsed)
	for n < len(buf) && !r.atEOF {
		read, err := r.input.Read(buf[n:])
		n += read
		r.atEOF = err == io.EOF
		if err != nil && !r.atEOF {
			return err
		}
	}
	r.unreadBytes -= int64(n - len(unparsed))
	r.offset += int64(r.parser.pos)
	r.parser.src = unsafe.String(unsafe.SliceData(buf), n) // avoids copying the input; buf is never written again
	r.parser.seek(0, r.parser.line)
	return nil
}

// frameRecord consumes one record from the buffer. Unless complete is set, more input could change
// the record.
func (r *Reader) frameRecord() (rec Record, complete bool) {
	p := &r.parser
	rec.Space = r.skipPadding()
	start := p.pos
	rec.Offset, rec.Line = r.offset+int64(start), p.line
	if start == len(p.src) {
		return rec, false
	}
	if !isRecordStart(p.src[start:]) {
		rec.Err = &Error{Line: p.line, Column: 1, Err: ErrNotJSON}
		return r.skipText(rec, r.findNonJSONEnd(start))
	}

	src := p.src
	if rec.Offset < r.failureOffset {
		p.src = src[:min(indexFrom(src, start, '\n')+1, len(src))]
	}
	value, err := p.parseDocument(r.offset)
	if len(p.src) < len(src) {
		p.src, p.nextNewline, p.nextBackslash = src, 0, 0
	}
	if err == nil {
		rec.Value, rec.Text = value, src[start:p.pos]
		return rec, true
	}
	rec.Err = p.newError(err)
	if errors.Is(err, ErrTooDeep) {
		return rec, true
	}
	if errors.Is(err, ErrTruncated) && p.pos < len(src) {
		rec.Err.Line, rec.Err.Err = rec.Line, errTruncatedRecord
	}
	if errors.Is(rec.Err, ErrTruncated) && !r.atEOF {
		return rec, false
	}
	failedAt := p.pos
	rec, complete = r.skipText(rec, r.findResumeOffset(start, failedAt))
	if complete || r.atEOF {
		r.failureOffset = max(r.failureOffset, r.offset+int64(failedAt))
	}
	// The parser treated the next line as part of a truncated record. Report the truncation point.
	if text := strings.TrimRight(rec.Text, " \t\r\n"); start+len(text) < failedAt {
		rec.Err.Line, rec.Err.Column = rec.Line+strings.Count(text, "\n"), len(text)-strings.LastIndexByte(text, '\n')
		if p.pos < len(src) {
			rec.Err.Err = errTruncatedRecord
		}
	}
	return rec, complete
}

// skipText consumes the buffer up to end as the Text of rec, and reports whether text follows it.
func (r *Reader) skipText(rec Record, end int) (Record, bool) {
	rec.Text = r.parser.src[rec.Offset-r.offset : end]
	r.parser.seek(end, rec.Line+strings.Count(rec.Text, "\n"))
	return rec, end < len(r.parser.src)
}

// skipPadding consumes and returns white space, NUL bytes and byte order marks.
func (r *Reader) skipPadding() string {
	const byteOrderMark = "\uFEFF"
	p := &r.parser
	start := p.pos
	for {
		p.skipSpace()
		rest := p.src[p.pos:]
		trimmed := strings.TrimPrefix(strings.TrimLeft(rest, "\x00"), byteOrderMark)
		if len(trimmed) == len(rest) {
			return p.src[start:p.pos]
		}
		p.pos += len(rest) - len(trimmed)
	}
}

// isRecordStart reports whether s starts a JSON object or array, as opposed to a log line such as
// "[12:00:01] starting".
func isRecordStart(s string) bool {
	if s[0] != '[' {
		return s[0] == '{'
	}
	rest := strings.TrimLeft(s[1:], " \t\r")
	return rest == "" || strings.IndexByte("{[\"]\n", rest[0]) >= 0
}

// findNonJSONEnd returns the end of the non-JSON line at start, or the start of a record that was
// appended to that line.
func (r *Reader) findNonJSONEnd(start int) int {
	end := indexFrom(r.parser.src, start, '\n')
	if end == len(r.parser.src) && !r.atEOF {
		return end
	}
	if i := findTrailingObject(r.parser.src[start:end]); i > 0 {
		return start + i
	}
	return end
}

// findResumeOffset returns where parsing can resume after the malformed record at start: at a
// complete record appended to the same line, or else at the next line that can start one. It skips
// the inner lines of an indented document.
func (r *Reader) findResumeOffset(start, failedAt int) int {
	src := r.parser.src
	end := indexFrom(src, start, '\n')
	// A last line without a newline may be incomplete, and its final brace that of an inner object.
	if failedAt < end || end < len(src) {
		end = r.findNonJSONEnd(start)
	}
	for end+1 < len(src) && src[end] == '\n' && strings.IndexByte(" \t\r\n}]\"", src[end+1]) >= 0 {
		end = indexFrom(src, end+1, '\n')
	}
	if end+1 == len(src) {
		return len(src)
	}
	return end
}

// findTrailingObject returns the index of the non-empty JSON object that ends line, or -1.
func findTrailingObject(line string) int {
	line = strings.TrimRight(line, " \t\r")
	if !strings.HasSuffix(line, "}") {
		return -1
	}
	depth, quoted := 0, false
	for i := len(line) - 1; i >= 0; i-- {
		switch c := line[i]; {
		case c == '"' && !isEscaped(line, i):
			quoted = !quoted
		case quoted:
		case c == '}':
			depth++
		case c == '{':
			depth--
			if depth > 0 {
				continue
			}
			if v, err := Parse(line[i:]); err != nil || v.Len() == 0 {
				return -1
			}
			return i
		}
	}
	return -1
}
