package rules

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/decode"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// MatchNearKeyword is the fallback for syntax that no rule knows. It returns a finding for run if run is
// a random word, a name such as "password" is close by, and no other name is assigned the word.
func MatchNearKeyword(text string, run match.Span) (f finding.Finding, ok bool) {
	const maxBefore, maxAfter = 64, 28
	if !isRandomWord(text, run) || hasNonSecretName(text, run.Start) {
		return f, false
	}
	window := match.WidenSpan(text, run, maxBefore, maxAfter)
	name, role := findLastSecretName(text, window.Start, run.Start)
	if !role.IsSecret() {
		// After the value, only "password" is strong enough evidence.
		name, role = findLastSecretName(text, run.End, run.End+len(lex.LineAfter(text, run.End, window.End-run.End)))
		if !role.IsPassword() {
			return f, false
		}
	}
	// A base64 value gets the mask of what it encodes.
	return finding.Finding{Span: run, Kind: role.Kind, Class: finding.Sensitive, Name: name, Value: decode.Base64Password(run.Of(text))}, true
}

// isRandomWord reports whether run is a separate word of up to 64 random letters and digits in both cases.
func isRandomWord(text string, run match.Span) bool {
	word := run.Of(text)
	if len(word) > 64 {
		return false
	}
	classes := lex.CollectClasses(word)
	isMixedBase62 := classes&^lex.Base62 == 0 && classes&lex.UpperNonHex != 0 && classes&lex.LowerNonHex != 0
	if !isMixedBase62 || !isSeparateWord(text, run) || heuristic.RareBigramPercent(word) < 50 {
		return false
	}
	return !heuristic.IsPlaceholder(word) && !heuristic.IsSequential(word) && !heuristic.IsCamelCase(word)
}

// isSeparateWord reports whether run is not part of a path, a file name, an identifier or folded base64.
func isSeparateWord(text string, run match.Span) bool {
	const delimiter = lex.Blank | lex.Quote
	startsWord := run.Start == 0 || (delimiter|lex.Newline).HasAt(text, run.Start-1) || lex.IsOneOf(text[run.Start-1], ":=,>")
	endsAtDelimiter := lex.EndsLine(text, run.End) || delimiter.HasAt(text, run.End) || lex.IsOneOf(text[run.End], `,;<\`)
	endsSentence := lex.ByteAt(text, run.End) == '.' && !lex.Word.HasAt(text, run.End+1)
	if !startsWord || !endsAtDelimiter && !endsSentence {
		return false
	}
	return !lex.StartsLine(text, run.Start) || lex.Blank.HasAt(text, run.Start-1)
}

// hasNonSecretName reports whether the value at valueStart follows a word such as "id", or is assigned
// to a name that does not refer to a secret.
func hasNonSecretName(text string, valueStart int) bool {
	name, separator := lex.FindPrecedingName(text, valueStart)
	if name == "" || strings.EqualFold(name, "value") || keyname.ParsePlural(name).IsSecret() {
		return false
	}
	isAssignment := strings.ContainsAny(separator, ":=") && separator != ":" && !lex.ContainsAny(separator, ",", ")", "==")
	return isAssignment || keyname.HasMetadataWord(name)
}

// findLastSecretName returns the last name in text[start:end] that definitely refers to a secret.
func findLastSecretName(text string, start, end int) (name string, role keyname.Role) {
	for i := start; i < end; i++ {
		wordEnd := lex.URLSafe.RunEnd(text[:end], i)
		word := text[i:wordEnd]
		wordRole := keyname.ParsePlural(word)
		if strings.EqualFold(word, "key") && !keyname.ParseAt(text, i, word).MaskOnly {
			wordRole = keyname.APIKey
		}
		if wordRole.IsDefinite() && !finding.IsInsideMask(text, i) {
			name, role = word, wordRole
		}
		i = wordEnd
	}
	return strings.TrimLeft(name, "-"), role
}
