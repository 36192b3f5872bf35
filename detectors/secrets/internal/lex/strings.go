package lex

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// ByteAt returns text[i], or 0 if i is out of range.
func ByteAt(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// IsOneOf reports whether c is one of the bytes of members.
func IsOneOf(c byte, members string) bool { return strings.IndexByte(members, c) >= 0 }

// IsOneOfAt reports whether text[i] exists and is one of the bytes of members.
func IsOneOfAt(text string, i int, members string) bool { return IsOneOf(ByteAt(text, i), members) }

// Truncate returns the first maxLen bytes of text, or all of it if it is shorter.
func Truncate(text string, maxLen int) string { return text[:min(maxLen, len(text))] }

// Before returns up to maxLen bytes of text that end at end.
func Before(text string, end, maxLen int) string { return text[max(end-maxLen, 0):end] }

// After returns up to maxLen bytes of text that begin at start.
func After(text string, start, maxLen int) string { return text[start:min(start+maxLen, len(text))] }

// HasSuffixFold is strings.HasSuffix ignoring ASCII case.
func HasSuffixFold(text, suffix string) bool {
	return match.HasPrefixFold(Before(text, len(text), len(suffix)), suffix)
}

// HasAnyPrefix reports whether text starts with one of prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// HasAnySuffix reports whether text ends with one of suffixes.
func HasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// ContainsAny reports whether text contains one of substrings.
func ContainsAny(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(text, substring) })
}

// SkipAny returns the offset after any sequence of prefixes, in any order and number, that begins at start.
func SkipAny(text string, start int, prefixes ...string) int {
	for n := 0; n < len(prefixes); n++ {
		if ByteAt(text, start) == prefixes[n][0] && strings.HasPrefix(text[start:], prefixes[n]) {
			start, n = start+len(prefixes[n]), -1
		}
	}
	return start
}
