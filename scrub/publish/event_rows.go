package publish

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"hash"
	"os"
	"strings"

	"github.com/tracegate/tracegate/atif"
)

// An eventRow is one row of the events table. No column is ever null or nested, because `datasets`
// infers the schema from the first rows and fails on any that differ.
//
// The first column, "file", is added when a shard is written. It starts with the directory that the
// user chose, which a scrub must neither mask nor report.
type eventRow struct {
	Trace   int          `json:"trace"`
	Step    int          `json:"step"`
	Speaker atif.Speaker `json:"speaker"`
	Kind    string       `json:"kind"`
	Tool    string       `json:"tool"`
	Text    string       `json:"text"`
}

// A rowWriter converts the events of one trace to rows.
type rowWriter struct {
	row        eventRow // the next row
	file       *rowFile // nil to write nothing
	workingDir string
	toolNames  map[int]string // by the sequence number of each call that has no result yet
}

func (w *rowWriter) observeEvent(event *atif.Event) {
	w.row.Speaker, w.row.Tool, w.row.Text = event.Speaker, "", event.Text
	switch event.Kind {
	case atif.TraceEnd, atif.TraceStart:
		if w.workingDir == "" {
			w.workingDir = strings.Clone(event.Trace.Dir)
		}
	case atif.StepStart:
		w.row.Step++
	case atif.Message:
		w.writeRow("message")
	case atif.Reasoning:
		w.writeRow("reasoning")
	case atif.ToolCall:
		if w.toolNames == nil {
			w.toolNames = map[int]string{}
		}
		w.row.Tool, w.row.Text, w.toolNames[event.Ref.Seq] = event.Call.Name, event.Call.Arguments.Raw(), strings.Clone(event.Call.Name)
		if text := event.Call.Arguments.Str(); text != "" {
			w.row.Text = text
		}
		w.writeRow("call")
	case atif.ToolResult:
		for _, call := range event.Output.Calls {
			w.row.Tool = w.toolNames[call.Seq]
			delete(w.toolNames, call.Seq)
		}
		w.writeRow("result")
	}
}

func (w *rowWriter) writeRow(kind string) {
	w.row.Kind = kind
	if w.file != nil && w.file.err == nil {
		w.file.err = json.MarshalWrite(&w.file.buffer, &w.row, jsontext.AllowInvalidUTF8(true))
		w.file.endLine()
	}
}

// finishTrace flushes the rows and releases the trace's text, because results are queued until they
// can be emitted in order.
func (w *rowWriter) finishTrace() *rowWriter {
	w.row, w.toolNames = eventRow{}, nil
	if w.file != nil {
		w.file.flushBuffer()
	}
	return w
}

// A rowFile buffers rows and appends them to a file. The file is closed between writes, because
// finishTrace is never called for a trace that ends in an error.
type rowFile struct {
	path     string
	buffer   bytes.Buffer
	size     int64
	checksum hash.Hash
	err      error
}

func (p *Plan) newRowFile() *rowFile {
	return &rowFile{path: p.buildStagingPath(rowsDir, rand.Text()), checksum: sha256.New()}
}

// endLine ends a row, and flushes the buffer if it is full.
func (f *rowFile) endLine() {
	const maxBufferBytes = 256 << 10
	f.buffer.WriteByte('\n')
	if f.buffer.Len() > maxBufferBytes {
		f.flushBuffer()
	}
}

func (f *rowFile) flushBuffer() {
	lines := f.buffer.Bytes()
	f.buffer = bytes.Buffer{}
	if len(lines) == 0 || f.err != nil {
		return
	}
	f.size += int64(len(lines))
	f.checksum.Write(lines)
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		_, err = file.Write(lines)
		err = errors.Join(err, file.Close())
	}
	f.err = err
}
