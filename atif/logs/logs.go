// Package logs detects the format of a trace file from its content and reads it into events.
//
// Each format is in a file named format_NAME.go. The other files are the shared framework. To add
// a format:
//
//  1. Declare a logFormat in a new format_NAME.go. For a session log, implement recordReader;
//     format_pi.go is a short example.
//  2. Add it to the list in registry.go.
//  3. Add testdata/NAME.txtar with a small log and an empty last section, and run the tests with
//     -update to fill in the expected events.
package logs

import (
	"bufio"
	"errors"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Source is a file that may contain traces.
type Source struct {
	Text   io.Reader // UTF-8, or UTF-16 with a byte order mark
	Size   int64     // of Text in bytes, as a hint; 0 if unknown
	Limits rawjson.Limits

	// FS contains the file, under Name, and the files that it refers to. If it is nil,
	// references become gaps.
	FS   fs.FS
	Name string
	// Dir is the directory on disk that FS represents, or "". Some harnesses write a subagent's log
	// to a sibling directory, which is reachable only through Dir.
	Dir string
}

// An Outcome describes a file that was read.
type Outcome struct {
	Format         string
	CorruptRecords []*rawjson.Error // the errors of the first 100 corrupt records
	Warnings       []string         // the first 100 warnings
	// LinkedFiles lists the files that were read as part of this one, relative to Source.FS. The path of
	// a subagent's log can start with "../".
	LinkedFiles []string
	// Subagent is set if the file is a subagent's log, which may also be linked from its parent's.
	Subagent bool
}

// maxDiagnostics limits the corrupt records and the warnings that an Outcome lists.
const maxDiagnostics = 100

// Errors for files that contain no trace.
var (
	ErrNotTrace = errors.New("not a trajectory")
	ErrEmpty    = errors.New("the file is empty")
)

// A MalformedError reports malformed JSON in a file whose format could not be detected.
type MalformedError struct {
	Cause *rawjson.Error
	Head  string // up to 4 KiB of the malformed text, from which a caller can guess the file type
}

func (e *MalformedError) Error() string { return e.Cause.Error() }
func (e *MalformedError) Unwrap() error { return e.Cause }

// Read emits the traces in src to stream. A corrupt record of a session log becomes a gap and is
// not an error. Read returns [ErrEmpty], [ErrNotTrace] or a [MalformedError] if it detects no format.
// After an error, a trace may have a TraceStart but no TraceEnd.
func Read(src Source, stream *atif.Stream) (Outcome, error) {
	if src.hasPrefix(sqliteMagic) {
		return readDatabase(src, stream)
	}
	f := newLogFile(src, stream)
	format, inRows, err := f.detectFormat()
	if err != nil {
		return Outcome{}, err
	}
	f.outcome.Format = format.name
	if inRows {
		err = f.readRows()
	} else {
		err = f.readAs(format)
	}
	return *f.outcome, errors.Join(f.err, err)
}

// DetectFormat returns the name of the format of src, detected from its first records. It returns the
// same errors as [Read] if there is none.
func DetectFormat(src Source) (string, error) {
	if src.hasPrefix(sqliteMagic) {
		return detectDatabaseFormat(src)
	}
	format, _, err := newLogFile(src, nil).detectFormat()
	if err != nil {
		return "", err
	}
	return format.name, nil
}

// hasPrefix reports whether src.Text starts with prefix, without consuming it.
func (src *Source) hasPrefix(prefix string) bool {
	text := bufio.NewReaderSize(src.Text, len(sqliteMagic))
	src.Text = text
	head, _ := text.Peek(len(prefix)) // a read error comes back with the next read
	return string(head) == prefix
}

// NewUTF8Reader returns a reader that converts r to UTF-8 if it starts with a byte order mark, which is
// removed. Other input is passed through unchanged.
func NewUTF8Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
