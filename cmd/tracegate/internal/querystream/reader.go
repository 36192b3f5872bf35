// Package querystream reads the input of the check command: one gate query on each line, as JSON.
package querystream

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/replay/gate"
)

// A LineError reports an invalid line. The lines after it can still be read.
type LineError struct {
	Line int // one-based
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// A Reader reads queries from a stream.
type Reader struct {
	input        *bufio.Reader
	maxLineBytes int
	lineNumber   int
}

// NewReader returns a Reader of input. It flushes responses before each read that could block, so
// that a client that waits for each response does not deadlock.
func NewReader(input io.Reader, responses *bufio.Writer, maxLineBytes int) *Reader {
	return &Reader{input: bufio.NewReaderSize(logs.NewUTF8Reader(flushingReader{input, responses}), 64<<10), maxLineBytes: maxLineBytes}
}

// Read returns the query on the next non-blank line. The error is a *LineError for an invalid
// line, and io.EOF at the end of the input.
func (r *Reader) Read() (*gate.Query, error) {
	for {
		line, err := r.readLine()
		if err != nil {
			return nil, err
		}
		if len(line) > r.maxLineBytes {
			return nil, &LineError{r.lineNumber, errors.New("longer than --max-size")}
		}
		if strings.TrimSpace(line) == "" {
			continue
		}
		query, err := parseQuery(line)
		if err != nil {
			return nil, &LineError{r.lineNumber, err}
		}
		return query, nil
	}
}

func parseQuery(line string) (*gate.Query, error) {
	if rawjson.IsTooDense(line) {
		return nil, rawjson.ErrTooDense
	}
	value, err := rawjson.Parse(line)
	if syntaxErr, ok := errors.AsType[*rawjson.Error](err); ok {
		return nil, syntaxErr.Unwrap() // without its position, which is always line 1
	}
	return gate.ParseQuery(value)
}

// readLine returns the next line. Of a line longer than maxLineBytes it returns a prefix that is
// also longer, and discards the rest.
func (r *Reader) readLine() (string, error) {
	r.lineNumber++
	var line strings.Builder
	for {
		fragment, isPrefix, err := r.input.ReadLine()
		if line.Len() <= r.maxLineBytes {
			line.Grow(len(fragment)) // doubles the capacity, whereas Write would copy a long line many times
			line.Write(fragment)
		}
		if line.Len() > 0 && errors.Is(err, io.EOF) {
			return line.String(), nil
		}
		if !isPrefix || err != nil {
			return line.String(), err
		}
	}
}

// A flushingReader flushes responses before each read of input.
type flushingReader struct {
	input     io.Reader
	responses *bufio.Writer
}

func (r flushingReader) Read(buffer []byte) (int, error) {
	if err := r.responses.Flush(); err != nil {
		return 0, err
	}
	return r.input.Read(buffer)
}
