// Package match is the keyword pass that all text checks share, and the means
// to run a pattern on the bytes around a hit.
package match

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// MinKeywordLen is the length in bytes of the shortest keyword.
const MinKeywordLen = 3

// A Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Of returns the part of text that the span covers.
func (s Span) Of(text string) string { return text[s.Start:s.End] }

// Contains reports whether inner lies within s.
func (s Span) Contains(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// A Hit is one occurrence of a keyword.
type Hit struct {
	Span
	Keyword int // its index in the list given to New
}

const (
	filterBits     = 13         // the filter has to stay in the first-level cache
	foldMask       = 0x1F1F1F1F // folds case, and also merges some other bytes, which verification rejects
	wordFoldMask   = 0xDFDFDFDFDFDFDFDF
	byteClassCount = 32 // of folded bytes
	windowLen      = MinKeywordLen + 1
	blockLen       = 128 // bytes, whose windows have a bit each in one word
)

// A Matcher finds keywords, ignoring ASCII case. It is safe for concurrent use.
//
// Each keyword is indexed by a gram, its rarest three bytes. Every occurrence of a gram lies in a
// four-byte window that starts at an even offset, so two bytes of text usually cost one lookup in a
// filter of such windows.
type Matcher struct {
	filter     [1 << filterBits]uint32 // by a window's first three bytes, a bit for each class of its last
	firstEntry [1 << filterBits]int32  // by a gram, into entries, plus one
	entries    []keywordEntry
}

type keywordEntry struct {
	prefix, prefixMask uint64 // the first bytes, folded, which avoid most string comparisons
	text               string
	gramOffset         int32 // of the gram in text
	keyword            int32
	next               int32 // the next entry with the same hash, plus one
}

// New returns a Matcher for keywords. It panics on a keyword shorter than MinKeywordLen.
func New(keywords []string) *Matcher {
	m := &Matcher{entries: make([]keywordEntry, len(keywords))}
	for i, keyword := range keywords {
		if len(keyword) < MinKeywordLen {
			panic(fmt.Sprintf("match: keyword %d is shorter than %d bytes", i, MinKeywordLen))
		}
		offset := m.findRarestGram(keyword)
		g := loadGram(keyword, offset)
		head, mask := LoadUint64(keyword, 0), ^uint64(0)>>(64-8*min(len(keyword), 8))&wordFoldMask
		m.entries[i] = keywordEntry{prefix: head & mask, prefixMask: mask, text: keyword, gramOffset: int32(offset), keyword: int32(i), next: m.firstEntry[hashGram(g)]}
		m.firstEntry[hashGram(g)] = int32(i + 1)

		m.filter[hashGram(g)] |= getClassMask(keyword, offset+MinKeywordLen)
		for before := getClassMask(keyword, offset-1); before != 0; before &= before - 1 {
			m.filter[hashGram(g<<8|uint32(bits.TrailingZeros32(before)))] |= 1 << (g >> 16)
		}
	}
	return m
}

// getClassMask returns the bit for the class of keyword[i], or all bits if i is out of range.
func getClassMask(keyword string, i int) uint32 {
	if i < 0 || i >= len(keyword) {
		return 1<<byteClassCount - 1
	}
	return 1 << (keyword[i] % byteClassCount)
}

func loadGram(s string, i int) uint32 {
	return (uint32(s[i]) | uint32(s[i+1])<<8 | uint32(s[i+2])<<16) & foldMask
}

// LoadUint64 returns eight bytes from i on, with zeros past the end.
func LoadUint64(s string, i int) uint64 {
	var word [8]byte
	if i+len(word) <= len(s) {
		copy(word[:], s[i:i+len(word)])
	} else {
		copy(word[:], s[i:])
	}
	return binary.LittleEndian.Uint64(word[:])
}

// hashGram hashes the low three bytes of w to a filter index.
func hashGram(w uint32) uint32 { return w & (foldMask >> 8) * 0x9E3779B1 >> (32 - filterBits) }

// rarityRanks ranks the classes from common to rare, in prose and code together.
var rarityRanks = func() (ranks [byteClassCount]int) {
	for i, c := range []byte(" etiasnorlcdmpu_hfgbyvwkxq]j[z^\\") {
		ranks[c%byteClassCount] = i
	}
	return ranks
}()

// findRarestGram returns the offset of keyword's rarest gram. It penalises grams already in use,
// which would form long chains.
func (m *Matcher) findRarestGram(keyword string) int {
	const anyByte = -byteClassCount
	best, bestScore := 0, math.MinInt
	for i := 0; i+MinKeywordLen <= len(keyword); i++ {
		score := 0
		for j := i - 1; j <= i+MinKeywordLen; j++ {
			switch {
			case j < 0 || j == len(keyword):
				score += anyByte
			case j < i || j == i+MinKeywordLen:
				score += rarityRanks[keyword[j]%byteClassCount]
			default: // both windows contain the gram, and only one contains each neighbour
				score += 2 * rarityRanks[keyword[j]%byteClassCount]
			}
		}
		for e := m.firstEntry[hashGram(loadGram(keyword, i))]; e != 0 && score > bestScore; e = m.entries[e-1].next {
			score -= 2
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// Append adds every occurrence in text to hits, overlapping ones too, in order of their starts.
func (m *Matcher) Append(hits []Hit, text string) []Hit {
	before, at := len(hits), 0
	for ; at+MinKeywordLen < len(text); at += blockLen {
		for passed := m.filterBlock(text[at:]); passed != 0; passed &= passed - 1 {
			even := at + 2*bits.TrailingZeros64(passed)
			hits = m.appendVerifiedHits(m.appendVerifiedHits(hits, text, even), text, even+1)
		}
	}
	// A gram that ends the text may lie in no whole window.
	if last := len(text) - MinKeywordLen; last >= 0 && last%2 == 0 {
		hits = m.appendVerifiedHits(hits, text, last)
	}
	slices.SortFunc(hits[before:], func(a, b Hit) int {
		return cmp.Or(a.Start-b.Start, a.Keyword-b.Keyword)
	})
	return hits
}

// filterBlock returns a bit for each window in the text's first block that passes the
// filter. It does not branch on them, since no processor could predict that.
func (m *Matcher) filterBlock(text string) (passed uint64) {
	i := 0
	for end := min(blockLen, len(text)-9); i < end; i += 8 {
		s := text[i : i+10]
		passed |= uint64(m.testWindow(s)+2*m.testWindow(s[2:])+4*(m.testWindow(s[4:])+2*m.testWindow(s[6:]))) << (i / 2 & 63)
	}
	for ; i < blockLen && i+windowLen <= len(text); i += 2 {
		passed |= uint64(m.testWindow(text[i:])) << (i / 2)
	}
	return passed
}

// testWindow returns 1 if the window that s starts with could hold a gram, else 0.
func (m *Matcher) testWindow(s string) uint32 {
	w := uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
	return m.filter[hashGram(w)] >> (w >> 24 % byteClassCount) & 1
}

// appendVerifiedHits appends the keywords whose gram occurs at offset i of text.
func (m *Matcher) appendVerifiedHits(hits []Hit, text string, i int) []Hit {
	for next := m.firstEntry[hashGram(loadGram(text, i))]; next != 0; {
		e := &m.entries[next-1]
		start := i - int(e.gramOffset)
		if start >= 0 && LoadUint64(text, start)&e.prefixMask == e.prefix && HasPrefixFold(text[start:], e.text) {
			hits = append(hits, Hit{Span{start, start + len(e.text)}, int(e.keyword)})
		}
		next = e.next
	}
	return hits
}
