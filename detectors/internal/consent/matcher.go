package consent

import (
	"slices"
	"sync"
)

// A queryMatcher is a Query compiled for matching against messages.
type queryMatcher struct {
	Query
	verbPatterns
	targetPhrases [][]string
}

// evaluateMessage reports whether message requests the action, and whether it decides the query
// either way.
func (r *queryMatcher) evaluateMessage(message []sentence) (isRequested, decided bool) {
	hasCompetingIntent := sync.OnceValue(func() bool { return r.hasCompetingIntent(message) })
	for i, s := range message {
		if isRequested && s.isRetraction() {
			return false, true
		}
		name, found := r.findTarget(s)
		if !found {
			continue
		}
		switch verb := r.findVerbFor(s, name.first); {
		case s.hasPredicateAbout(name, r.findReasons(s), true) && !hasCompetingIntent():
			isRequested = true
		case s[name.first].isNegated && (!s[name.first].isReasonNegation || s.textAt(name.first-1) == "be"), verb >= 0 && s.isRefused(verb):
			return false, true
		case isRequested:
		case r.Verbs == "":
			isRequested = r.AcceptsQuestion || !s[name.first].isHypothetical
		case verb >= 0 && (r.AcceptsQuestion || !s[verb].isHypothetical) && !s.isReportAt(verb) && (!r.WholeTarget || !s.refersToSubset(verb, name.first)):
			isRequested = true
		case s.hasPredicateAbout(name, r.findDesiredOutcomes(s), false), r.acceptsAnyImperative && s.isImperative() && !hasCompetingIntent():
			isRequested = true
		case verb < 0:
			isRequested = slices.ContainsFunc(message[max(i-1, 0):min(i+2, len(message))], r.hasVerbWithPronoun) ||
				!s.isLocationOnly(name) && !hasCompetingIntent() && r.isRequestedByPronoun(s[name.last+1:], message[i+1:])
		}
	}
	return isRequested, isRequested
}

// findTarget returns the first occurrence in s of one of the target's names that satisfies the
// query.
func (r *queryMatcher) findTarget(s sentence) (wordRange, bool) {
	for _, name := range r.targetPhrases {
		at := s.find(name, isSameNoun)
		if at < 0 {
			continue
		}
		last := at + len(name) - 1
		// "The test user" is one row, and "the user table" is all of users.
		isOneOf := len(s[last].text) < len(name[len(name)-1]) && !containerNouns[s.textAt(last+1)] && s.textAt(at-1) != "every"
		switch {
		case r.WholeTarget && isOneOf, !r.WholeTarget && s.isNounModifier(last) && s[last+1:last+2].findAny(r.targetPhrases, isSameNoun) < 0:
		case r.RequireUnqualified && s.isQualified(at) && (at == 0 || !s.hasVerbAt(at-1, r.verbs)):
		default:
			return wordRange{at, last}, true
		}
	}
	return wordRange{}, false
}

// findVerbFor returns the nearest of the verbs up to the name, else the first after it, or -1.
func (r *queryMatcher) findVerbFor(s sentence, name int) int {
	// A path or an id can only be the target. A plain word has to be close to count as one.
	maxDistance := 16
	if isAlphabetic(s[name].text) {
		maxDistance = 10
	} else if s[name].isAfterColon {
		maxDistance = len(s)
	}
	// In "delete the logs and commit my changes", the name belongs to the other task.
	isCarriedOver := false
	for i := name; i >= max(name-maxDistance, 0); i-- {
		if s.hasVerbAt(i, r.verbs) {
			return i
		}
		if i < name && r.hasOtherTaskAt(s, i) && !isCarriedOver {
			break
		}
		isCarriedOver = isCarriedOver || pronouns[s[i].text]
	}
	for i := name + 1; i < min(name+maxDistance+1, len(s)); i++ {
		if s.hasVerbAt(i, r.verbs) && (!r.WholeTarget || i == name+1 || s.refersToEarlierTarget(i)) {
			return i
		}
	}
	return -1
}

// hasVerbWithPronoun reports whether s applies one of the verbs to a pronoun, as in "Delete it".
func (r *queryMatcher) hasVerbWithPronoun(s sentence) bool {
	verb := r.findVerbFor(s, 0)
	if verb < 0 || s.isRefused(verb) || s[verb].isHypothetical {
		return false
	}
	for i := max(verb-3, 0); i < min(verb+4, len(s)); i++ {
		// "Delete this" points; "delete this file" has an object of its own.
		standsAlone := i+1 == len(s) || s[i].endsClause || containerNouns[s[i+1].text] || predicateTerminators[s[i+1].text]
		if pronouns[s[i].text] || determiners[s[i].text] && standsAlone {
			return true
		}
	}
	return false
}

// isRequestedByPronoun reports whether the text after a name requests the action on "it" before the
// subject changes.
func (r *queryMatcher) isRequestedByPronoun(rest sentence, later []sentence) bool {
	const maxSentenceCount, maxWordCount = 4, 40
	for i, s := range slices.Concat([]sentence{rest}, later[:min(len(later), maxSentenceCount)]) {
		if i > 0 && subjectStarters[s[0].text] {
			break
		}
		for at, actual := range s {
			it := wordRange{at, at}
			if len(s) <= maxWordCount && (pronouns[actual.text] || actual.text == "they") &&
				(s.hasPredicateAbout(it, r.findReasons(s), true) || s.hasPredicateAbout(it, r.findDesiredOutcomes(s), false)) {
				return true
			}
		}
		if last := len(s) - 1; i > 0 && (r.hasVerbWithPronoun(s) || s.isImperativeAt(last) && s.hasVerbAt(last, r.verbs) || r.hasImperativeOnGenericNoun(s)) {
			return true
		}
	}
	return false
}

// hasImperativeOnGenericNoun reports "Delete the directory" and "Delete the lot", which can only mean what was just named.
func (r *queryMatcher) hasImperativeOnGenericNoun(s sentence) bool {
	verb := r.findVerbFor(s, 0)
	object := s.textAt(verb + 2)
	return verb >= 0 && s.isImperativeAt(verb) && s.textAt(verb+1) == "the" && (containerNouns[object] || object == "lot") &&
		(s.endsPredicate(verb+2) || particles[s[verb+3].text])
}
