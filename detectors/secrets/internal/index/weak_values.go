package index

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// isWeakValue reports whether value may also occur as a word, a number or a common example.
func isWeakValue(value string) bool {
	classes := lex.CollectClasses(value)
	hasSymbol := classes&lex.Symbol != 0
	isVersionOrPath := !hasSymbol && strings.ContainsAny(value, "./") && len(value) < 2*lex.MinFragmentLen
	switch {
	case len(value) < 7, isPasswordHash(value):
		return true
	case len(value) >= lex.MinFragmentLen && heuristic.RareBigramPercent(value) >= 45:
		return false
	case isVersionOrPath && heuristic.RareBigramPercent(value) < 45:
		return true
	case classes&^lex.Digit == 0:
		return len(value) < lex.MinFragmentLen || heuristic.IsRepetitive(value) || strings.Contains(value, "12345")
	case len(value) < 14 && !hasSymbol && match.ContainsAnyFold(value, "pass", "admin", "test", "secret", "user", "root", "token", "12345"):
		return true
	case classes&(lex.Digit|lex.Symbol) == 0:
		isGuessable := len(value) < 18 || heuristic.IsDummy(value) || match.ContainsAnyFold(value, "secret", "key", "token", "passw")
		return isGuessable && !heuristic.LooksRandom(value)
	}
	return false
}

// isPasswordHash reports whether value is a crypt(3) hash, whose start is common to all hashes.
func isPasswordHash(value string) bool {
	return strings.Count(value, "$") >= 3 && lex.ContainsAny(lex.Truncate(value, 7), "pbkdf2", "$2", "$6$", "$argon")
}

// isCommonName reports whether a user name may also occur as an ordinary word.
func isCommonName(name string) bool {
	name = strings.ToLower(name)
	stem := strings.TrimRight(name, "0123456789_-")
	isShort := len(name) < 4 || len(stem) < 2
	if isShort || stem == "dev" || heuristic.IsCommonWord(stem) {
		return true
	}
	// Few names end like abstract nouns.
	if len(stem) <= 12 && lex.HasAnySuffix(stem, "ity", "tion", "sion", "ment", "ness", "able", "ible", "ator", "ology", "ware", "ture", "ical") {
		return true
	}
	wordCount := 0
	for word := range lex.SplitName(name) {
		wordCount++
		if len(word) > 3 && !heuristic.IsCommonWord(word) {
			return false
		}
	}
	return wordCount > 1 && lex.ContainsAny(name, "user", "test", "dev")
}
