package hookgate

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/replay/gate"
)

// checkpointIntervalBytes is the minimum progress between two checkpoints. Reading fewer bytes
// again is cheaper than writing a checkpoint.
const checkpointIntervalBytes = 32 << 10

// A transcript is a harness's open log file.
type transcript struct {
	file *os.File
	size int64 // when it was opened; later bytes are ignored
}

func openTranscript(path string) (*transcript, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	return &transcript{file, info.Size()}, err
}

// readRecords sends the events of the complete records between start and endOffset to observe, and
// returns the position after them. A transcript that is one JSON document is read in full, and the
// returned position is zero.
func (t *transcript) readRecords(start logs.Position, endOffset int64, observe func(*atif.Event)) (logs.Position, error) {
	dir, name := filepath.Split(t.file.Name())
	dir = cmp.Or(dir, ".")
	source := logs.Source{Text: io.NewSectionReader(t.file, 0, endOffset), Size: endOffset, FS: os.DirFS(dir), Name: name, Dir: dir}
	end, _, err := logs.Resume(source, start, atif.NewStream(observe))
	if errors.Is(err, logs.ErrNotResumable) {
		_, err = logs.Read(source, atif.NewStream(observe))
	}
	return end, err
}

// advanceSession makes session observe the records from checkpointPosition on, and updates
// checkpoint. Harnesses log a call before they run its hook, and a call must not be part of its own
// history. So session stops before the pending call, and checkpoint before the first open call.
func (t *transcript) advanceSession(session *gate.Session, checkpointPosition logs.Position, pending *pendingCall, checkpoint *checkpoint) error {
	start := t.observePrefix(session, checkpointPosition, pending)
	lookahead := newLookahead(pending)
	end, err := t.readRecords(start, t.size, lookahead.observeEvent)
	if err != nil {
		return err
	}
	firstOpenOffset := t.findLineOffset(start, end, lookahead.findFirstOpenLine())
	if firstOpenOffset-checkpointPosition.Offset >= checkpointIntervalBytes {
		if start, err = t.readRecords(start, firstOpenOffset, session.Observe); err != nil {
			return err
		}
		checkpoint.save(session, start)
	}
	_, err = t.readRecords(start, t.size, lookahead.filterBeforePending(session.Observe))
	return err
}

// observePrefix avoids the second pass over most of a long transcript. A fork of session
// speculatively observes all but the last tailBytes, and replaces session if that prefix contains
// no open call. It returns the position that session has reached.
func (t *transcript) observePrefix(session *gate.Session, start logs.Position, pending *pendingCall) logs.Position {
	const tailBytes = 128 << 10
	if t.size-start.Offset < 4*tailBytes {
		return start
	}
	fork, lookahead := session.Fork(), newLookahead(pending)
	prefixEnd, err := t.readRecords(start, t.size-tailBytes, func(e *atif.Event) {
		lookahead.observeEvent(e)
		fork.Observe(e)
	})
	if err != nil || prefixEnd.Offset == 0 {
		return start // a persistent error recurs in the caller's read
	}
	_, err = t.readRecords(prefixEnd, t.size, lookahead.observeEvent)
	prefixHasOpenCall := len(lookahead.openCalls) > 0 && lookahead.findFirstOpenLine() <= prefixEnd.Line
	if err != nil || prefixHasOpenCall {
		return start
	}
	*session = *fork
	return prefixEnd
}

// findLineOffset returns the offset of the line break before line, searching between start and end.
// It returns end.Offset if line is 0 or after end, and start.Offset if the search fails.
func (t *transcript) findLineOffset(start, end logs.Position, line int) int64 {
	if line == 0 || line > end.Line {
		return end.Offset
	}
	// The line is near the end, so the search runs backwards.
	buffer, remainingBreaks := make([]byte, 64<<10), end.Line-line+1
	for offset := end.Offset; offset > start.Offset; {
		chunk := buffer[:min(int64(len(buffer)), offset-start.Offset)]
		offset -= int64(len(chunk))
		if _, err := t.file.ReadAt(chunk, offset); err != nil {
			break
		}
		for i := bytes.LastIndexByte(chunk, '\n'); i >= 0; i = bytes.LastIndexByte(chunk[:i], '\n') {
			remainingBreaks--
			if remainingBreaks == 0 {
				return offset + int64(i)
			}
		}
	}
	return start.Offset
}
