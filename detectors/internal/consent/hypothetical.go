package consent

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

var (
	questionWords = match.NewSet("what why how explain describe whether should would does did is was which where who preview")
	// These also start imperatives and conditions, so they mark a question only before a question mark.
	ambiguousQuestionWords = match.NewSet("when are were has have do")
	modalVerbs             = match.NewSet("can could will may might")
	suggestionPrefixes     = splitPhrases([]string{"would you", "why not", "why don't", "how about", "what about", "is it possible", "would it be possible"})

	// An infinitive after one of these is reported, feared or delegated to a program, not requested.
	hypotheticalIntroducers = match.NewSet(`hate afraid scared disaster mistake dangerous risky unsafe wrong bad
		script migration button function endpoint feature option method`)
	consultationWords = match.NewSet("ask confirm warn tell with")
	executionVerbs    = match.NewSet("run execute apply use")
)

// markHypothetical marks the words that speak of an action without asking for it.
func (s sentence) markHypothetical(isQuestion bool) {
	suggests := slices.ContainsFunc(suggestionPrefixes, func(prefix []string) bool { return s.hasPhraseAt(0, prefix, isSameNoun) })
	isHypothetical := !suggests && (questionWords[s[0].text] || isQuestion && s.isInformationQuestion())
	inClause := false
	for i := range s {
		isHypothetical = isHypothetical || s[i].text == "whether" || s[i].text == "how" && s.textAt(i+1) == "to"
		inClause = inClause && !s[i-1].endsClause && !clauseStarters[s[i].text] && s[i].text != "please"
		s[i].isHypothetical = isHypothetical || inClause
		inClause = inClause || s.startsHypotheticalClause(i)
	}
}

// isInformationQuestion distinguishes "can I drop it?" and "will it break?" from the request "can
// you drop it?".
func (s sentence) isInformationQuestion() bool {
	subject := s.textAt(1)
	switch {
	case modalVerbs[s[0].text] && subject == "i":
		return s.textAt(2) != "get" && s.textAt(2) != "have"
	case modalVerbs[s[0].text]:
		return s[0].text == "will" && subject != "you" || strings.HasSuffix(subject, "ing") && subject != "everything"
	}
	return ambiguousQuestionWords[s[0].text] && s.textAt(2) != "mind" || s.textAt(len(s)-2) == "did"
}

// startsHypotheticalClause reports a word after which the clause is no request: "I'll do it", "ask before you do it", "a script to do it".
func (s sentence) startsHypotheticalClause(i int) bool {
	const within = 12
	before, next := s.textAt(i-1), s.textAt(i+1)
	switch s[i].text {
	case "to":
		isOthers := before == "tried" && s.textAt(i-2) != "i" && s.textAt(i-2) != "we" || before == "going" && s.textAt(i-2) == "i'm"
		return isOthers && !desireWords[next] || hypotheticalIntroducers[before] && !s[max(i-within, 0):min(i+within, len(s))].containsAny(executionVerbs)
	case "before":
		return s[max(i-within, 0):i].containsAny(consultationWords)
	case "i'll":
		return !desireWords[next] && !negators[next]
	case "will":
		return before == "i" && !desireWords[next]
	case "you":
		return before == "if" && !modalVerbs[next] && next != "would" && next != "don't" && !desireWords[next]
	case "where":
		return next == "we" || next == "it"
	case "ran":
		return before == "you"
	}
	return s[i].text == "might" && next != "as"
}
