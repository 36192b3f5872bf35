package index

import (
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// gramStride is the distance between the grams that a search reads. Any lex.MinFragmentLen bytes contain
// a whole gram that starts at a multiple of it, so a search reads one gram in five.
const gramStride = lex.MinFragmentLen - gramLen + 1

// A longIndex finds long variants, and fragments of the random ones.
type longIndex struct {
	variants []variant
	table    gramTable
}

func newLongIndex(variants []variant) longIndex {
	// Thousands of tokens may share a substring. Each is still found by its other grams.
	const maxOccurrences = 8
	gramCount := 0
	for i := range variants {
		if !variants[i].isShort() {
			gramCount += len(variants[i].text) - gramLen + 1
		}
	}
	table := newGramTable(gramCount)
	for i, v := range variants {
		if v.isShort() {
			continue
		}
		last := len(v.text) - gramLen
		for offset := max(min(v.randomStart, last-gramStride+1), 0); offset <= last; offset++ {
			if gram := loadGram(v.text, offset); offset > last-gramStride || table.countOccurrences(gram, maxOccurrences) < maxOccurrences {
				table.addGram(gram, i, offset)
			}
		}
	}
	return longIndex{variants, table}
}

// searchWindow calls report for each match that has a gram in window. A match may extend beyond window.
func (x *longIndex) searchWindow(text string, window match.Span, report func(*variant, match.Span)) {
	if x.table.isEmpty() {
		return
	}
	var matched match.Span
	for i := x.findCandidate(text[:window.End], window.Start); i < window.End; i = x.findCandidate(text[:window.End], i+gramStride) {
		if i+gramLen <= matched.End {
			continue
		}
		var longestVariant *variant
		for variantIndex, offset := range x.table.findOccurrences(loadGram(text, i)) {
			v := &x.variants[variantIndex]
			if span, ok := v.extendMatch(text, i, offset); ok && (longestVariant == nil || span.End-span.Start >= matched.End-matched.Start) {
				longestVariant, matched = v, span
			}
		}
		if longestVariant != nil {
			report(longestVariant, matched)
		}
	}
}

// findCandidate returns the first offset i+n*gramStride whose gram may be in the table, or len(text).
func (x *longIndex) findCandidate(text string, i int) int {
	for {
		i = skipAbsentGrams(x.table.filter, text, i)
		for range 4 {
			if i+gramLen > len(text) {
				return len(text)
			}
			if x.table.mayContain(loadGram(text, i)) {
				return i
			}
			i += gramStride
		}
	}
}

// skipAbsentGrams advances i by four grams at a time while filter rejects all four.
func skipAbsentGrams(filter gramFilter, text string, i int) int {
	const blockLen = 3*gramStride + gramLen
	for ; len(filter) > 0 && i+blockLen <= len(text); i += 4 * gramStride {
		block := text[i : i+blockLen]
		if (filter.probeGram(loadGram(block, 0))|filter.probeGram(loadGram(block, gramStride))|
			filter.probeGram(loadGram(block, 2*gramStride))|filter.probeGram(loadGram(block, 3*gramStride)))&1 != 0 {
			break
		}
	}
	return i
}

// extendMatch aligns text[i] with v.text[offset] and returns the span over which they agree. ok reports
// whether that span is the whole variant or a fragment that leaks it.
func (v *variant) extendMatch(text string, i, offset int) (span match.Span, ok bool) {
	matchesAt := func(delta int) bool {
		actual, expected := text[i+delta], v.text[offset+delta]
		if actual == expected {
			return true
		}
		return v.ignoreCase && actual|0x20 == expected && lex.Letter.Has(actual)
	}
	from, to := 0, 0
	for i+from > 0 && offset+from > 0 && matchesAt(from-1) {
		from--
	}
	for i+to < len(text) && offset+to < len(v.text) && matchesAt(to) {
		to++
	}
	span = match.Span{Start: i + from, End: i + to}
	if to-from == len(v.text) {
		return span, true
	}
	if v.randomStart < 0 || to < gramLen {
		return span, false
	}
	// A fragment must not include a quote, or the backslash of an escape, that matches by chance.
	for span.End > span.Start && !lex.Base64Any.Has(text[span.End-1]) {
		span.End--
	}
	for span.Start < span.End && (!lex.Base64Any.Has(text[span.Start]) || lex.ByteAt(text, span.Start-1) == '\\') {
		span.Start++
	}
	randomPart := text[min(max(span.Start, i-offset+v.randomStart), span.End):span.End]
	return span, len(randomPart) >= max(lex.MinFragmentLen, v.minFragmentLen) && isDistinctive(randomPart)
}

// isDistinctive reports whether fragment is unlikely to occur in unrelated text.
func isDistinctive(fragment string) bool {
	isUnreadable := heuristic.RareBigramPercent(fragment) >= 20 || lex.Digit.MatchesAll(fragment)
	return isUnreadable && !heuristic.IsRepetitive(fragment) && !heuristic.IsSequential(fragment)
}
