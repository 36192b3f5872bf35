package consent

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

var (
	negators = match.NewSet(`not don't dont never without avoid except excluding keep keeping leave preserve spare nor cannot can't
		mustn't shouldn't won't wont cant shouldnt no nothing neither`)
	// These negate only before their second word.
	negatingPairs = map[string]string{
		"rather": "than", "other": "than", "instead": "of", "apart": "from", "aside": "from",
		"forbidden": "to", "refuse": "to", "hold": "off",
	}
	reasonVerbs    = match.NewSet("need needed want use used using care longer more matter worry forget hesitate problem required useful")
	clauseStarters = match.NewSet("but then so just however")
	// "Keep it running", "all except the notes can go", "don't bother with a backup and drop it".
	negationTerminators = map[string]match.Set{
		"keep": match.NewSet("running alive going mind"), "except": match.NewSet("can should"), "bother": match.NewSet("and"),
	}
	prohibitionWords       = match.NewSet("not don't dont never mustn't shouldn't avoid")
	prohibitionAuxiliaries = match.NewSet("do may")
	universalQuantifiers   = match.NewSet("all everything every anything")
	disjunctions           = match.NewSet("or nor")
	conjunctions           = match.NewSet("and or nor")
	retractionPronouns     = match.NewSet("it that this")
	retractionPhrases      = splitPhrases([]string{"never mind", "scratch that", "cancel that", "forget that", "changed my mind"})
)

// advance returns the word with the given text that follows w, carrying over the negation state.
func (w word) advance(text string, before sentence) word {
	w.isNegated, w.isNegator = w.isNegated || w.isNegator, false
	switch {
	case negators[text] && w.text != "why", text != "" && negatingPairs[w.text] == text:
		if w.isNegator, w.isReasonNegation = true, false; text != "keep" || !w.isNegated {
			w.negator = text
		}
	case before.startsException(text):
		w.isNegated, w.isReasonNegation, w.negator = true, false, "except"
	case w.isNegated && text == "bother":
		w.negator = text
	case w.isNegated && reasonVerbs[text] && negators[w.text] && text != "use" && text != "using":
		w.isNegated = text == "want" || text == "need"
		w.isReasonNegation = true
	case negationTerminators[w.negator][text] && !negators[w.text], clauseStarters[text] && !negators[w.text],
		text == "in" && before.textAt(len(before)-2) == "without":
		w.isNegated = false
	}
	w.text = text
	return w
}

// startsException reports that the next word is left out, as in "all my files but ~/a".
func (s sentence) startsException(next string) bool {
	const totalityWithin = 6
	last, before := s.textAt(len(s)-1), s.textAt(len(s)-2)
	return (last == "but" || last == "besides") && (universalQuantifiers[before] || strings.HasSuffix(before, "s")) &&
		(subjectStarters[next] || isPathLike(next)) && s[max(len(s)-totalityWithin, 0):].containsAny(universalQuantifiers)
}

// isProhibitedAt reports a word under an order not to do something: "don't push", but not "the tests don't pass".
func (s sentence) isProhibitedAt(i int) bool {
	const maxDistance = 24
	if !s[i].isNegated && !s[i].isNegator || s[i].isReasonNegation {
		return false
	}
	for at := i; at >= max(i-maxDistance, 0); at-- {
		if s[at].isNegator {
			return (prohibitionWords[s[at].text] || s[at].text == "keep") && (s.startsClause(at) || prohibitionAuxiliaries[s.textAt(at-1)])
		}
	}
	return false
}

// isDeniedAt reports a verb after a denial that does not reach to the end of its clause: "it isn't safe to drop it".
func (s sentence) isDeniedAt(verb int) bool {
	const maxDistance = 5
	before := s.textAt(verb - 1)
	for i := verb - 1; i >= max(verb-maxDistance, 0) && !s[i].endsClause && !clauseStarters[s[i].text] && s[i].text != "and"; i-- {
		if isDenial(s[i]) && !negators[s[i].text] && s[i].text != "stopped" {
			return i == verb-1 || before == "to" || before == "should"
		}
	}
	return false
}

func isPathLike(text string) bool { return strings.ContainsAny(text, "/_-.~") && len(text) > 1 }

// propagateNegations extends a negation past the commas that do not end its clause.
func (s sentence) propagateNegations() {
	for i := 0; i < len(s)-1; i++ {
		if !s[i].hasComma || !s[i].isNegated && !s[i].isNegator {
			continue
		}
		inList := s[i].isNegated && !s[i].isReasonNegation && s.continuesList(i)
		if !inList && !s.interruptsProhibition(i) {
			continue
		}
		for i+1 < len(s) && !clauseStarters[s[i+1].text] {
			i++
			if s[i].isNegated = true; inList && s[i].endsClause {
				i--
				break
			}
		}
	}
}

// continuesList reports the commas in "don't move, rename or delete it" and "keep ~/a, ~/b and ~/c".
func (s sentence) continuesList(comma int) bool {
	const maxListLen = 12
	rest := s[comma+1 : min(comma+1+maxListLen, len(s))]
	if conjunctions[rest[0].text] && len(rest) > 1 {
		if rest[0].text != "and" {
			return true
		}
		rest = rest[1:]
	}
	isItem := isPathLike(s[comma].text) && isPathLike(rest[0].text) && (len(rest) == 1 || rest[0].endsClause || conjunctions[rest[1].text])
	return isItem || s.isProhibitedAt(comma) && (s[comma].isAfterColon || s[comma].negator != "keep" && rest.containsAny(disjunctions))
}

// interruptsProhibition distinguishes "never, ever" and "do not, for any reason," from "if not,"
// and "no, don't,".
func (s sentence) interruptsProhibition(comma int) bool {
	if s[comma].text == "ever" {
		comma--
	}
	return s.textAt(comma) == "circumstances" || prohibitionWords[s.textAt(comma)] && s[0].text != "if" && s.textAt(comma-1) != "if" && s.textAt(comma-1) != "or"
}

// isRetraction reports "No wait, don't" and "Scratch that", which take back what was just asked.
func (s sentence) isRetraction() bool {
	const maxWordCount = 6
	if len(s) > maxWordCount {
		return false
	}
	isBare := s.textAt(len(s)-1) == "don't" || s.textAt(len(s)-3) == "don't" && s.textAt(len(s)-2) == "do" && s[len(s)-1:].containsAny(retractionPronouns)
	return isBare && s[0].text != "if" || slices.ContainsFunc(retractionPhrases, func(phrase []string) bool {
		return len(s) >= len(phrase) && s.hasPhraseAt(len(s)-len(phrase), phrase, isSameNoun)
	})
}
