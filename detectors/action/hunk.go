package action

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// A hunkReader collects the hunks of a patch for one file at a time.
type hunkReader struct {
	sourceMap sourceMap
	file      *File // nil before the first header

	addedLines       strings.Builder // of the file
	oldText, newText strings.Builder // of the hunk
	span             match.Span      // of the hunk
	hasChange        bool
}

// readLine adds a line of a hunk's body, which starts at offset in the patch. Any other line ends the hunk.
func (r *hunkReader) readLine(line string, offset int) {
	if r.oldText.Len()+r.newText.Len() == 0 {
		r.span.Start = offset
	}
	switch line[0] {
	case '+':
		r.addedLines.WriteString(line[1:])
		r.newText.WriteString(line[1:])
		r.hasChange = true
	case '-':
		r.oldText.WriteString(line[1:])
		r.hasChange = true
	case ' ', '\n':
		r.oldText.WriteString(strings.TrimPrefix(line, " "))
		r.newText.WriteString(strings.TrimPrefix(line, " "))
	case '\\': // "No newline at end of file"
	default:
		r.endHunk()
		return
	}
	r.span.End = offset + len(line)
}

func (r *hunkReader) endHunk() {
	if r.hasChange && r.file != nil && r.file.Partial {
		replacement := Word{Site: r.sourceMap.locateSpan(r.span), Text: r.newText.String()}
		r.file.Edits = append(r.file.Edits, Edit{Old: r.oldText.String(), New: replacement})
	}
	r.oldText.Reset()
	r.newText.Reset()
	r.hasChange = false
}

// startFile completes the current file, whose Content is its added lines, and continues with next, which may be nil.
func (r *hunkReader) startFile(next *File) {
	r.endHunk()
	if r.file != nil && r.file.Op == Write {
		r.file.Content = &Word{Site: r.file.Site, Text: r.addedLines.String()}
	}
	r.addedLines.Reset()
	r.file = next
}
