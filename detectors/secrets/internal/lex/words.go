package lex

import (
	"iter"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// StartsWord is match.StartsWord that also accepts offset i directly after an ANSI escape sequence,
// %3D or \u003d, all of which end in a letter or digit.
func StartsWord(text string, i int) bool {
	if match.StartsWord(text, i) {
		return true
	}
	followsPercentEscape := ByteAt(text, i-3) == '%' && Hex.MatchesAll(text[i-2:i])
	followsUnicodeEscape := i >= 6 && text[i-6:i-2] == `\u00`
	if followsPercentEscape || followsUnicodeEscape {
		return true
	}
	if !IsOneOf(text[i-1], "mKGHJ") {
		return false
	}
	for i -= 2; Digit.HasAt(text, i) || ByteAt(text, i) == ';'; {
		i--
	}
	return ByteAt(text, i) == '['
}

// StartsWordPart is StartsWord that also accepts offset i directly after an underscore.
func StartsWordPart(text string, i int) bool { return StartsWord(text, i) || text[i-1] == '_' }

// IsWholeWord reports whether span neither starts nor ends inside an alphanumeric word.
func IsWholeWord(text string, span match.Span) bool {
	startsWord := !Base62.Has(text[span.Start]) || StartsWordPart(text, span.Start)
	return startsWord && (!Base62.Has(text[span.End-1]) || !Base62.HasAt(text, span.End))
}

// WordStart is RunStart that excludes the tail of a preceding escape, such as the n of \n.
func (set CharSet) WordStart(text string, end, maxLen int) int {
	return SkipEscapeTail(text, set.RunStart(text, end, maxLen), end)
}

// SkipEscapeTail returns the first offset in text[start:end] that does not belong to a backslash
// escape or an ANSI color code that began before start.
func SkipEscapeTail(text string, start, end int) int {
	if start == end {
		return start
	}
	switch ByteAt(text, start-1) {
	case '\\':
		if IsOneOf(text[start], "nrt") {
			return start + 1
		}
		if text[start] == 'u' && start+5 <= end && Hex.MatchesAll(text[start+1:start+5]) {
			return start + 5
		}
	case '[', ';':
		if codeEnd := Digit.RunEnd(text, start); codeEnd > start && codeEnd < end && text[codeEnd] == 'm' {
			return codeEnd + 1
		}
	}
	return start
}

// SplitName yields the words of an identifier in lower case. It splits at punctuation, digits and
// camelCase boundaries.
func SplitName(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(name); i++ {
			end := Upper.RunEnd(name, i)
			if end-i > 1 && Lower.HasAt(name, end) {
				end-- // the K of APIKey starts the next word
			} else {
				end = Lower.RunEnd(name, end)
			}
			if end > i && !yield(strings.ToLower(name[i:end])) {
				return
			}
			i = max(i, end-1)
		}
	}
}

// HasNamePart reports whether some word of name, as SplitName yields it, is in words.
func HasNamePart(name string, words match.Set) bool {
	for word := range SplitName(name) {
		if words[word] {
			return true
		}
	}
	return false
}

// FindPrecedingName returns the name before the value that starts at valueStart, and the up to eight
// bytes of punctuation and space between the two. The name may be empty.
func FindPrecedingName(text string, valueStart int) (name, separator string) {
	nameEnd := (Blank | Quote | Equals | Symbol).RunStart(text, valueStart, 8)
	return text[URLSafe.RunStart(text, nameEnd, MaxNameLen):nameEnd], text[nameEnd:valueStart]
}
