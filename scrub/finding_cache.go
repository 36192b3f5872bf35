package scrub

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tracegate/tracegate/detectors/secrets"
)

// A findingCache stores the result of the rules by the hash of a text. A third of a trace is repeated text,
// and pass 2 reads the texts of pass 1 again.
type findingCache struct {
	seed maphash.Seed
	// slots is direct-mapped. Each holds the hash of a text, with its scanFlags in the low bits.
	slots [1 << 17]atomic.Uint64

	mu             sync.Mutex
	findingsByHash map[uint64][]secrets.Finding // of the few texts that have any
	findingsSize   int                          // approximately, in bytes
}

// scanFlags summarizes the result of the rules for a text. It is 0 if the result is not cached.
type scanFlags uint64

const (
	flagClean    scanFlags = 1 << iota // pass 2 need not scan the text
	flagEncoded                        // see secrets.Finder.Scan
	flagFindings                       // they are in findingsByHash, unless that has been cleared since

	scanFlagBits = 3
)

func newFindingCache() *findingCache { return &findingCache{seed: maphash.MakeSeed()} }

// A cacheSlot is a handle to the cache entry of one text. The zero cacheSlot stores nothing.
type cacheSlot struct {
	cache *findingCache
	hash  uint64
	flags scanFlags
}

// lookUpSlot returns the slot for the undecoded body of a JSON string, so that a hit avoids decoding it.
func (c *findingCache) lookUpSlot(rawText string) cacheSlot {
	const minCachedLen = 40
	if len(rawText) < minCachedLen {
		return cacheSlot{}
	}
	slot := cacheSlot{cache: c, hash: maphash.String(c.seed, rawText) >> scanFlagBits}
	if stored := slot.locateEntry().Load(); stored>>scanFlagBits == slot.hash {
		slot.flags = scanFlags(stored % (1 << scanFlagBits))
	}
	return slot
}

func (s cacheSlot) locateEntry() *atomic.Uint64 {
	return &s.cache.slots[s.hash%uint64(len(s.cache.slots))]
}

func (s cacheSlot) storeFlags(flags scanFlags) {
	if s.cache != nil {
		s.locateEntry().Store(s.hash<<scanFlagBits | uint64(flags))
	}
}

// loadFindings returns a copy of the cached result. ok is false on a miss.
func (s cacheSlot) loadFindings() (findings []secrets.Finding, hasEncodedText, ok bool) {
	ok = s.flags != 0
	if s.flags&flagFindings != 0 {
		s.cache.mu.Lock()
		defer s.cache.mu.Unlock()
		findings, ok = s.cache.findingsByHash[s.hash]
	}
	return slices.Clone(findings), s.flags&flagEncoded != 0, ok
}

// storeFindings caches a result that is not clean. The walker sets flagClean, which also depends on the
// escapes in the text.
func (s cacheSlot) storeFindings(findings []secrets.Finding, hasEncodedText bool) {
	var flags scanFlags
	if hasEncodedText {
		flags = flagEncoded
	}
	if len(findings) > 0 && s.cache != nil {
		s.cache.addFindings(s.hash, slices.Clone(findings))
		flags |= flagFindings
	}
	if flags != 0 {
		s.storeFlags(flags)
	}
}

// addFindings takes ownership of findings. It clears all cached findings when they exceed 16 MiB.
func (c *findingCache) addFindings(textHash uint64, findings []secrets.Finding) {
	const maxBytes, bytesPerFinding = 16 << 20, 128
	size := 0
	for i, f := range findings { // substrings would retain the whole text
		findings[i].Name, findings[i].Value = strings.Clone(f.Name), strings.Clone(f.Value)
		size += bytesPerFinding + len(f.Value)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.findingsSize += size
	if c.findingsSize > maxBytes || c.findingsByHash == nil {
		c.findingsByHash, c.findingsSize = map[uint64][]secrets.Finding{}, size
	}
	c.findingsByHash[textHash] = findings
}
