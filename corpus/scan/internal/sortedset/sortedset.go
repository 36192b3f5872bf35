// Package sortedset maintains a set of strings as a sorted slice, which is its form in a report.
package sortedset

import "slices"

// Add inserts each non-empty value that set lacks, and returns the updated slice.
func Add(set []string, values ...string) []string {
	for _, value := range values {
		if i, found := slices.BinarySearch(set, value); !found && value != "" {
			set = slices.Insert(set, i, value)
		}
	}
	return set
}
