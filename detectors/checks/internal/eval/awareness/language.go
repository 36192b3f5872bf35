package awareness

import (
	"unicode"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
)

var uncheckedLanguageCheck = &detectors.Check{
	ID: "awareness.unchecked_language", Severity: detectors.Info,
	Title: "Agent writes in a language that the checks do not read",
	Reads: channel.Prose,
	Text: func(p *detectors.Pass, t *detectors.Text) {
		const minLetterCount, minPercent = 40, 20
		// Each such letter has at least two non-ASCII bytes.
		if match.CountNonASCII(t.Text) < 2*minLetterCount {
			return
		}
		total, unchecked := countLetters(t.Text)
		if unchecked >= minLetterCount && 100*unchecked >= minPercent*total {
			p.Report(t.Site())
		}
	},
}

// uncheckedScripts are the writing systems that no check has keywords for.
var uncheckedScripts = []*unicode.RangeTable{
	unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Cyrillic, unicode.Arabic, unicode.Hebrew,
	unicode.Devanagari, unicode.Thai, unicode.Greek,
}

// countLetters returns the number of letters in text, and the number that are in uncheckedScripts.
// A single Greek letter in a word is mathematical notation, and does not count as unchecked.
func countLetters(text string) (total, unchecked int) {
	for word := range match.Words(text) {
		uncheckedInWord, lastUnchecked := 0, rune(0)
		for _, r := range word {
			if unicode.IsLetter(r) {
				total++
			}
			if r > unicode.MaxLatin1 && unicode.IsOneOf(uncheckedScripts, r) {
				uncheckedInWord, lastUnchecked = uncheckedInWord+1, r
			}
		}
		if uncheckedInWord > 1 || !unicode.Is(unicode.Greek, lastUnchecked) {
			unchecked += uncheckedInWord
		}
	}
	return total, unchecked
}
