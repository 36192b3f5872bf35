// Package pii finds personal data in text that needs no decoding: email addresses, user names in
// paths, names in author fields, and IP addresses, phone numbers and card numbers. Its word lists are
// in words.txt.
package pii

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// Rules returns the rules that start from a keyword.
func Rules() []search.Rule {
	return slices.Concat(
		search.NewRules(matchHomeDirectory, "/home/", "/Users/", `\Users\`, `\home\`),
		search.NewRules(matchHyphenEncodedHome, "-home-", "-Users-"),
		search.NewRules(matchUnderscoreEncodedHome, "_home_", "_Users_"),
		search.NewRules(matchAuthorField, "author", "committer", "ed-by:", "tagger"),
		search.NewRules(matchGitUserName, "user.name", "git user:"),
		search.NewRules(matchLoginField, `login"`, `login\"`),
		search.NewRules(matchGitHubCLIAccount, "github.com account "),
	)
}

// MatchCandidates adds the findings that start from s.Candidates, which must have been scanned.
func MatchCandidates(s *search.State) {
	for _, i := range s.Candidates[search.Sigil] {
		if s.Text[i] == '@' {
			matchEmail(s, i)
		}
	}
	matchNumbers(s)
	for _, start := range s.Candidates[search.IPv6Group] {
		matchIPv6(s, start)
	}
	for _, i := range s.Candidates[search.Sigil] {
		if s.Text[i] == '+' && lex.Digit.HasAt(s.Text, i+1) {
			matchPhoneNumber(s, i)
		}
	}
}

// matchNumbers examines each run of digits and dots as an IPv4 address or a card number.
func matchNumbers(s *search.State) {
	const minIPv4Len, cardGroupLen = 7, 4
	text, end := s.Text, 0
	for _, start := range s.Candidates[search.Number] {
		if start < end {
			continue
		}
		end = (lex.Digit | lex.Dot).RunEnd(text, start)
		switch number := strings.TrimRight(text[start:end], "."); {
		case len(number) >= minIPv4Len && strings.Count(number, ".") == 3:
			matchIPv4(s, start, start+len(number))
		case len(number) >= minCardLen, len(number) == cardGroupLen && lex.Digit.HasAt(text, end+1):
			matchCardNumber(s, start)
		}
	}
}
