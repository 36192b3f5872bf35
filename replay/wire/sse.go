package wire

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

const doneMarker = "[DONE]"

// An event is one server-sent event, or the body of a non-streamed response.
type event struct {
	jsonDocument
	raw        string // the bytes received
	name, data string
	// hasIgnoredFields is set if the event has a comment, an id or a retry field.
	hasIgnoredFields bool

	needsReencoding bool     // raw must not be sent
	dropped         bool     // the event is not sent
	following       []*event // sent after this event, even if it is dropped
	startsEnd       bool     // it is one of the events that end the response
}

func newEvent(name, data string) *event {
	return &event{root: parseJSON(data), name: name, data: data, needsReencoding: true}
}

// newTypedEvent returns an event named kind whose data is an object with "type": kind and the
// members in pairs.
func newTypedEvent(kind string, pairs ...string) *event {
	return newEvent(kind, encodeObject(append([]string{"type", rawjson.Quote(kind)}, pairs...)...))
}

// normalizeType returns the event's type. Some clients read it from the data and others from the
// name, so a name that differs is overwritten.
func (e *event) normalizeType() string {
	kind := e.root.Get("type").Str()
	if kind == "" {
		return e.name
	}
	if e.name != "" && e.name != kind {
		e.setName(kind)
	}
	return kind
}

func (e *event) setName(name string) {
	if e.name != name && !strings.ContainsAny(name, "\r\n") {
		e.name, e.needsReencoding = name, true
	}
}

// String returns the event as it is sent: the received bytes, unless it was edited or needs
// re-encoding.
func (e *event) String() string {
	if !e.needsReencoding && !e.isEdited() {
		return e.raw
	}
	data := e.data
	if e.root.Exists() {
		data = e.render(e.root)
	}
	switch {
	case data == "":
		return ""
	case e.name == "":
		return "data: " + data + "\n\n"
	}
	return "event: " + e.name + "\ndata: " + data + "\n\n"
}

func encodeEvents(events []*event) string {
	var out strings.Builder
	for _, e := range events {
		out.WriteString(e.String())
	}
	return out.String()
}

// An eventReader splits a stream into server-sent events.
type eventReader struct {
	source        *bufio.Reader
	lineRemainder string // the text after a bare CR
	started       bool
}

// readEvent returns the next event, or io.EOF at the end of the stream. With ErrUnreadable it also
// returns the event, so that its raw text can be forwarded.
func (r *eventReader) readEvent() (*event, error) {
	e := new(event)
	var raw strings.Builder
	var data []string
	for {
		line, err := r.readLine()
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("%w: %w", ErrTruncated, err)
		}
		if line == "" && raw.Len() == 0 {
			return nil, io.EOF
		}
		raw.WriteString(line)
		if !r.started {
			line, e.needsReencoding = strings.CutPrefix(line, "\uFEFF")
			r.started = true
		}
		// Not every client treats a bare CR as a line ending.
		e.needsReencoding = e.needsReencoding || strings.HasSuffix(line, "\r")
		field := strings.TrimRight(line, "\r\n")
		if field == "" {
			e.raw, e.data = raw.String(), strings.TrimSpace(strings.Join(data, "\n"))
			e.needsReencoding = e.needsReencoding || len(data) > 1
			return e, e.parseData(line == "")
		}
		switch key, value, _ := strings.Cut(field, ":"); key {
		case "data":
			data = append(data, value)
		case "event":
			e.name = strings.TrimSpace(value)
		case "", "id", "retry":
			e.hasIgnoredFields = true
		default:
			e.raw = raw.String()
			return e, r.newInvalidLineError(line)
		}
	}
}

// readLine returns the next line with its terminator, which is LF, CRLF or a bare CR.
func (r *eventReader) readLine() (line string, err error) {
	line = r.lineRemainder
	if line == "" {
		line, err = r.source.ReadString('\n')
	}
	r.lineRemainder = ""
	if cr := strings.IndexByte(line, '\r'); cr >= 0 && line[cr:] != "\r\n" {
		line, r.lineRemainder = line[:cr+1], line[cr+1:]
	}
	return line, err
}

// newInvalidLineError returns the error for a line that is not an event field. Gemini reports an
// error in the middle of a stream as bare JSON, which gives ErrUpstream.
func (r *eventReader) newInvalidLineError(line string) error {
	if strings.HasPrefix(line, "{") {
		rest, _ := r.source.Peek(r.source.Size())
		if message := parseJSON(line + string(rest)).Get("error").Get("message").Str(); message != "" {
			return fmt.Errorf("%w: %s", ErrUpstream, message)
		}
	}
	return newUnreadableError("a line is not a field of a server-sent event")
}

// parseData parses e.data, which must be a strict JSON object. unterminated means that the stream
// ended before the event's blank line.
func (e *event) parseData(unterminated bool) error {
	if e.data == "" || e.data == doneMarker {
		return nil
	}
	if rawjson.IsTooDense(e.data) {
		return newUnreadableError(rawjson.ErrTooDense.Error())
	}
	e.needsReencoding = e.needsReencoding || unterminated
	e.root = parseJSON(e.data)
	switch {
	case e.root.Kind() == rawjson.Object && isStrictJSON(e.data):
		return nil
	case unterminated:
		return ErrTruncated
	}
	return newUnreadableError("an event is not a strict JSON object")
}

// replaceEvents drops the buffered events, and sends replacements at the position of the first.
func replaceEvents(buffered, replacements []*event) {
	for _, e := range buffered {
		e.dropped = true
	}
	buffered[0].following = replacements
}
