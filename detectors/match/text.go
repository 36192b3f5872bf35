package match

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

func toLower(c byte) byte {
	if c-'A' <= 'Z'-'A' {
		return c | 0x20
	}
	return c
}

// HasPrefixFold is strings.HasPrefix ignoring ASCII case.
func HasPrefixFold(s, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if s[i] != prefix[i] && toLower(s[i]) != toLower(prefix[i]) {
			return false
		}
	}
	return true
}

// IndexFold is strings.Index ignoring ASCII case, for short texts.
func IndexFold(s, part string) int {
	for i := 0; i+len(part) <= len(s); i++ {
		if (part == "" || s[i]|0x20 == part[0]|0x20) && HasPrefixFold(s[i:], part) {
			return i
		}
	}
	return -1
}

// ContainsAnyFold reports whether s, a short text, contains one of parts, ignoring ASCII case.
func ContainsAnyFold(s string, parts ...string) bool {
	for _, part := range parts {
		if IndexFold(s, part) >= 0 {
			return true
		}
	}
	return false
}

// CountNonASCII counts the bytes of text that are not ASCII.
func CountNonASCII(text string) (n int) {
	for ; len(text) >= 8; text = text[8:] {
		n += bits.OnesCount64(binary.LittleEndian.Uint64([]byte(text[:8])) & 0x8080808080808080)
	}
	for i := range len(text) {
		n += int(text[i] >> 7)
	}
	return n
}

// IsWordByte reports whether c is an ASCII letter, digit or underscore.
func IsWordByte(c byte) bool { return toLower(c)-'a' <= 'z'-'a' || c-'0' <= 9 || c == '_' }

// StartsWord reports whether offset i is at a word boundary on its left. The letter of an escape
// such as backslash-n is not a word, because tool output is often JSON itself.
func StartsWord(text string, i int) bool {
	if i == 0 || !IsWordByte(text[i-1]) {
		return true
	}
	return i > 1 && text[i-2] == '\\' && strings.IndexByte("nrt", text[i-1]) >= 0
}

// EndsWord reports whether offset i is at a word boundary on its right.
func EndsWord(text string, i int) bool { return i == len(text) || !IsWordByte(text[i]) }

// WidenSpan widens a span by up to before and after bytes, and then to the ends
// of any words that it would cut.
func WidenSpan(text string, s Span, before, after int) Span {
	const maxWordLen = 64
	start, end := max(s.Start-before, 0), min(s.End+after, len(text))
	for limit := start - maxWordLen; before > 0 && start > max(limit, 0) && IsWordByte(text[start-1]); {
		start--
	}
	for limit := end + maxWordLen; after > 0 && end < min(limit, len(text)) && IsWordByte(text[end]); {
		end++
	}
	return Span{start, end}
}

// Words yields the runs of letters and digits in text.
func Words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// A Set holds words for exact look-up.
type Set map[string]bool

// NewSet returns the set of the white-space-separated words.
func NewSet(words string) Set {
	set := make(Set, strings.Count(words, " ")+1)
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// ContainsAny reports whether s contains one of parts, in the same case.
func ContainsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }
