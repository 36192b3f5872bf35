package keyname

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// ClassifyPassword returns Sensitive for a weak or dummy password, and Credential for any other.
func ClassifyPassword(password string) finding.Class {
	if len(password) < 8 || !lex.Letter.MatchesAny(password) || heuristic.IsDummy(password) {
		return finding.Sensitive
	}
	if lex.Letter.MatchesAll(password) && !heuristic.LooksRandom(password) {
		return finding.Sensitive
	}
	return finding.Credential
}

// IsLikelyPassword reports whether both HasPasswordPattern and IsPossiblePassword hold for value.
func IsLikelyPassword(value string) bool {
	return HasPasswordPattern(value) && IsPossiblePassword(value)
}

// HasPasswordPattern reports whether value has a pattern that people use for passwords. It
// distinguishes Summer2024! from Argon2id.
func HasPasswordPattern(value string) bool {
	if len(value) < 8 {
		return false
	}
	if heuristic.RareBigramPercent(value) >= 33 || strings.ContainsAny(value, "!#$%&*") || strings.Contains(value, "123") {
		return true
	}
	if !lex.Upper.Has(value[0]) {
		return false
	}
	wordEnd := lex.Lower.RunEnd(value, 1)
	hasYear := wordEnd > 3 && lex.Digit.RunEnd(value, wordEnd)-wordEnd >= 4
	isHyphenatedPhrase := strings.Count(value, "-") > 1 && lex.Lower.MatchesAny(value)
	return hasYear || isHyphenatedPhrase || lex.Digit.MatchesAll(value[len(value)-4:])
}

// IsPossiblePassword reports whether value could be a password after a colon, as opposed to a port,
// an image tag, a digest, a scope, a host or a group.
func IsPossiblePassword(value string) bool {
	if len(value) < 6 || strings.ContainsAny(value, `:/=,\`) || isImageTag(value) {
		return false
	}
	isAlphanumeric := lex.Letter.MatchesAny(value) && lex.Digit.MatchesAny(value)
	isRandom := len(value) >= lex.MinFragmentLen && lex.Upper.MatchesAny(value) && heuristic.LooksRandom(value)
	return (isAlphanumeric || isRandom) && Password.Classify(value, InProse) != 0
}

// isImageTag reports whether value resembles a tag, a version or a digest.
func isImageTag(value string) bool {
	if lex.Hex.MatchesAll(value) {
		return true
	}
	if !(lex.Dotted &^ lex.Upper).MatchesAll(value) {
		return false
	}
	return !lex.Base62.MatchesAll(value) || lex.Digit.Has(value[0]) && heuristic.RareBigramPercent(value) < 45
}
