package match_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
	"github.com/tracegate/tracegate/detectors/match"
)

func TestMatcher_AgreesWithNaiveSearch(t *testing.T) {
	letters := rapid.RuneFrom([]rune("abAB_\x7f@`"))
	rapid.Check(t, func(t *rapid.T) {
		keywords := rapid.SliceOfN(rapid.StringOfN(letters, 3, 7, -1), 1, 30).Draw(t, "keywords")
		text := rapid.StringOfN(letters, 0, 400, -1).Draw(t, "text") + strings.ToUpper(keywords[0])
		var want []match.Hit
		for i := range len(text) {
			for k, keyword := range keywords {
				if strings.HasPrefix(strings.ToLower(text[i:]), strings.ToLower(keyword)) {
					want = append(want, match.Hit{Start: i, End: i + len(keyword), Keyword: k})
				}
			}
		}
		if got := match.New(keywords).Append(nil, text); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestPattern_Near(t *testing.T) {
	text := "unhidden tests, hidden tests, hidden checks" + strings.Repeat(" ", 40) + "hidden files"
	hits := match.New([]string{"tests", "checks"}).Append(nil, text)
	var got []string
	for span := range match.NewPattern(`\bhidden (\w+)`).FindNear(text, hits, 7, 0) {
		got = append(got, span.Of(text))
	}
	if want := []string{"tests", "checks"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
