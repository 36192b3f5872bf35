package index

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// IsCommonlyEscaped reports whether some common JSON encoder writes c as an escape.
func IsCommonlyEscaped(c byte) bool { return c < ' ' || c > '~' || lex.IsOneOf(c, "\"\\/<>&'+=`") }

// buildAnchors returns substrings that locate v in JSON that escapes parts of it. It returns none if no
// part of v is commonly escaped. ok is false if v has no usable anchor.
func (v *variant) buildAnchors() (anchors []variant, ok bool) {
	anchor := variant{ignoreCase: v.ignoreCase, isAnchor: true, randomStart: -1}
	anchor.text = findLongestField(v.text, func(r rune) bool { return r > '~' || IsCommonlyEscaped(byte(r)) })
	if anchor.text == v.text {
		return nil, true
	}
	if start := strings.Index(v.text, anchor.text); len(anchor.text) >= match.MinKeywordLen {
		anchor.byteBefore, anchor.byteAfter = lex.ByteAt(v.text, start-1), lex.ByteAt(v.text, start+len(anchor.text))
		return []variant{anchor}, true
	}
	// An encoder writes the letters of another script either all verbatim or all as escapes.
	anchor.text = findLongestField(v.text, func(r rune) bool { return !unicode.IsLetter(r) || r <= unicode.MaxASCII })
	if len(anchor.text) < match.MinKeywordLen {
		return nil, false
	}
	escaped := anchor
	escaped.text, escaped.ignoreCase = fmt.Sprintf("u%04x", utf16.Encode([]rune(anchor.text))[0]), true
	return []variant{anchor, escaped}, true
}

func findLongestField(text string, isSeparator func(rune) bool) (longestField string) {
	for field := range strings.FieldsFuncSeq(text, isSeparator) {
		if len(field) > len(longestField) {
			longestField = field
		}
	}
	return longestField
}

// fitsRawContext reports whether the undecoded bytes around a match of the short variant v allow it to be
// a learned value. Most matches are parts of other words, and rejecting them avoids decoding their strings.
func (v *variant) fitsRawContext(rawJSON string, span match.Span) bool {
	before, after := lex.ByteAt(rawJSON, span.Start-1), lex.ByteAt(rawJSON, span.End)
	if !v.isAnchor {
		// Only the end is conclusive: a word may start after the letter that ends a color code.
		return !v.wholeWord || !lex.Base62.Has(rawJSON[span.End-1]) || !lex.Base62.Has(after)
	}
	isCompatible := func(actual, expected byte) bool {
		return expected == 0 || actual == expected || lex.NonASCII.Has(actual)
	}
	followsEscape := strings.Contains(lex.Before(rawJSON, span.Start, len(`\u0000`)), `\`)
	fitsBefore := followsEscape || isCompatible(before, v.byteBefore)
	return fitsBefore && (after == '\\' || isCompatible(after, v.byteAfter))
}
