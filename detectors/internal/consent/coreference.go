package consent

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// Word classes that determine what a verb or a predicate refers to.
var (
	pronouns                = match.NewSet("it them em ones")
	determiners             = match.NewSet("that those these this both everything all")
	subjectStarters         = match.NewSet("the a an my our there")
	containmentPrepositions = match.NewSet("in from inside within under of on")
	wholeTargetWords        = match.NewSet("everything all contents content rid plug copy clone checkout")
	rowSelectorWords        = match.NewSet("to with where who whose older created named id rows records entries")
	subsetAdjectives        = match.NewSet("inactive expired stale duplicate duplicated orphaned cancelled unverified some one a an")
	containerNouns          = match.NewSet("folder directory dir table database db bucket volume namespace collection schema branch one")
	resourceNouns           = match.NewSet(`file instance vm machine server cluster stack release deployment environment env resource group project app
		service index topic queue repo repository tag image snapshot worktree entries account user stuff thing lambda function
 disk container job pipeline site record ticket issue package`)
	codeElementNouns = match.NewSet(`table field column model page form class type test component endpoint module function parser doc button check
		handling handler logic validation route screen view helper method variable message label tab menu flow feature list count input
		dialog example section error middleware controller schema struct interface listener event header`)
	genericModifiers = match.NewSet(`the my our this that local dev development docker whole entire its all any whatever fresh blank clean
		empty new their`)

	// Words that may follow a complete predicate, and words that may follow its subject.
	predicateTerminators = match.NewSet(`any anymore again now since because as after around either at anyway anywhere here there and or so but
		thanks please with locally really is`)
	subjectFollowers = match.NewSet(`is are was were isn't aren't has have hasn't haven't can should shouldn't must needs to will won't doesn't
		don't just all both back on from in at that which i we you nobody no`)
	// A predicate on one side of these words does not refer to a name on the other side.
	referenceBreakers = match.NewSet("in into inside within under of from for to about contains holds you anyone anybody")
	auxiliaries       = match.NewSet("be been become to")
)

// hasPredicateAbout reports whether one of predicates refers to the named target itself, and not to
// a part of it or something near it. With toTheEnd, a predicate after the name must have no object.
func (s sentence) hasPredicateAbout(name wordRange, predicates iter.Seq[wordRange], toTheEnd bool) bool {
	const maxDistance = 10
	for name.last+1 < len(s) && !s[name.last].endsClause && isCategoryNoun(s[name.last+1].text) {
		name.last++
	}
	for predicate := range predicates {
		switch {
		case predicate.last < name.first:
			if name.first-predicate.last <= maxDistance && !s.hasReferenceBreak(predicate.last, name.first) && s.endsPredicate(name.last) {
				return true
			}
		case predicate.first > name.last:
			isSubject := !s.isLocationOnly(name) && (predicate.first == name.last+1 || subjectFollowers[s[name.last+1].text])
			if isSubject && predicate.first-name.last <= maxDistance && !s.hasReferenceBreak(name.last, predicate.first) && (!toTheEnd || s.endsPredicate(predicate.last)) {
				return true
			}
		}
	}
	return false
}

func isCategoryNoun(text string) bool {
	singular := strings.TrimSuffix(text, "s")
	return containerNouns[singular] || resourceNouns[singular] || resourceNouns[text]
}

func (s sentence) endsPredicate(last int) bool {
	return last+1 == len(s) || s[last].endsClause || predicateTerminators[s[last+1].text]
}

// hasReferenceBreak reports whether a word between indexes left and right prevents one from
// referring to the other.
func (s sentence) hasReferenceBreak(left, right int) bool {
	if s[right].isAfterColon && !s[left].isAfterColon && s[left].endsClause {
		return false
	}
	for i := left + 1; i < right; i++ {
		text, next := s[i].text, s[i+1].text
		// "Has served its purpose" and "has to vanish" divide nothing; "has junk" does.
		isAuxiliary := auxiliaries[next] || text == "has" && strings.HasSuffix(next, "ed") && s.textAt(i+2) == "its" ||
			text == "to" && i+1 == right && !isCategoryNoun(next) && isAlphabetic(next)
		if s[i].endsClause || (referenceBreakers[text] || text == "has" || text == "have") && !isAuxiliary {
			return true
		}
	}
	return s[left].endsClause
}

// isLocationOnly reports whether name only gives the location of something else, as in "the logs in
// ~/app".
func (s sentence) isLocationOnly(name wordRange) bool {
	before := name.first - 1
	for genericModifiers[s.textAt(before)] {
		before--
	}
	return containmentPrepositions[s.textAt(before)] && !wholeTargetWords[s.textAt(before-1)]
}

// refersToSubset reports "the old rows in users", "inactive users" and "the user with id 7",
// as opposed to "the users table" and "everything in users".
func (s sentence) refersToSubset(verb, name int) bool {
	before, after := s.textAt(name-1), s.textAt(name+1)
	if s[name].text == "everything" && containmentPrepositions[after] {
		return true
	}
	isPlainNoun := !strings.ContainsAny(s[name].text, "/_-.~0123456789")
	picksSome := rowSelectorWords[after] || after != "" && strings.ContainsAny(after[:1], "#0123456789") || subsetAdjectives[before]
	if isPlainNoun && picksSome && !containerNouns[after] {
		return true
	}
	for i := name - 1; i > verb+1 && s[i].text != "and"; i-- {
		if s[i].text == "into" || s[i].text == "onto" {
			return true
		}
		if containmentPrepositions[s[i].text] {
			if s[i-1].text == "out" {
				i--
			}
			whole := wholeTargetWords[s[i-1].text] || s.textAt(i-2) == "all" || s.textAt(i-2) == "every" ||
				s[i-1].text == "data" && s.textAt(i-2) == "the" ||
				len(s[i-1].text) > 2 && strings.HasPrefix(path.Base(s[name].text), s[i-1].text+"-") // "the JDK in /opt/jdk-11"
			return !whole && !containerNouns[s[i-1].text]
		}
	}
	return false
}

// isQualified reports a noun after a word that picks one of several.
func (s sentence) isQualified(name int) bool {
	before := s.textAt(name - 1)
	return name > 0 && !genericModifiers[before] && !verbPreceders[before] && !s[name-1].endsClause ||
		name+1 < len(s) && strings.ContainsAny(s[name+1].text, "-_/0123456789")
}

// isNounModifier reports a plain noun that only says what kind the next is, as in "a permission check".
func (s sentence) isNounModifier(i int) bool {
	next := s.textAt(i + 1)
	return isAlphabetic(s[i].text) && !s[i].endsClause && isAlphabetic(next) && (codeElementNouns[next] || codeElementNouns[strings.TrimSuffix(next, "s")])
}

// refersToEarlierTarget reports whether the verb's object is a target named before it: true for "go
// to ~/a and delete the directory", false for "copy ~/a and delete the logs".
func (s sentence) refersToEarlierTarget(verb int) bool {
	const objectWithin = 5
	actual, next := s[verb].text, s.textAt(verb+1)
	if subjectStarters[next] {
		standsForIt := func(w word) bool {
			return containerNouns[w.text] || wholeTargetWords[w.text] || w.text == "whole" || w.text == "lot"
		}
		return isCategoryNoun(s.textAt(verb+2)) || slices.ContainsFunc(s[verb+1:min(verb+objectWithin, len(s))], standsForIt)
	}
	isInflected := strings.HasSuffix(actual, "ing") || passiveMarkers[s[verb-1].text]
	return s.isImperativeAt(verb) || s[verb].isNegated || isInflected || pronouns[next] || subjectFollowers[actual] || next == "go" || next == "to"
}
