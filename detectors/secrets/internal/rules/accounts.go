package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
	"github.com/tracegate/tracegate/detectors/secrets/internal/tokenformat"
)

// OpenAIAuthClaim is the name of the claim that holds the account ids in an OpenAI login token.
const OpenAIAuthClaim = "https://api.openai.com/auth"

var loadAccountNames = sync.OnceValue(func() []string { return readKeywords("account_names") })

func buildAccountRules() []search.Rule {
	rules := slices.Concat(search.NewRules(matchAuthClaim, "api.openai.com/auth"), search.NewRules(matchNamedAccountID, loadAccountNames()...))
	for _, prefix := range readKeywords("account_id_prefixes") {
		rules = append(rules, search.Rule{Keyword: prefix, Handler: func(s *search.State, keyword match.Span) {
			if keyword.Of(s.Text) == prefix {
				matchPrefixedAccountID(s, keyword)
			}
		}})
	}
	return rules
}

// IsAccountName reports whether a value with this name is an account id.
func IsAccountName(name string) bool {
	return slices.ContainsFunc(loadAccountNames(), func(prefix string) bool { return match.HasPrefixFold(name, prefix) })
}

// IsAccountID reports whether id is plausible as the value of an account name.
func IsAccountID(id string) bool {
	if len(id) < 8 || !lex.URLSafe.MatchesAll(id) || heuristic.IsIdentifier(id) {
		return false
	}
	if !lex.Digit.MatchesAny(id) && !heuristic.LooksRandom(id) {
		return false
	}
	return !heuristic.IsPlaceholderBody(id) || heuristic.IsUUID(id) && strings.Trim(id, "0-") != ""
}

// matchNamedAccountID matches the id that is assigned to name.
func matchNamedAccountID(s *search.State, name match.Span) {
	text := s.Text
	name.End = lex.Word.RunEndMax(text, name.End, len("anization_id")) // the longest suffix, after openai_org
	separator, start := parseSeparator(text, name.End)
	if separator == separatorNone || separator == separatorSpace || separator == separatorIndirect {
		return
	}
	start = skipOpeningQuotes(text, start)
	end := lex.URLSafe.RunEndMax(text, start, lex.MaxNameLen)
	if IsAccountID(text[start:end]) {
		s.Add(start, end, finding.KindAccountID, finding.AccountID, name.Of(text))
	}
}

// matchAuthClaim matches the ids in a decoded OpenAIAuthClaim.
func matchAuthClaim(s *search.State, keyword match.Span) {
	const maxClaimLen = 600
	claim, _, _ := strings.Cut(lex.After(s.Text, keyword.End, maxClaimLen), "}")
	for i := range len(claim) - 2 {
		if strings.HasPrefix(claim[i:], "id") && !lex.Letter.HasAt(claim, i-1) && !lex.Word.HasAt(claim, i+2) {
			matchNamedAccountID(s, match.Span{Start: keyword.End + lex.Word.RunStart(claim, i, lex.MaxNameLen), End: keyword.End + i + 2})
		}
	}
}

// matchPrefixedAccountID matches an id such as org-… that has no name.
func matchPrefixedAccountID(s *search.State, prefix match.Span) {
	const minBodyLen = 20
	end := lex.Base62.RunEnd(s.Text, prefix.End)
	body := s.Text[prefix.End:end]
	if len(body) < minBodyLen || !lex.StartsWord(s.Text, prefix.Start) || lex.URLSafe.HasAt(s.Text, end) {
		return
	}
	isGenerated := lex.Digit.MatchesAny(body) || lex.Upper.MatchesAny(body) && heuristic.LooksRandom(body)
	if isGenerated && !heuristic.IsPlaceholderBody(body) && !tokenformat.IsInsideBase64(s.Text, prefix.Start) {
		s.Add(prefix.Start, end, finding.KindAccountID, finding.AccountShape, "")
	}
}
