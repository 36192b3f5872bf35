package scrub

import (
	"slices"

	"github.com/tracegate/tracegate/detectors/match"
)

// A blockBitmap has one bit for each block of a file. Pass 1 sets it if pass 2 must scan the block again.
// A gigabyte of input takes 8 MB.
type blockBitmap []uint64

const blockBytes = 16

// markOffset sets the bit of the block that contains offset.
func (m *blockBitmap) markOffset(offset int64) {
	block := int(offset / blockBytes)
	if missing := block/64 + 1 - len(*m); missing > 0 {
		*m = append(*m, make([]uint64, missing)...)
	}
	(*m)[block/64] |= 1 << (block % 64)
}

// listSpans returns the marked blocks in the length bytes at offset, as spans relative to offset.
func (m blockBitmap) listSpans(offset int64, length int) (spans []match.Span) {
	lastBlock := min(int((offset+int64(length)-1)/blockBytes), len(m)*64-1)
	for block := int(offset / blockBytes); block <= lastBlock; block++ {
		if remainingBits := m[block/64] >> (block % 64); remainingBits == 0 {
			block |= 63
		} else if remainingBits&1 != 0 {
			start := int(int64(block)*blockBytes - offset)
			spans = append(spans, match.Span{Start: start, End: start + blockBytes})
		}
	}
	return spans
}

// scanRanges is the sorted, disjoint spans of a unit that a walk visits. Nil means the whole unit.
type scanRanges []match.Span

// newScanRanges sorts and merges spans in place. The result is never nil.
func newScanRanges(spans []match.Span) scanRanges {
	slices.SortFunc(spans, func(a, b match.Span) int { return a.Start - b.Start })
	merged := spans[:0]
	for _, span := range spans {
		if n := len(merged); n > 0 && span.Start <= merged[n-1].End {
			merged[n-1].End = max(merged[n-1].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	if merged == nil {
		return scanRanges{}
	}
	return merged
}

// skipTo returns the ranges that end after offset.
func (r scanRanges) skipTo(offset int) scanRanges {
	i, _ := slices.BinarySearchFunc(r, offset+1, func(span match.Span, end int) int { return span.End - end })
	return r[i:]
}

// overlapsSpan reports whether a walk visits any part of span.
func (r scanRanges) overlapsSpan(span match.Span) bool {
	rest := r.skipTo(span.Start)
	return r == nil || len(rest) > 0 && rest[0].Start < span.End
}

// sliceRelative returns the parts of the ranges in the length bytes at offset, relative to offset.
func (r scanRanges) sliceRelative(offset, length int) scanRanges {
	parts := scanRanges{}
	for _, span := range r.skipTo(offset) {
		if span.Start >= offset+length {
			break
		}
		parts = append(parts, match.Span{Start: max(span.Start-offset, 0), End: min(span.End-offset, length)})
	}
	return parts
}
