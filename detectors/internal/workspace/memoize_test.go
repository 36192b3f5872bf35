package workspace

import "testing"

func TestMemoize_CachesEachType(t *testing.T) {
	var change Change
	computeCount := 0
	for range 2 {
		Memoize(&change, func(*Change) int { computeCount++; return 1 })
		Memoize(&change, func(*Change) string { computeCount++; return "a" })
	}
	if computeCount != 2 {
		t.Errorf("computed %d times, want 2", computeCount)
	}
}
