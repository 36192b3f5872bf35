package heuristic

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// IsPathOrURL reports whether value, which must not be empty, is a file path or a URL.
func IsPathOrURL(value string) bool {
	isRelativeOrDrivePath := lex.HasAnyPrefix(value, "./", "../", "~/") || strings.HasPrefix(value[1:], `:\`)
	if isRelativeOrDrivePath || strings.Contains(value, "://") || lex.HasAnySuffix(value, loadWords().fileExtensions...) {
		return true
	}
	hasDirectories := value[0] == '/' || strings.Count(value, "/") > 1
	return hasDirectories && (lex.Base64Any | lex.Dot).MatchesAll(value) && RareBigramPercent(value) < 36
}

// IsIdentifier reports whether value, which must not be empty, is a name from code: snake_case,
// camelCase, UPPER_SNAKE or a dotted chain.
func IsIdentifier(value string) bool {
	classes := lex.CollectClasses(value)
	if classes&^(lex.Word|lex.Dot) != 0 || lex.Digit.Has(value[0]) {
		return false
	}
	if stem := strings.TrimRight(value, "0123456789"); len(value)-len(stem) == 1 && strings.HasSuffix(stem, "_v") {
		return IsIdentifier(stem)
	}
	hasDigit, hasLower := classes&lex.Digit != 0, classes&lex.Lower != 0
	if classes&(lex.Underscore|lex.Dot) != 0 {
		resemblesPassword := hasDigit && hasLower && classes&lex.Dot == 0
		return !resemblesPassword && RareBigramPercent(value) < 33
	}
	isMixedCase := !hasDigit && hasLower && lex.Upper.MatchesAny(value[1:])
	return isMixedCase && RareBigramPercent(value) < 36 && !isImplausibleWord(value)
}

// IsCamelCase reports whether at least half of text is words, which digits and initials may separate,
// as in NewP256ECDHKey.
func IsCamelCase(text string) bool {
	wordBytes := 0
	for i := 0; i < len(text); i++ {
		end := lex.Lower.RunEnd(text, i+1)
		if end-i >= 4 && lex.Letter.Has(text[i]) && RareBigramPercent(text[i:end]) == 0 {
			wordBytes += end - i
		}
		i = end - 1
	}
	return 2*wordBytes >= len(text)
}

// IsSlug reports whether text is only short words and separators, like a CSS class or a branch name.
func IsSlug(text string) bool {
	const maxWordLen = 14
	for i := 0; i < len(text); i++ {
		end := lex.Base62.RunEnd(text, i)
		if end-i > maxWordLen {
			return false
		}
		i = end
	}
	return true
}
