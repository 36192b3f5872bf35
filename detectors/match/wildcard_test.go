package match_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracegate/tracegate/detectors/match"
)

func TestWildcard_AgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		patterns := rapid.SliceOfN(rapid.StringMatching(`[aB/*]{1,5}`), 1, 3).Draw(t, "patterns")
		text := rapid.StringMatching(`[aAbB/]{0,6}`).Draw(t, "text")
		alternatives := strings.Join(patterns, "|")
		want := regexp.MustCompile(`(?i)^(?:` + strings.ReplaceAll(alternatives, "*", ".*") + `)$`).MatchString(text)
		if got := match.AnyWildcard(alternatives, text); got != want {
			t.Errorf("AnyWildcard() = %v, want %v", got, want)
		}
		if got := match.NewWildcardSet(patterns...).Matches(text); got != want {
			t.Errorf("WildcardSet.Matches() = %v, want %v", got, want)
		}
	})
}
