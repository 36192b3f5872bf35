package index

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// A shortIndex finds the variants that a longIndex cannot: short ones, and names in any letter case. A
// keyword matcher is fastest for a few, but its filter saturates, so each of the others is indexed by one
// of its grams.
type shortIndex struct {
	variants []variant
	matcher  *match.Matcher // for the first maxMatcherKeywords variants
	tiers    []shortTier
	maxLen   int // of any variant
}

const maxMatcherKeywords = 4096

// A shortTier indexes the variants that are long enough for its gram width and too short for the next wider tier.
type shortTier struct {
	width int
	table gramTable
}

func newShortIndex(variants []variant) (x shortIndex) {
	var keywords []string
	for _, v := range variants {
		if v.isShort() {
			x.variants, keywords = append(x.variants, v), append(keywords, v.text)
			x.maxLen = max(x.maxLen, len(v.text))
		}
	}
	if len(keywords) > 0 {
		x.matcher = match.New(keywords[:min(maxMatcherKeywords, len(keywords))])
	}
	previousWidth := x.maxLen + 1
	for _, width := range [...]int{gramLen, 6, 4, match.MinKeywordLen} {
		tier := shortTier{width, newGramTable(max(len(keywords)-maxMatcherKeywords, 0))}
		for i := maxMatcherKeywords; i < len(keywords); i++ {
			if width <= len(keywords[i]) && len(keywords[i]) < previousWidth {
				tier.addVariant(keywords[i], i)
			}
		}
		previousWidth = width
		if !tier.table.isEmpty() {
			x.tiers = append(x.tiers, tier)
		}
	}
	return x
}

// isShort reports whether v belongs in a shortIndex.
func (v *variant) isShort() bool {
	return len(v.text) < lex.MinFragmentLen || v.ignoreCase && v.randomStart < 0
}

// loadGram returns the t.width case-folded bytes of text at offset i.
func (t *shortTier) loadGram(text string, i int) uint64 {
	return (match.LoadUint64(text, i) | caseFoldMask) & (^uint64(0) >> (64 - 8*t.width))
}

// addVariant indexes text by its rarest gram, because values such as customer-1 and customer-2 share most grams.
func (t *shortTier) addVariant(text string, variantIndex int) {
	const maxCount = 64
	rarestOffset, minCount := 0, maxCount
	for offset := 0; offset+t.width <= len(text) && minCount > 0; offset++ {
		if count := t.table.countOccurrences(t.loadGram(text, offset), minCount); count < minCount {
			rarestOffset, minCount = offset, count
		}
	}
	t.table.addGram(t.loadGram(text, rarestOffset), variantIndex, rarestOffset)
}

// searchWindow calls report for each match that lies within window.
func (x *shortIndex) searchWindow(text string, window match.Span, report func(*variant, match.Span)) {
	if x.matcher == nil {
		return
	}
	text = text[:window.End]
	verifyMatch := func(v *variant, start int) {
		if rest := text[start:]; strings.HasPrefix(rest, v.text) || v.ignoreCase && match.HasPrefixFold(rest, v.text) {
			report(v, match.Span{Start: start, End: start + len(v.text)})
		}
	}
	s := search.Acquire(window.Of(text))
	defer s.Release()
	for _, hit := range s.FindKeywords(x.matcher) {
		verifyMatch(&x.variants[hit.Keyword], window.Start+hit.Start)
	}
	for _, tier := range x.tiers {
		for i := window.Start; i+tier.width <= len(text); i++ {
			gram := tier.loadGram(text, i)
			if !tier.table.mayContain(gram) {
				continue
			}
			for variantIndex, offset := range tier.table.findOccurrences(gram) {
				if i-offset >= window.Start {
					verifyMatch(&x.variants[variantIndex], i-offset)
				}
			}
		}
	}
}
