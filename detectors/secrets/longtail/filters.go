package longtail

import (
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/tokenformat"
)

// findTruncatedToken treats keyword as the prefix of a token whose end was truncated, which no pattern can match.
func findTruncatedToken(text string, keyword, run match.Span) (token match.Span, ok bool) {
	isPrefix := keyword.End >= run.Start && lex.IsOneOf(text[keyword.End-1], "_-.") && keyword.Of(text) != "api-"
	if !isPrefix || run.End-keyword.End < lex.MinFragmentLen {
		return token, false
	}
	token = match.Span{Start: keyword.Start, End: run.End}
	return token, tokenformat.HasTruncationMarker(text[run.End:]) && isPlausibleToken(text, token)
}

// isInsideWord reports whether the keyword at offset i is in the middle of a word, where no provider's name
// or prefix occurs. A camelCase boundary starts a word.
func isInsideWord(text string, i int) bool {
	if lex.IsOneOf(text[i], "_.") || match.StartsWord(text, i) || text[i-1] == '_' {
		return false
	}
	return !lex.Upper.Has(text[i]) || text[i-1] < 'a'
}

// isPlausibleToken reports whether a pattern's match is random, is not a placeholder or part of a longer
// run, and is not named as a hash or an id.
func isPlausibleToken(text string, span match.Span) bool {
	value := span.Of(text)
	switch {
	case len(value) < lex.MinRunLen, !heuristic.HasRandomPart(value), heuristic.IsPlaceholder(value), heuristic.IsPathOrURL(value),
		(lex.Blank | lex.Newline | lex.Quote).MatchesAny(value):
		return false
	case !lex.StartsWord(text, span.Start), lex.Base62.HasAt(text, span.End) && lex.Base62.Has(value[len(value)-1]),
		tokenformat.IsInsideBase64(text, span.Start):
		return false
	}
	name, _ := lex.FindPrecedingName(text, span.Start)
	return !(lex.Hex | lex.Hyphen).MatchesAll(value) || !keyname.HasMetadataWord(name)
}
