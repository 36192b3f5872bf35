package rules

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// matchSentence matches "the password is X", "the API key for staging is X" and "password X", where
// subject is the span of the name.
func matchSentence(s *search.State, subject match.Span) {
	const maxWords = 7
	text, name := s.Text, subject.Of(s.Text)
	if name == "pass" && strings.HasPrefix(text[subject.End:], " is ") {
		matchLikelySecret(s, subject.End+len(" is "), keyname.Password, name)
	}
	if !keyname.EndsInSecretNoun(name) || lex.ByteAt(text, subject.Start-1) == '/' {
		return
	}
	matchInstallerOutput(s, subject)
	followsLink := false // the previous word links the subject to its value
	i := subject.End
	for wordIndex := range maxWords {
		i = lex.Blank.RunEnd(text, lex.SkipAny(text, i, "`", "*", ":"))
		if i < s.Consumed.Values {
			return
		}
		isValuePosition := wordIndex == 0 || followsLink
		wordEnd := findWordEnd(text, i, !isValuePosition)
		word := text[i:wordEnd]
		isProseWord := word != "" && isFollowedByBlank(text, wordEnd)
		isFiller := isProseWord && lex.Lower.MatchesAll(word) && len(word) < 12
		if isValuePosition && !isFiller && matchProseValue(s, i, subject, followsLink) {
			return
		}
		if !isProseWord || strings.HasSuffix(word, ".") {
			return
		}
		isLabel := text[wordEnd] == ':' && !keyname.IsMetadataWord(word)
		isRouterSyntax := wordIndex == 0 && isEncryptionType(name, word)
		followsLink = isLinkingWord(word, followsLink) || isLabel || isRouterSyntax
		i = wordEnd
	}
}

// findWordEnd returns the end of the word at offset i. With allowQuotes the word may be quoted, as the
// name of the password's owner often is.
func findWordEnd(text string, i int, allowQuotes bool) int {
	if allowQuotes && lex.Quote.HasAt(text, i) {
		if end := lex.Dotted.RunEndMax(text, i+1, lex.MaxNameLen-1); lex.Quote.HasAt(text, end) {
			return end + 1
		}
	}
	return lex.Dotted.RunEndMax(text, i, lex.MaxNameLen)
}

// isFollowedByBlank reports whether a blank, or a colon and a blank, is at offset i.
func isFollowedByBlank(text string, i int) bool {
	return lex.Blank.HasAt(text, i) || lex.ByteAt(text, i) == ':' && lex.Blank.HasAt(text, i+1)
}

// isLinkingWord reports whether the value may directly follow word.
func isLinkingWord(word string, followsLink bool) bool {
	switch word {
	case "is", "was", "to", "be":
		return true
	}
	return word == "now" && followsLink
}

// isEncryptionType reports whether word is the digit in a router's "password 7 X" or "secret 5 X".
func isEncryptionType(name, word string) bool {
	isDigit := len(word) == 1 && lex.Digit.Has(word[0])
	return isDigit && (name == "password" || name == "secret")
}

// matchProseValue reads the value at offset i of a sentence about subject, and reports whether it added a finding.
func matchProseValue(s *search.State, i int, subject match.Span, followsLink bool) bool {
	span, isQuoted := parsePassword(s.Text, i)
	consumeLongValue(s, span)
	value, name := span.Of(s.Text), subject.Of(s.Text)
	isExplicit := isQuoted && followsLink
	if len(value) < 6 {
		return false
	}
	if !isExplicit && !lex.Digit.MatchesAny(value) && !heuristic.LooksRandom(value) {
		return false
	}
	role := keyname.ParseAt(s.Text, subject.Start, name)
	if !role.IsSecret() || role.MaskOnly {
		return false
	}
	if !isQuoted && isExpression(value) {
		return false
	}
	context := keyname.InProse
	switch {
	case !role.IsPassword():
		role.Ambiguous = role.Ambiguous || !followsLink || !heuristic.LooksRandom(value)
	case isExplicit && !lex.Blank.MatchesAny(value):
		context = keyname.InLiteral
	case !followsLink && !isQuoted && !role.Ambiguous: // "password X"
		if isOrdinaryWord(value) && !isNetrcEntry(s.Text, i) {
			return false
		}
	}
	if role.Classify(value, context) == 0 {
		return false
	}
	s.Add(span.Start, span.End, role.Kind, finding.Sensitive, name)
	return true
}

// isOrdinaryWord reports whether value is readable, and short or without capitals.
func isOrdinaryWord(value string) bool {
	return heuristic.RareBigramPercent(value) < 45 && (len(value) < 8 || !lex.Upper.MatchesAny(value))
}

// isNetrcEntry reports whether the value at offset i follows the "login" of a .netrc entry.
func isNetrcEntry(text string, i int) bool {
	return strings.Contains(lex.Before(text, i, lex.MaxNameLen), "login ")
}

// matchInstallerOutput matches a line about a password that ends in a colon, followed by the value alone.
func matchInstallerOutput(s *search.State, subject match.Span) {
	text, name := s.Text, subject.Of(s.Text)
	line := lex.LineAfter(text, subject.End, 2*lex.MaxNameLen)
	colon := strings.Index(line, ": ")
	if colon < 0 && strings.HasSuffix(line, ":") {
		colon = len(line) - 1
	}
	if colon < 0 {
		return
	}
	start := lex.SkipAny(lex.Truncate(text, subject.End+colon+lex.MaxNameLen), subject.End+colon+1, " ", "\t", "\r", "\n")
	end := lex.Visible.RunEndMax(text, start, 2*lex.MaxNameLen)
	value := text[start:end]
	if !lex.EndsLine(text, end) || heuristic.RareBigramPercent(value) < 40 {
		return
	}
	if heuristic.IsDigest(value) || heuristic.IsUUID(value) {
		return
	}
	role := keyname.ParseAt(text, subject.Start, name)
	isNumbered := lex.Digit.MatchesAll(strings.TrimSpace(line[:colon])) // "Unseal Key 1:"
	lastWord := line[lex.Letter.RunStart(line, colon, lex.MaxNameLen):colon]
	namesValue := !role.Ambiguous && !keyname.IsMetadataWord(strings.ToLower(lastWord))
	if namesValue && (role.IsPassword() || isNumbered) {
		matchIndirectValue(s, start, role, name)
	}
}
