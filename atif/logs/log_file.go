package logs

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A logFile is a Source that is being read, or an array of records inside one.
type logFile struct {
	source       Source
	stream       *atif.Stream
	reader       *rawjson.Reader  // nil for an array of records
	row          rawjson.Value    // the dataset row that contains the array
	container    rawjson.Value    // the object in row whose member the array is
	lookahead    []rawjson.Record // read but not yet consumed
	lastComplete rawjson.Record   // the last consumed record that more input cannot change
	outcome      *Outcome
	err          error // the read error that ended reading

	truncationErr error // set if the last line is incomplete
}

var (
	errMissingRecordStart = errors.New("corrupt log: the start of a record is missing")
	errNULBytes           = errors.New("corrupt log: NUL bytes replace one or more records")
)

func newLogFile(src Source, stream *atif.Stream) *logFile {
	src.Text = NewUTF8Reader(src.Text)
	return &logFile{source: src, stream: stream, reader: rawjson.NewReader(src.Text, src.Size, src.Limits), outcome: &Outcome{}}
}

// readAs emits the traces of f in format, which sets newReader or readFile.
func (f *logFile) readAs(format *logFormat) error {
	if format.newReader != nil {
		f.readSessions(format)
		return nil
	}
	return format.readFile(f)
}

// readRecords consumes and yields the intact records. For each corrupt one, it records the error in
// f.outcome and calls onLost with the line. An incomplete last line is only a warning.
func (f *logFile) readRecords(onLost func(line int)) iter.Seq[rawjson.Value] {
	reportLost := func(line int, cause *rawjson.Error) {
		if len(f.outcome.CorruptRecords) < maxDiagnostics {
			f.outcome.CorruptRecords = append(f.outcome.CorruptRecords, cause)
		}
		onLost(line)
	}
	// After a crash, a file system leaves NUL bytes in the blocks that it had not written.
	checkForNULs := func(padding string, endLine int) {
		if i := strings.IndexByte(padding, 0); i >= 0 {
			line := endLine - strings.Count(padding[i:], "\n")
			reportLost(line, &rawjson.Error{Line: line, Column: 1, Err: errNULBytes})
		}
	}
	return func(yield func(rawjson.Value) bool) {
		for rec, ok := f.nextRecord(); ok; rec, ok = f.nextRecord() {
			if rec.Err != nil && errors.Is(rec.Err, rawjson.ErrTruncated) && !strings.Contains(rec.Text, "\n") {
				f.truncationErr = rec.Err
				f.warnf("line %d is unfinished; the log may still be growing", rec.Line)
				return
			}
			checkForNULs(rec.Space, rec.Line)
			f.lastComplete = rec
			switch {
			case rec.Err == nil:
				if !yield(rec.Value) {
					return
				}
			case !errors.Is(rec.Err, rawjson.ErrNotJSON):
				reportLost(rec.Line, rec.Err)
			case isRecordTail(rec.Text):
				reportLost(rec.Line, &rawjson.Error{Line: rec.Line, Column: 1, Err: errMissingRecordStart})
			}
		}
		if f.reader != nil {
			checkForNULs(f.reader.Tail(), f.reader.Line())
		}
	}
}

// isRecordTail reports whether non-JSON text looks like the end of a record, as opposed to a log
// message printed between records.
func isRecordTail(text string) bool {
	return strings.HasSuffix(strings.TrimRight(text, " \t\r"), "}") && strings.Contains(text, `":`)
}

// nextRecord consumes the next record, from f.lookahead first. It returns false at the end.
func (f *logFile) nextRecord() (rawjson.Record, bool) {
	if len(f.lookahead) > 0 {
		rec := f.lookahead[0]
		f.lookahead[0], f.lookahead = rawjson.Record{}, f.lookahead[1:]
		return rec, true
	}
	return f.readRecord()
}

// readRecord reads a record from the source, bypassing f.lookahead. It returns false at the end or
// after an error, which it stores in f.err.
func (f *logFile) readRecord() (rawjson.Record, bool) {
	if f.reader == nil || f.err != nil {
		return rawjson.Record{}, false
	}
	rec, err := f.reader.Next()
	if err != nil && !errors.Is(err, io.EOF) {
		f.err = err
	}
	return rec, err == nil
}

// peekRecords yields the values of the next 40 records, or of all in f.lookahead if there are more,
// without consuming them.
func (f *logFile) peekRecords() iter.Seq[rawjson.Value] {
	const maxPeekCount = 40
	return func(yield func(rawjson.Value) bool) {
		for i := range max(maxPeekCount, len(f.lookahead)) {
			if i == len(f.lookahead) {
				rec, ok := f.readRecord()
				if !ok {
					return
				}
				f.lookahead = append(f.lookahead, rec)
			}
			if !yield(f.lookahead[i].Value) {
				return
			}
		}
	}
}

// emitGap reports that the current trace lost the record at line.
func (f *logFile) emitGap(line int) { f.stream.Gap(atif.Unreadable, line) }

// warnf adds a warning to f.outcome, up to maxDiagnostics.
func (f *logFile) warnf(format string, args ...any) {
	if len(f.outcome.Warnings) < maxDiagnostics {
		f.outcome.Warnings = append(f.outcome.Warnings, fmt.Sprintf(format, args...))
	}
}
