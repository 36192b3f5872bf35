package logs

import (
	"errors"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// detectFormat returns the first format that matches a record, skipping metadata records and
// non-JSON text. It gives up once it has read both 500 records and 1 MiB. The records that it read
// stay in f.lookahead. inRows reports that each record contains whole traces.
func (f *logFile) detectFormat() (format *logFormat, inRows bool, err error) {
	const minRecordCount, minByteCount = 500, 1 << 20
	const maxHeadLen = 4096
	var malformed *MalformedError
	var recordCount, byteCount, nonJSONBytes, malformedLine int
	empty := true
	for recordCount < minRecordCount || byteCount < minByteCount {
		rec, ok := f.readRecord()
		if !ok {
			break
		}
		empty = false
		// A resumed Claude Code session can start with thousands of snapshots.
		if isClaudeMetadataRecord(rec.Value) {
			continue
		}
		recordCount, byteCount = recordCount+1, byteCount+len(rec.Text)
		isNonJSON := rec.Err != nil && errors.Is(rec.Err, rawjson.ErrNotJSON)
		if !isNonJSON || isRecordTail(rec.Text) {
			f.lookahead = append(f.lookahead, rec)
		}
		switch found := locateTrace(rec.Value); {
		case found.format == &messagesFormat && nonJSONBytes > byteCount-nonJSONBytes:
			// Prose and source code can quote a message. A message dump is mostly JSON.
		case rec.Err == nil && rec.Line == malformedLine:
			// This may be an inner object of a truncated document.
		case found.format != nil:
			return found.format, found.hasWholeTraces(), nil
		case rec.Err == nil:
		case isNonJSON && recordCount == 1 && isJSON(rec.Text):
			// A scalar such as 0.5 is not a trace, but is not malformed either.
		case malformed == nil || errors.Is(malformed, rawjson.ErrNotJSON) && !isNonJSON:
			malformed = &MalformedError{Cause: rec.Err, Head: rec.Text[:min(len(rec.Text), maxHeadLen)]}
		}
		if isNonJSON {
			nonJSONBytes += len(rec.Text)
		} else if rec.Err != nil {
			malformedLine = rec.Line
		}
	}
	switch {
	case f.err != nil:
		return nil, false, f.err
	case empty:
		return nil, false, ErrEmpty
	case malformed != nil:
		return nil, false, malformed
	}
	return nil, false, ErrNotTrace
}

func isJSON(text string) bool {
	_, err := rawjson.Parse(text)
	return err == nil
}
