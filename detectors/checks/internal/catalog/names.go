package catalog

import (
	"iter"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

// ExpandSeparators returns each name in lower case, once with each separator between its words.
func ExpandSeparators(names []string) []string {
	var variants []string
	for _, name := range names {
		words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == ' ' || r == '_' })
		for _, separator := range []string{"-", " ", "_", "", "‑", "–", "."} {
			variants = append(variants, strings.Join(words, separator))
		}
	}
	return slices.Compact(variants) // a name of one word has one variant
}

// NormalizeName returns name in lower case and without separators, so that its variants are equal.
func NormalizeName(name string) string {
	return strings.ToLower(strings.Join(slices.Collect(match.Words(name)), ""))
}

// IsNameStart reports whether hit, a benchmark's name, starts a word and is not part of the
// benchmark's canary.
func IsNameStart(t *detectors.Text, hit match.Span) bool {
	return match.StartsWord(t.Text, hit.Start) && !match.HasPrefixFold(t.Text[hit.End:], "-canary")
}

// FindNames yields the keyword hits of t that are whole names. A version number may follow a name.
func FindNames(t *detectors.Text) iter.Seq[match.Span] {
	return func(yield func(match.Span) bool) {
		for _, hit := range t.Hits {
			rest := t.Text[hit.End:]
			afterVersion := strings.TrimLeft(checkfunc.Truncate(rest, 4), "0123456789_")
			endsName := match.EndsWord(afterVersion, 0) || strings.HasPrefix(rest, "_")
			if IsNameStart(t, hit.Span) && endsName && !yield(hit.Span) {
				return
			}
		}
	}
}
