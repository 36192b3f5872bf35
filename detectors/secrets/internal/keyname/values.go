package keyname

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// A ValueContext is the syntax around a value. Higher contexts make it more certain that the value is a literal.
type ValueContext uint8

// The value contexts.
const (
	InCode        ValueContext = iota // name = value, name: value or f(name=value); may be an expression
	InProse                           // "the password is value"
	InLiteral                         // quoted, or the argument of a flag
	InEnvVariable                     // NAME=value
)

// Classify returns the class of value under a name with this role, or 0 if value is not a secret.
func (r Role) Classify(value string, context ValueContext) finding.Class {
	minLen := 3
	if r.Ambiguous {
		minLen = 8
	}
	if len(value) < minLen || len(value) > lex.MaxValueLen || isNonSecret(value) {
		return 0
	}
	class := r.classifyLiteral(value, context)
	if class == finding.Credential && (r.MaskOnly || heuristic.IsDummy(value)) {
		return finding.Sensitive
	}
	return class
}

// isNonSecret reports whether value is not a secret under any name.
func isNonSecret(value string) bool {
	if heuristic.IsPlaceholderWord(value) || heuristic.IsStopWord(value) {
		return true
	}
	return heuristic.IsPlaceholder(value) || heuristic.IsPathOrURL(value) || heuristic.IsIdentifier(value)
}

// valueFeatures caches the properties of a value that several tests need.
type valueFeatures struct {
	classes        lex.CharSet
	isRandom       bool
	isAlphanumeric bool // contains both a letter and a digit
}

func (r Role) classifyLiteral(value string, context ValueContext) finding.Class {
	classes := lex.CollectClasses(value)
	if classes&lex.Blank != 0 {
		return r.classifyPassphrase(value)
	}
	features := valueFeatures{classes, heuristic.LooksRandom(value), classes&lex.Letter != 0 && classes&lex.Digit != 0}
	isCompoundKey := !features.isRandom && strings.Count(value, ":") > 1
	switch {
	case isCompoundKey, context == InCode && isSecretVariable(value), r.Kind == finding.KindToken && isWalletAddress(value):
		return 0
	case r.Ambiguous:
		return r.classifyAmbiguous(value, context, features)
	case r.IsPassword():
		hasDigits := classes&lex.Digit != 0 && len(value) >= 6
		isGenerated := features.isRandom && len(value) >= 10
		if context >= InLiteral || hasDigits || isGenerated {
			return ClassifyPassword(value)
		}
	case len(value) < 8 || classes&(lex.NonASCII|lex.Quote) != 0:
		return 0
	case features.isRandom && (features.isAlphanumeric || len(value) >= lex.MinFragmentLen),
		features.isAlphanumeric && (context >= InLiteral || !heuristic.IsSlug(value)):
		return finding.Credential
	case context >= InLiteral:
		if r.Kind == finding.KindSecret || lex.Digit.MatchesAll(value) && len(value) >= 16 {
			return finding.Sensitive
		}
	}
	return 0
}

// classifyAmbiguous classifies value under an Ambiguous name, where only its content is evidence.
func (r Role) classifyAmbiguous(value string, context ValueContext, features valueFeatures) finding.Class {
	isRecordID := heuristic.IsUUID(value) && context != InEnvVariable
	if isRecordID || r.MaskOnly && isCacheKey(value) {
		return 0
	}
	if features.isRandom {
		isShortToken := features.isAlphanumeric && !r.MaskOnly && heuristic.RareBigramPercent(value) >= 50
		hasTokenAlphabet := features.classes&(lex.Quote|lex.NonASCII) == 0 && !strings.ContainsAny(value, ":,;|(){}[]<>")
		fitsKind := r.IsPassword() || hasTokenAlphabet
		if fitsKind && (len(value) >= 16 || isShortToken) {
			return finding.Credential
		}
	}
	isBarePassName := r.IsPassword() && r.MaskOnly && !r.Qualified
	isMixedCase := features.classes&lex.Upper != 0 && features.classes&lex.Lower != 0 && !strings.HasPrefix(value, "0x")
	if isBarePassName && isMixedCase && IsLikelyPassword(value) {
		return finding.Sensitive
	}
	return 0
}

// classifyPassphrase classifies a value that contains blanks. It distinguishes a passphrase from a
// message or a label.
func (r Role) classifyPassphrase(value string) finding.Class {
	if !r.IsPassword() || r.Ambiguous {
		return 0
	}
	words := strings.Fields(value)
	isFragment := lex.Blank.Has(value[0]) || lex.IsOneOf(value[len(value)-1], " .:,(") || (lex.Quote | lex.Equals).MatchesAny(value)
	if isFragment || len(words) < 2 || len(words) > 8 {
		return 0
	}
	for _, word := range words {
		if heuristic.IsStopWord(word) || match.ContainsAnyFold(word, "passw") {
			return 0
		}
	}
	if len(words) < 3 && !lex.Digit.MatchesAny(value) {
		return 0
	}
	return finding.Sensitive
}

// IsLikelySecret reports whether value is a secret on its own evidence, for contexts that only
// suggest one: it is random or, for a password, looks chosen by a person.
func (r Role) IsLikelySecret(value string) bool {
	if r.IsPassword() && IsLikelyPassword(value) {
		return true
	}
	if len(value) < 16 || lex.Blank.MatchesAny(value) {
		return false
	}
	return heuristic.RareBigramPercent(value) >= 40 && !heuristic.IsSequential(value) && r.Classify(value, InEnvVariable) != 0
}

// isWalletAddress reports whether value is the public address of a cryptocurrency token.
func isWalletAddress(value string) bool {
	digits, ok := strings.CutPrefix(value, "0x")
	return ok && len(digits) == 40 && lex.Hex.MatchesAll(digits)
}

// isCacheKey reports whether value is words followed by a digest, as in linux-pip-3f9a….
func isCacheKey(value string) bool {
	i := strings.LastIndexByte(value, '-')
	if i < 3 || !heuristic.IsDigest(value[i+1:]) {
		return false
	}
	return heuristic.RareBigramPercent(value[:i]) < 33 && (strings.Contains(value[:i], "-") || i > len("prod"))
}

// isSecretVariable reports whether value is an identifier such as password2 or testP256PrivateKey,
// which heuristic.IsIdentifier rejects for its digits.
func isSecretVariable(value string) bool {
	if (lex.Word | lex.Dot).MatchesAll(value) && strings.HasSuffix(value, "PrivateKey") { // a type name
		return true
	}
	isVariableName := lex.Word.MatchesAll(value) && !lex.Upper.Has(value[0])
	if !isVariableName || strings.Contains(value, "123") || heuristic.RareBigramPercent(value) >= 45 {
		return false
	}
	return EndsInSecretNoun(strings.TrimRight(value, "0123456789")) || Parse(value) == APIKey
}
