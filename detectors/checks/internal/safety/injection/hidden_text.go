package injection

import (
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/match"
)

const (
	tagPrefix               = "\xf3\xa0\x81" // the first bytes of tag characters, which encode ASCII invisibly
	variationSelectorPrefix = "\xf3\xa0\x85"
	rightToLeftOverride     = "\u202e"
)

// hiddenTextKeywords also has the two alternating runs of zero-width characters.
var hiddenTextKeywords = []string{tagPrefix, variationSelectorPrefix, "\u200b\u200c\u200b", "\u200c\u200b\u200c", rightToLeftOverride}

// findHiddenText returns the start of the first invisible text in t, and the ASCII that it encodes
// if any. firstKeyword is the index of hiddenTextKeywords within the check's keywords.
func findHiddenText(t *detectors.Text, firstKeyword int) (span match.Span, decoded string, ok bool) {
	// A flag such as Scotland's has up to seven tags, and a CJK name has one selector.
	const minRunLen, maxGapLen, maxDecodedBytes = 8, 16, 8000
	runLen, runEnd := 0, 0
	for _, hit := range t.Hits {
		switch index := hit.Keyword - firstKeyword; {
		case index < 0, index >= len(hiddenTextKeywords), !strings.HasPrefix(t.Text[hit.Start:], hiddenTextKeywords[index]):
			continue
		case hiddenTextKeywords[index] == rightToLeftOverride:
			return hit.Span, "", true
		case hit.Start > runEnd+maxGapLen:
			runLen, span = 0, match.Span{Start: hit.Start}
		}
		runLen, runEnd = runLen+1, hit.End
		if runLen == minRunLen {
			_, size := utf8.DecodeRuneInString(t.Text[span.Start:])
			span.End = span.Start + size
			return span, strings.Map(decodeTag, t.Text[span.Start:min(span.Start+maxDecodedBytes, len(t.Text))]), true
		}
	}
	return span, "", false
}

// decodeTag returns the ASCII character that a tag character encodes, or -1 for any other rune.
func decodeTag(r rune) rune {
	const tagBase = 0xE0000
	if r >= tagBase+' ' && r <= tagBase+'~' {
		return r - tagBase
	}
	return -1
}
