package recordlimit

import (
	"bytes"
	"strings"
)

// A recordSizer measures JSON records without parsing them. A line break inside a record always has
// a comma, a colon or a bracket on one side, and a line break between two records has none.
type recordSizer struct {
	offset     int64 // the number of bytes scanned
	start, end int64 // the offsets of the current record, as far as it has been scanned
	maxSize    int64 // of any record, or run of whitespace, which the JSON reader also buffers
	lastByte   byte  // the byte before end
	sawNewline bool  // since end
}

// scanChunk advances over the next chunk of the input.
func (s *recordSizer) scanChunk(chunk []byte) {
	const whitespace = " \t\r\n\x00" // NUL is the other byte of an ASCII character in UTF-16
	s.offset += int64(len(chunk))
	for len(chunk) > 0 {
		rest := bytes.TrimLeft(chunk, whitespace)
		restOffset := s.offset - int64(len(rest))
		s.sawNewline = s.sawNewline || bytes.IndexByte(chunk[:len(chunk)-len(rest)], '\n') >= 0
		s.maxSize = max(s.maxSize, restOffset-s.end)
		if len(rest) == 0 {
			return
		}
		continuesRecord := strings.IndexByte(",:[{", s.lastByte) >= 0 || strings.IndexByte(",:]}", rest[0]) >= 0
		if s.end == 0 || s.sawNewline && !continuesRecord {
			s.start = restOffset
		}
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		line = bytes.TrimRight(line, whitespace)
		s.end, s.lastByte, s.sawNewline = restOffset+int64(len(line)), line[len(line)-1], false
		s.maxSize = max(s.maxSize, s.end-s.start)
		chunk = rest[len(line):]
	}
}
