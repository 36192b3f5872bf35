package decode

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

const escapeByte = 0x1b

// stripTerminalCodes returns a view of text without ANSI color codes, and without the NUL bytes of
// UTF-16 that was read as bytes. ok is false if text has neither.
func stripTerminalCodes(text string) (stripped *view, ok bool) {
	if strings.IndexByte(text, escapeByte) < 0 && strings.IndexByte(text, 0) < 0 {
		return nil, false
	}
	stripped = &view{}
	stripped.text.Grow(len(text))
	copied := 0
	for i := 0; i < len(text); i++ {
		end := i
		if text[i] == escapeByte {
			end = findColorCodeEnd(text, i, i+1)
		} else if text[i] == 0 && isUTF16Padding(text, i) {
			end++
		}
		if end > i {
			stripped.appendVerbatim(text, copied, i)
			copied, i = end, end-1
		}
	}
	stripped.appendVerbatim(text, copied, len(text))
	return stripped, copied > 0
}

// isUTF16Padding reports whether the NUL at offset i follows a visible character and has another NUL two bytes away.
func isUTF16Padding(text string, i int) bool {
	hasNULBefore := i >= 2 && text[i-2] == 0
	hasNULAfter := i+2 < len(text) && text[i+2] == 0
	return lex.Visible.HasAt(text, i-1) && (hasNULBefore || hasNULAfter)
}

// findColorCodeEnd returns the end of the color or erase-line code whose escape character is
// text[start:i]. It returns start for any other sequence.
func findColorCodeEnd(text string, start, i int) int {
	if strings.HasPrefix(text[i:], "(B") {
		return i + 2
	}
	if lex.ByteAt(text, i) != '[' {
		return start
	}
	for i++; lex.Digit.HasAt(text, i) || lex.ByteAt(text, i) == ';' || lex.ByteAt(text, i) == ':'; {
		i++
	}
	if c := lex.ByteAt(text, i); c == 'm' || c == 'K' {
		return i + 1
	}
	return start
}
