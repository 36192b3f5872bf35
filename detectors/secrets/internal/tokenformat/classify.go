package tokenformat

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// The kinds in formats.txt that need additional logic.
const (
	KindAWSKeyID    = "AWS_KEY_ID"
	kindCratesToken = "CRATES_TOKEN"
	kindSlackToken  = "SLACK_TOKEN"
	kindSKKey       = "SK_KEY"
)

// Classify returns the class of a token with this format, or 0 if body is not a token's. prefixLen is
// the length of the prefix before body, and rest is the text after it.
func (f *Format) Classify(body string, prefixLen int, rest string) finding.Class {
	if len(body) < min(f.MinLen, lex.MinFragmentLen) || heuristic.IsPlaceholderBody(body) || f.isFalsePositive(body, rest) {
		return 0
	}
	hasDistinctPrefix := prefixLen > 3
	if len(body) < f.MinLen {
		isTruncated := (hasDistinctPrefix || HasTruncationMarker(rest)) && !lex.Word.HasAt(rest, 0)
		if isTruncated && isRandomFragment(body) {
			return finding.Sensitive
		}
		return 0
	}
	switch {
	case !f.isPlausibleBody(body, hasDistinctPrefix), f.Kind == kindSKKey && isSSHAlgorithm(body):
		return 0
	case heuristic.IsDummy(body):
		return finding.Sensitive
	}
	return finding.Credential
}

// isFalsePositive applies stricter tests to the formats whose prefixes also start ordinary words.
func (f *Format) isFalsePositive(body, rest string) bool {
	switch f.Kind {
	case KindAWSKeyID:
		return len(body) > f.TypicalLen || lex.Lower.HasAt(rest, 0)
	case kindCratesToken:
		return len(body) != f.TypicalLen && !HasTruncationMarker(rest) || heuristic.RareBigramPercent(body) < 45
	}
	return false
}

// isPlausibleBody reports whether body, which has at least MinLen bytes, looks generated.
func (f *Format) isPlausibleBody(body string, hasDistinctPrefix bool) bool {
	switch {
	case heuristic.LooksRandom(body),
		f.Kind == KindAWSKeyID && (lex.Digit.MatchesAny(body) || heuristic.RareBigramPercent(body) >= 20),
		f.Kind == kindSlackToken && lex.Digit.Has(body[0]),
		len(body) >= f.TypicalLen && hasDistinctPrefix && heuristic.RareBigramPercent(body) >= 25:
		return true
	}
	return lex.Digit.MatchesAny(body) && !heuristic.IsSlug(body)
}

func isRandomFragment(body string) bool {
	isMixedHex := lex.Hex.MatchesAll(body) && lex.Letter.MatchesAny(body) && lex.Digit.MatchesAny(body)
	return isMixedHex || heuristic.RareBigramPercent(body) >= 40
}

// isSSHAlgorithm reports whether "sk-" and body form the name of an OpenSSH algorithm.
func isSSHAlgorithm(body string) bool {
	return strings.Contains(body, "nistp") || strings.HasPrefix(body, "ssh-")
}

// HasTruncationMarker reports whether rest, the text after a token, says that the token was truncated.
func HasTruncationMarker(rest string) bool {
	rest = strings.TrimLeft(lex.Truncate(rest, 32), " \n[<(")
	return lex.HasAnyPrefix(rest, "...", "…", "***") || match.ContainsAnyFold(rest, "truncated")
}

// IsInsideBase64 reports whether offset i of text continues base64 data, where any prefix occurs by chance.
func IsInsideBase64(text string, i int) bool {
	const minSampleLen = 24
	start := lex.Base64Any.WordStart(text, i, 2*minSampleLen)
	if i-start >= minSampleLen {
		return isBase64Data(text[start:i])
	}
	// In folded base64 the previous line is as long as this one, and is not itself a token.
	const minLineLen, maxLineLen = 56, 200
	lineBreak, ok := lex.FindLineBreakBefore(text, start, 0)
	if !ok {
		return false
	}
	previousLine := text[lex.Base64Any.WordStart(text, lineBreak.Start, maxLineLen):lineBreak.Start]
	lineLen := lex.Base64Any.RunEndMax(text, start, maxLineLen) - start
	isLastLine := start < i && lineLen < len(previousLine)
	isFolded := len(previousLine) >= minLineLen && (lineLen == len(previousLine) || isLastLine)
	return isFolded && isBase64Data(previousLine) && CountMissingBytes(previousLine) < 0
}

func isBase64Data(run string) bool {
	classes := lex.CollectClasses(run)
	return classes&lex.UpperNonHex != 0 && classes&lex.LowerNonHex != 0 && heuristic.RareBigramPercent(run) >= 45
}
