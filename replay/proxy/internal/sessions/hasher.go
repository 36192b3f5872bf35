package sessions

import (
	"hash/maphash"
	"strings"
)

// A hasher computes the 64-bit hashes that a Store retains in place of text. They are valid only
// within one Store, because the seed is random.
type hasher struct{ seed maphash.Seed }

// hashStrings returns sum extended with each of texts.
func (h hasher) hashStrings(sum uint64, texts ...string) uint64 {
	for _, text := range texts {
		sum = h.combine(sum, maphash.String(h.seed, text))
	}
	return sum
}

func (h hasher) combine(a, b uint64) uint64 { return maphash.Comparable(h.seed, [2]uint64{a, b}) }

// hashCallID returns the hash of id, or 0 if id is too short to be unique across sessions.
func (h hasher) hashCallID(id string) uint64 {
	const minUniqueIDLen = 20
	if len(id) < minUniqueIDLen {
		return 0
	}
	return h.hashStrings(0, id)
}

// fingerprintLine hashes the last 32 bytes of line, ignoring a "[label]: " prefix and closing tags,
// because harnesses add labels to the lines that they quote and remove tags from them.
func (h hasher) fingerprintLine(line string) uint64 {
	const suffixLen = 32
	if _, text, hasLabel := strings.Cut(line, "]: "); hasLabel {
		line = text
	}
	line = strings.TrimSpace(line)
	if tagOffset := strings.Index(line, "</"); tagOffset > 0 && strings.HasSuffix(line, ">") {
		line = line[:tagOffset]
	}
	return h.hashStrings(0, line[max(len(line)-suffixLen, 0):])
}
