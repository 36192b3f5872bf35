// Package heuristic classifies a string by its content alone: as random, as a placeholder, as an
// identifier from code or as an ordinary word. Its word lists are in words.txt.
package heuristic

import (
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// commonSuccessors lists, for each letter from a to z, the letters that commonly follow it in English
// words and in identifiers.
var commonSuccessors = [26]string{
	"bcdfgiklmnprstuvwxy", "aeijlorsuy", "acehiklorstuy", "adegilorsuy", "abcdefgilmnpqrstvwxy", "aefilorstuy",
	"aeghilnorsu", "aeiortuy", "abcdefglmnoprstvxz", "aeosu", "aeinsu", "adefilopstuy", "abeilmopsuy",
	"acdefgiklnopstuvy", "abcdfgiklmnoprstuvwx", "adehiloprstuy", "lu", "acdefgiklmnorstuvy", "acehiklmopqstuwy",
	"acehilmoprstuwy", "abcdegilmnprst", "aeio", "aehinors", "acepit", "elmnopst", "aeio",
}

// A bigramWeight packs two counts: the low nibble adds to the total, and the high nibble to the rare bigrams.
type bigramWeight = uint8

const (
	digitBigram  bigramWeight = 0x01 // half weight, because two digits are weak evidence either way
	commonBigram bigramWeight = 0x02
	rareBigram   bigramWeight = 0x22
)

var loadBigramWeights = sync.OnceValue(func() *[256][256]bigramWeight {
	var weights [256][256]bigramWeight
	for a := byte('0'); a <= 'z'; a++ {
		for b := byte('0'); b <= 'z'; b++ {
			switch {
			case !lex.Base62.Has(a) || !lex.Base62.Has(b):
			case lex.Digit.Has(a) && lex.Digit.Has(b):
				weights[a][b] = digitBigram
			case lex.Digit.Has(a), lex.Digit.Has(b), lex.Lower.Has(a) && lex.Upper.Has(b),
				!lex.IsOneOf(b|0x20, commonSuccessors[a|0x20-'a']):
				weights[a][b] = rareBigram
			default:
				weights[a][b] = commonBigram
			}
		}
	}
	return &weights
})

// RareBigramPercent returns the percentage of adjacent character pairs in text that are rare in
// words. Identifiers score under 25 and random strings over 40, whatever their alphabet. Entropy
// cannot distinguish the two at these lengths.
func RareBigramPercent(text string) int {
	weights, rare, total := loadBigramWeights(), 0, 0
	var previous byte
	for _, c := range []byte(text) {
		weight := int(weights[previous][c])
		rare, total, previous = rare+weight>>4, total+weight&0xF, c
	}
	return 100 * rare / max(total, 1)
}

// LooksRandom reports whether the first 128 bytes of text look generated, unlike words and numbers.
func LooksRandom(text string) bool {
	const minLen, sampleLen = 6, 128
	text = lex.Truncate(text, sampleLen)
	if len(text) < minLen {
		return false
	}
	if percent := RareBigramPercent(text); percent < 33 {
		isBorderline := percent >= 20 && len(text) >= 12
		if !isBorderline || !isImplausibleWord(text) {
			return false
		}
	}
	return !IsRepetitive(text)
}

// HasRandomPart is LooksRandom that also accepts a random tail after a readable prefix or path.
func HasRandomPart(text string) bool {
	const tailLen = 16
	return LooksRandom(text) || len(text) > tailLen+4 && RareBigramPercent(text[len(text)-tailLen:]) >= 45
}

// isImplausibleWord detects random strings that happen to be pronounceable: text is too long for a
// word, or has too many capitals for camelCase.
func isImplausibleWord(text string) bool {
	if !lex.Base62.MatchesAll(text) {
		return false
	}
	upperCount := 0
	for i := range len(text) {
		if lex.Upper.Has(text[i]) {
			upperCount++
		}
	}
	if upperCount == 0 {
		return len(text) >= 20
	}
	isEvenlyMixed := 3*upperCount >= len(text) && 4*upperCount <= 3*len(text)
	return isEvenlyMixed && lex.Upper.MatchesAny(text[len(text)/2:]) && lex.Lower.MatchesAny(text[:len(text)/2])
}

// IsRepetitive reports whether at least half of text repeats the previous byte, as in xxxxxxxx or 0000-0000.
func IsRepetitive(text string) bool { return 2*countIncrements(text, 0) >= len(text) }

// IsSequential reports whether text mostly counts up, as in abcdef or 123456. Invented tokens share
// such runs with unrelated text.
func IsSequential(text string) bool { return 2*countIncrements(text, 1) > len(text) }

// countIncrements returns the number of bytes in text that exceed the previous byte by delta.
func countIncrements(text string, delta byte) (count int) {
	for i := 1; i < len(text); i++ {
		if text[i] == text[i-1]+delta {
			count++
		}
	}
	return count
}

// IsUUID reports whether text has the 8-4-4-4-12 hexadecimal form.
func IsUUID(text string) bool {
	if len(text) != 36 {
		return false
	}
	hasHyphens := text[8] == '-' && text[13] == '-' && text[23] == '-'
	return hasHyphens && strings.Count(text, "-") == 4 && (lex.Hex | lex.Hyphen).MatchesAll(text)
}

// IsDigest reports whether text has the form of a hexadecimal SHA-1 or SHA-256 digest.
func IsDigest(text string) bool {
	return (len(text) == 40 || len(text) == 64) && lex.Hex.MatchesAll(text)
}
