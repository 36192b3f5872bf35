package rules

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// buildLoginRules returns the rules for a user and password pair in prose, and for "password" in other languages.
func buildLoginRules() []search.Rule {
	return slices.Concat(
		search.NewRules(matchDefaultAccount, readKeywords("default_accounts")...),
		search.NewRules(matchLoginPhrase, readKeywords("login_phrases")...),
		search.NewRules(matchTranslatedPassword, slices.Collect(heuristic.PasswordTranslations())...),
	)
}

// matchTranslatedPassword matches a value after a translation of "password" and more than a single space.
func matchTranslatedPassword(s *search.State, keyword match.Span) {
	start := lex.SkipAny(s.Text, keyword.End, " ", "*", `"`, ":", "=", "：", "是", "は")
	if separator := s.Text[keyword.End:start]; separator != "" && separator != " " {
		matchLikelySecret(s, start, keyname.Password, "password")
	}
}

// matchDefaultAccount matches "admin / X" and "root:X" without any other mention of a login.
func matchDefaultAccount(s *search.State, keyword match.Span) {
	if password, ok := parseLoginPair(s.Text, keyword.Start); ok && keyname.HasPasswordPattern(password.Of(s.Text)) {
		s.Add(password.Start, password.End, finding.KindPassword, finding.Sensitive, "login")
	}
}

// matchLoginPhrase matches "log in with bob / X" and "the credentials are bob:X".
func matchLoginPhrase(s *search.State, keyword match.Span) {
	const maxWords = 5
	text := lex.Truncate(s.Text, keyword.End+2*lex.MaxNameLen)
	endsWord := lex.Blank.HasAt(text, keyword.End-1) || lex.IsOneOfAt(text, keyword.End, " :*")
	if !endsWord || !lex.StartsWord(text, keyword.Start) {
		return
	}
	i := keyword.End
	for range maxWords {
		i = lex.SkipAny(text, i, " ", ":", "*", "`", "(", `"`)
		if password, ok := parseLoginPair(text, i); ok {
			s.Add(password.Start, password.End, finding.KindPassword, finding.Sensitive, "login")
			return
		}
		i = lex.Letter.RunEnd(text, i)
	}
}

// parseLoginPair returns the password in "user:password" or "user / password", where the user begins at start.
func parseLoginPair(text string, start int) (password match.Span, ok bool) {
	text = lex.Truncate(text, start+2*lex.MaxNameLen)
	followsDelimiter := (lex.Blank|lex.Newline|lex.Quote).HasAt(text, start-1) || lex.IsOneOfAt(text, start-1, "(*")
	startsPhrase := start == 0 || followsDelimiter || strings.HasSuffix(text[:start], `\n`)
	if !startsPhrase || !lex.Letter.HasAt(text, start) {
		return match.Span{}, false
	}
	i := lex.SkipAny(text, lex.Dotted.RunEnd(text, start), "`")
	switch {
	case strings.HasPrefix(text[i:], " / "):
		i = lex.SkipAny(text, i+len(" / "), "`")
	case lex.ByteAt(text, i) == ':':
		i++
	default:
		return match.Span{}, false
	}
	value := strings.TrimSuffix(parseUnquotedValue(text, i, valueSyntax{isPassword: true}).Of(text), "**")
	ok = len(value) < lex.MaxNameLen && !isExpression(value) && keyname.IsPossiblePassword(value)
	return match.Span{Start: i, End: i + len(value)}, ok
}
