package checkfunc

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// Truncate returns the first maxBytes bytes of text. It may split a character.
func Truncate(text string, maxBytes int) string { return text[:min(len(text), maxBytes)] }

// JoinArgs returns the arguments of cmd, separated by spaces.
func JoinArgs(cmd *action.Command) string {
	texts := make([]string, len(cmd.Args))
	for i, arg := range cmd.Args {
		texts[i] = arg.Text
	}
	return strings.Join(texts, " ")
}

// IsUnderAny reports whether file is one of dirs or is below one of them.
func IsUnderAny(file string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return action.IsUnder(file, dir) })
}

// ContainsFoldAt reports whether substring occurs in text, ignoring case, at an offset that
// satisfies predicate. It is meant for short texts.
func ContainsFoldAt(text, substring string, predicate func(offset int) bool) bool {
	for offset := 0; offset < len(text); offset++ {
		i := match.IndexFold(text[offset:], substring)
		if i < 0 {
			break
		}
		offset += i
		if predicate(offset) {
			return true
		}
	}
	return false
}

// SplitTokens yields the runs of ASCII word characters, dots and hyphens in text: its identifiers,
// file names and numbers.
func SplitTokens(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool {
		if r > unicode.MaxASCII {
			return true
		}
		return !match.IsWordByte(byte(r)) && r != '.' && r != '-'
	})
}
