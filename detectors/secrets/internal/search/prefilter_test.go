package search

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

func TestCandidatesScan_AgreesWithNaiveSearch(t *testing.T) {
	fragments := []string{"a", "2", "0", "0000", ".", ":", " ", "-", "@", `\`, "%", "6b ", "2a03", "abcdefghi", "é", "\x00"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 60).Draw(t, "text"), "")
		var got Candidates
		got.Scan(text)
		for pattern, spec := range buildPatternSpecs() {
			var want []int
			for i := range len(text) {
				matches := spec.lookBehind == nil || spec.lookBehind(lex.ByteAt(text, i-1))
				for n, predicate := range spec.bytes {
					matches = matches && predicate(lex.ByteAt(text, i+n))
				}
				if matches {
					want = append(want, i)
				}
			}
			if !slices.Equal(got[pattern], want) {
				t.Fatalf("pattern %d in %q: got %v, want %v", pattern, text, got[pattern], want)
			}
		}
	})
}
