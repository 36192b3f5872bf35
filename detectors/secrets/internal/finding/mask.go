package finding

import (
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// FormatMask returns a mask such as [GITHUB_TOKEN_3f9a2c1d].
func FormatMask(kind string, hash uint32) string { return fmt.Sprintf("[%s_%08x]", kind, hash) }

// MeasureMask returns the length of the mask at the start of text, or 0 if there is none.
func MeasureMask(text string) int {
	const hashLen = 8
	if lex.ByteAt(text, 0) != '[' {
		return 0
	}
	end := lex.Word.RunEnd(text, 1)
	kindEnd := end - hashLen - 1
	if kindEnd <= 1 || lex.ByteAt(text, end) != ']' || text[kindEnd] != '_' {
		return 0
	}
	kind, hash := text[1:kindEnd], text[kindEnd+1:end]
	if !(lex.Digit | lex.LowerHex).MatchesAll(hash) || !(lex.Upper | lex.Digit | lex.Underscore).MatchesAll(kind) {
		return 0
	}
	return end + 1
}

// ContainsMask reports whether text contains a mask.
func ContainsMask(text string) bool {
	for {
		i := strings.IndexByte(text, '[')
		if i < 0 || MeasureMask(text[i:]) > 0 {
			return i >= 0
		}
		text = text[i+1:]
	}
}

// IsInsideMask reports whether offset i of text lies inside a mask, after its opening bracket.
func IsInsideMask(text string, i int) bool {
	start := lex.Word.RunStart(text, i, lex.MaxNameLen) - 1
	return start >= 0 && text[start] == '[' && start+MeasureMask(text[start:]) > i
}
