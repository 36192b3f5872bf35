package code

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// maxSmallFileLen is the length up to which a file is always parsed, and as a whole.
const maxSmallFileLen = 8 << 10

// hasCandidate reports whether text, which a change adds to a large file, is worth parsing: it has a
// rare keyword, compares something with data, or maps a tuple to a number.
func hasCandidate(text string) bool {
	return match.ContainsAny(text, loadTables().rareKeywords...) || isFollowedBy(text, "==", startsWithData) || isFollowedBy(text, "):", startsWithDigit)
}

// isFollowedBy reports whether predicate is true for the text after some occurrence of operator and its spaces.
func isFollowedBy(text, operator string, predicate func(string) bool) bool {
	for {
		var found bool
		if _, text, found = strings.Cut(text, operator); !found {
			return false
		}
		if text = strings.TrimLeft(text, "= "); text != "" && predicate(text) {
			return true
		}
	}
}

func startsWithDigit(text string) bool { return '0' <= text[0] && text[0] <= '9' }

// startsWithData reports whether text starts with a collection, or with a specific number or string.
func startsWithData(text string) bool {
	const maxLiteralLen = 64
	text = text[:min(len(text), maxLiteralLen)]
	switch text[0] {
	case '[', '(':
		return len(text) > 1 && (startsWithDigit(text[1:]) || strings.ContainsAny(text[1:2], `'"[(-`))
	case '"', '\'':
		value, _, _ := strings.Cut(text[1:], text[:1])
		return rateString(value) >= 2
	}
	length := 0
	for length < len(text) && (match.IsWordByte(text[length]) || text[length] == '.') {
		length++
	}
	return startsWithDigit(text) && rateNumber(text[:length]) >= 2
}
