package index

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

// A gram is gramLen bytes of text, case-folded and packed into a uint64.
const (
	gramLen = 8
	// caseFoldMask folds ASCII letters. It also merges some punctuation, which verification distinguishes.
	caseFoldMask = 0x2020202020202020
)

func loadGram(text string, i int) uint64 {
	return binary.LittleEndian.Uint64([]byte(text[i:i+gramLen])) | caseFoldMask
}

func hashGram(gram uint64) uint64 { return gram * 0x9E3779B97F4A7C15 >> 32 }

// A gramFilter is a Bloom filter with one hash function. Its length is a power of two.
type gramFilter []uint32

// probeGram returns a word whose lowest bit is set if gram may be in the filter.
func (f gramFilter) probeGram(gram uint64) uint32 {
	hash := hashGram(gram)
	return f[int(hash>>5)&(len(f)-1)] >> (hash & 31)
}

// A gramTable is a chained hash table from a gram to its occurrences in variants. It may hold millions, so
// unlike a map of slices it has no pointers for the garbage collector to follow.
type gramTable struct {
	filter  gramFilter
	buckets []int32 // the 1-based index of the newest entry, or 0
	entries []gramEntry
}

type gramEntry struct {
	gram                 uint64
	variantIndex, offset int32
	next                 int32 // the 1-based index of the previous entry in the bucket, or 0
}

func newGramTable(capacity int) gramTable {
	const minFilterLog2 = 13
	sizeLog2 := bits.Len(uint(capacity))
	return gramTable{make(gramFilter, 1<<max(sizeLog2+1, minFilterLog2)), make([]int32, 1<<sizeLog2), make([]gramEntry, 0, capacity)}
}

func (t *gramTable) isEmpty() bool { return len(t.entries) == 0 }

// addGram records that gram occurs at offset in the variant with the given index.
func (t *gramTable) addGram(gram uint64, variantIndex, offset int) {
	hash := hashGram(gram)
	bucket := &t.buckets[int(hash)&(len(t.buckets)-1)]
	t.entries = append(t.entries, gramEntry{gram, int32(variantIndex), int32(offset), *bucket})
	*bucket = int32(len(t.entries))
	t.filter[int(hash>>5)&(len(t.filter)-1)] |= 1 << (hash & 31)
}

func (t *gramTable) mayContain(gram uint64) bool { return t.filter.probeGram(gram)&1 != 0 }

// findOccurrences yields the variant index and offset of each occurrence of gram, newest first.
func (t *gramTable) findOccurrences(gram uint64) iter.Seq2[int, int] {
	return func(yield func(variantIndex, offset int) bool) {
		for i := t.buckets[int(hashGram(gram))&(len(t.buckets)-1)]; i != 0; i = t.entries[i-1].next {
			if entry := &t.entries[i-1]; entry.gram == gram && !yield(int(entry.variantIndex), int(entry.offset)) {
				return
			}
		}
	}
}

// countOccurrences returns the number of occurrences of gram, up to limit.
func (t *gramTable) countOccurrences(gram uint64, limit int) (count int) {
	for range t.findOccurrences(gram) {
		count++
		if count == limit {
			break
		}
	}
	return count
}
