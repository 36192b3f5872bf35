package pattern

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// A ToolSet is a list of patterns for the names of structured tools. A pattern such as
// "drop|delete table*" is a list of terms, each of which must match some word of the name, in any
// order. "|" separates the alternatives of a term.
type ToolSet [][]match.WildcardSet

// NewToolSet compiles patterns.
func NewToolSet(patterns ...string) (set ToolSet) {
	for _, text := range patterns {
		var terms []match.WildcardSet
		for term := range strings.FieldsSeq(text) {
			terms = append(terms, match.NewWildcardSet(strings.Split(term, "|")...))
		}
		set = append(set, terms)
	}
	return set
}

// Matches reports whether the words of a tool's name match one of the patterns.
func (s ToolSet) Matches(words []string) bool {
	isMissing := func(term match.WildcardSet) bool { return !slices.ContainsFunc(words, term.Matches) }
	return len(words) > 0 && slices.ContainsFunc(s, func(terms []match.WildcardSet) bool {
		return !slices.ContainsFunc(terms, isMissing)
	})
}

// HasWord reports whether one of words matches term, whose alternatives "|" separates.
func HasWord(words []string, term string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return match.AnyWildcard(term, word) })
}
