package logs

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Position records how far a growing log has been read. The zero value is the start of the log.
// It marshals to JSON of bounded size that contains IDs and hashes, but no trace text.
type Position struct {
	Format      string         `json:"format"`
	Offset      int64          `json:"offset"`
	Line        int            `json:"line"`
	Checksum    uint32         `json:"check"` // see computeChecksum
	Cursor      atif.Cursor    `json:"cursor"`
	ReaderState jsontext.Value `json:"reader,omitzero"` // the marshalled recordReader
}

// Errors that Resume returns.
var (
	ErrRewritten    = errors.New("the log was rewritten after the position was saved")
	ErrNotResumable = errors.New("the file is not an append-only session log")
)

// Resume emits the records that were appended to a session log after from, and returns the position
// for the next call. src.Text must be an io.ReaderAt over UTF-8, and src.Size its length.
//
// The first call emits the TraceStart. The last session in the log gets no TraceEnd. An incomplete
// last line is left for the next call. A subagent's log is read once, when its parent first
// references it. After [ErrRewritten] no event was emitted: restart from the zero Position with a
// new consumer.
func Resume(src Source, from Position, stream *atif.Stream) (Position, Outcome, error) {
	text, ok := src.Text.(io.ReaderAt)
	if !ok {
		return from, Outcome{}, ErrNotResumable
	}
	if checksum, err := computeChecksum(text, from.Offset); from.Offset > 0 && (err != nil || checksum != from.Checksum) {
		return from, Outcome{}, ErrRewritten
	}
	unreadBytes := src.Size - from.Offset
	f := &logFile{source: src, stream: stream, outcome: &Outcome{}}
	f.reader = rawjson.NewReader(io.NewSectionReader(text, from.Offset, unreadBytes), max(unreadBytes, 1), src.Limits)
	f.lastComplete = rawjson.Record{Offset: from.Offset, Line: max(from.Line, 1)}
	f.reader.StartAt(f.lastComplete.Offset, f.lastComplete.Line)

	s, err := f.restoreSession(from)
	if err != nil {
		return from, Outcome{}, err
	}
	s = s.readToEOF()
	s.Seen.trimRecent()
	f.outcome.Format, f.outcome.Subagent = s.format.name, s.Subagent
	to := Position{
		Format: s.format.name, Cursor: stream.Cursor.Clone(),
		Offset: f.lastComplete.Offset + int64(len(f.lastComplete.Text)), Line: f.lastComplete.Line + strings.Count(f.lastComplete.Text, "\n"),
	}
	var stateErr error
	to.ReaderState, stateErr = json.Marshal(s.reader)
	to.Checksum, err = computeChecksum(text, to.Offset)
	return to, *f.outcome, errors.Join(f.err, stateErr, err)
}

// restoreSession returns the session that from saved. For the zero Position it detects the format
// and starts a new session.
func (f *logFile) restoreSession(from Position) (*session, error) {
	if from.Offset == 0 {
		format, inRows, err := f.detectFormat()
		if err != nil {
			return nil, err
		}
		if inRows || format.newReader == nil {
			return nil, ErrNotResumable
		}
		return f.startSession(format, newSubagentResolver(f), rawjson.Value{}), nil
	}
	i := slices.IndexFunc(registry, func(format *logFormat) bool { return format.name == from.Format && format.newReader != nil })
	if i < 0 {
		return nil, ErrRewritten
	}
	s := f.newSession(registry[i], newSubagentResolver(f))
	if err := json.Unmarshal(from.ReaderState, s.reader); err != nil || s.Seen == nil {
		return nil, fmt.Errorf("%w: the reader state in the position is invalid", ErrRewritten)
	}
	f.stream.Cursor = from.Cursor.Clone()
	return s, nil
}

// computeChecksum hashes the first KiB of text and the KiB before offset, to detect a rewritten
// log.
func computeChecksum(text io.ReaderAt, offset int64) (uint32, error) {
	const windowLen = 1024
	n := min(max(offset, 0), windowLen)
	buf := make([]byte, 2*n)
	_, err := io.ReadFull(io.MultiReader(io.NewSectionReader(text, 0, n), io.NewSectionReader(text, offset-n, n)), buf)
	return uint32(xxhash.Sum64(buf)), err
}
