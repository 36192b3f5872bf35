package scanview

import (
	"cmp"
	"slices"

	"github.com/tracegate/tracegate/detectors"
)

// A ranking keeps the items with the highest ranks, in descending order. Items of equal rank keep the
// order in which they were added.
type ranking[T any] struct {
	entries    []rankedItem[T]
	addedCount int // including the items that were dropped
}

type rankedItem[T any] struct {
	rank int
	item T
}

// add inserts the result of buildItem, and drops the items beyond maxCount. It does not call buildItem
// for an item that would be dropped at once.
func (r *ranking[T]) add(rank, maxCount int, buildItem func() T) {
	r.addedCount++
	index, _ := slices.BinarySearchFunc(r.entries, rank, func(entry rankedItem[T], rank int) int { return cmp.Or(rank-entry.rank, -1) })
	if index < maxCount {
		r.entries = slices.Insert(r.entries, index, rankedItem[T]{rank, buildItem()})
		r.entries = r.entries[:min(len(r.entries), maxCount)]
	}
}

// computeRank orders traces by severity, with those that fail the scan above all others.
func computeRank(severity detectors.Severity, isFailing bool) int {
	if isFailing {
		return int(severity+detectors.Critical) + 1
	}
	return int(severity)
}
