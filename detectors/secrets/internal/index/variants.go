package index

import (
	"strings"
	"unicode"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/rules"
	"github.com/tracegate/tracegate/detectors/secrets/internal/tokenformat"
)

// A variant is a string whose occurrence reveals a learned value.
type variant struct {
	text       string
	value      string // the canonical value
	label      Label
	ignoreCase bool
	wholeWord  bool // it matches only as a whole word

	// An anchor is only a part of a value. It locates the value in JSON, where the rest may be escaped.
	isAnchor              bool
	byteBefore, byteAfter byte // next to the anchor in the value, or 0

	// randomStart is the offset from which text is random, so that any long fragment is a leak, or -1.
	randomStart int
	// minFragmentLen is set for keys, which share shorter fragments with unrelated text.
	minFragmentLen int
}

// buildVariants returns the variants of value. It returns none for a weak value, which is masked only
// where a rule finds it.
func buildVariants(value string, label Label) (variants []variant) {
	template := variant{
		value: value, label: label, ignoreCase: finding.IsCaseInsensitiveKind(label.Kind), wholeWord: true,
		randomStart: -1, minFragmentLen: computeMinFragmentLen(value, label.Kind),
	}
	addVariant := func(text string) {
		if len(text) >= match.MinKeywordLen {
			template.text = text
			variants = append(variants, template)
		}
	}
	isPersonal := label.Class == finding.Personal
	switch {
	case label.Kind == finding.KindPrivateKey:
		template.wholeWord, template.randomStart = false, 0
		for line := range strings.FieldsSeq(value) {
			if len(line) >= 2*rules.MinKeyLineLen && heuristic.LooksRandom(line) && !strings.Contains(line, "AAAA") {
				addVariant(line)
			}
		}
		return variants
	case isPersonal && isCommonName(value), label.Kind == finding.KindName && !strings.Contains(value, " "),
		label.Kind != finding.KindRedacted && !isPersonal && isWeakValue(value):
		return nil
	case isPersonal:
		for _, separator := range [...]string{"-", "_", "."} {
			if joined := strings.NewReplacer(" ", separator, ".", separator, "_", separator).Replace(value); joined != value {
				addVariant(joined)
			}
		}
	case heuristic.LooksRandom(value) && len(value) >= lex.MinFragmentLen, len(value) >= 2*lex.MinFragmentLen && !heuristic.IsSlug(value):
		template.wholeWord, template.randomStart = false, findRandomStart(value)
		if heuristic.IsUUID(value) || label.Class == finding.AccountID {
			template.randomStart = -1
		}
	case label.Kind == finding.KindRedacted:
		template.wholeWord = len(value) < 8
	}
	addVariant(value)
	if template.ignoreCase && lex.NonASCII.MatchesAny(value) { // matching folds only ASCII
		addVariant(strings.ToUpper(value))
		addVariant(capitalizeWords(value))
	}
	if strings.Contains(value, " ") {
		addVariant(strings.ReplaceAll(value, " ", "+"))
	}
	return variants
}

func capitalizeWords(name string) string {
	previous := ' '
	return strings.Map(func(r rune) rune {
		startsWord := !unicode.IsLetter(previous)
		previous = r
		if startsWord {
			return unicode.ToTitle(r)
		}
		return r
	}, name)
}

// computeMinFragmentLen returns a length that exceeds the structure which a private key shares with public
// keys and certificates. It returns 0 for other values.
func computeMinFragmentLen(value, kind string) int {
	// The object identifiers of RSA and of elliptic curves, in hex and at each base64 alignment.
	switch {
	case match.ContainsAnyFold(value, "2a864886f70d", "2a8648ce3d"):
		return 4 * rules.MinKeyLineLen
	case kind == finding.KindPrivateKey, lex.ContainsAny(value, "KoZIhvcN", "qGSIb3D", "qhkiG9w", "KoZIzj0", "qGSM49", "qhkjOP"):
		return 2 * rules.MinKeyLineLen
	}
	return 0
}

// findRandomStart returns the length of the token prefix or JWT header, which other tokens share.
func findRandomStart(value string) int {
	if strings.HasPrefix(value, "eyJ") {
		return strings.IndexByte(value, '.') + 1
	}
	_, prefixLen := tokenformat.Lookup(value)
	return prefixLen
}
