package heuristic

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// IsPlaceholderBody reports whether body, the part of a token after its prefix, is filler.
func IsPlaceholderBody(body string) bool {
	body = lex.Truncate(body, 256)
	// AAAA is base64 for zero bytes, which real keys contain.
	if IsRepetitive(body) && !strings.Contains(body, "AAAA") || strings.Trim(body, "A") == "" {
		return true
	}
	words := loadWords()
	return lex.ContainsAny(body, words.fillerMarkers...) || match.ContainsAnyFold(body, words.fillerWords...)
}

// IsDummy reports whether the first 64 bytes of value mark it as test data.
func IsDummy(value string) bool {
	return lex.ContainsAny(lex.Truncate(value, 64), loadWords().dummyMarkers...)
}

// IsPlaceholder reports whether value substitutes for a secret: a reference, a template, a mask or filler.
func IsPlaceholder(value string) bool {
	if !(lex.Base62 | lex.NonASCII).MatchesAny(value) || IsPlaceholderBody(value) {
		return true
	}
	if finding.ContainsMask(value) || isVariableReference(value) || isRegexp(value) {
		return true
	}
	if isBracketed(value) {
		return !LooksRandom(value) || (lex.Blank | lex.Quote).MatchesAny(value)
	}
	isBareJWTHeader := strings.HasPrefix(value, "eyJhbGci") && len(value) <= 37
	if isBareJWTHeader || lex.ContainsAny(value, "***", "...", "…", "•••", "{{", "${") || lex.HasSuffixFold(value, "xxx") {
		return true
	}
	return lex.HasNamePart(value, loadWords().instructionWords) && RareBigramPercent(value) < 45
}

func isBracketed(value string) bool {
	i := strings.IndexByte("<[{(", value[0])
	return i >= 0 && value[len(value)-1] == ">]})"[i]
}

// isRegexp reports whether value contains a character class, and so describes a secret.
func isRegexp(value string) bool {
	_, class, ok := strings.Cut(value, "[")
	return ok && lex.ContainsAny(class, "a-z", "A-Z", "0-9", "a-f")
}

// isVariableReference reports whether value is $NAME, $(command), %NAME%, %s or similar. A password
// may start with the same character.
func isVariableReference(value string) bool {
	if !lex.IsOneOf(value[0], "$%#@{<") || len(value) == 1 {
		return false
	}
	isFormatString := value[0] == '%' && strings.Count(value, "%s")*4 > len(value)
	if lex.IsOneOf(value[1], "({") || isFormatString {
		return true
	}
	name := strings.TrimRight(strings.TrimPrefix(value[1:], "env:"), "%@}>")
	if !(lex.Word | lex.Dot).MatchesAll(name) {
		return false
	}
	isReadable := !lex.Digit.MatchesAny(name) && RareBigramPercent(name) < 40
	return len(name) < 3 || !lex.Lower.MatchesAny(name) || isReadable
}

// IsPlaceholderWord reports whether value is a word that documentation and code put where a secret goes.
func IsPlaceholderWord(value string) bool {
	return loadWords().placeholderWords[strings.ToLower(value)]
}
