package consent

import (
	"iter"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// verbPatterns is the parsed form of [Query.Verbs].
type verbPatterns struct {
	verbs, outcomes, reasons, denials [][]string
	acceptsAnyImperative              bool
}

func parseVerbPatterns(list string) (w verbPatterns) {
	marked := map[byte]*[][]string{'=': &w.outcomes, '~': &w.reasons, '!': &w.denials}
	for phrase := range strings.FieldsSeq(list) {
		if phrase == "*" {
			w.acceptsAnyImperative = true
			continue
		}
		kind := &w.verbs
		if own, ok := marked[phrase[0]]; ok && len(phrase) > 1 {
			kind, phrase = own, phrase[1:]
		}
		*kind = append(*kind, strings.Split(phrase, "_"))
		if strings.Contains(strings.TrimLeft(phrase, "-"), "-") {
			*kind = append(*kind, strings.FieldsFunc(phrase, isWordJoiner))
		}
	}
	return w
}

// filterByMessage leaves out the phrases that a message cannot have.
func (w verbPatterns) filterByMessage(m *message) verbPatterns {
	for _, kind := range []*[][]string{&w.verbs, &w.outcomes, &w.reasons, &w.denials} {
		all := *kind
		*kind = nil
		for _, phrase := range all {
			if m.mayContainPhrase(phrase) {
				*kind = append(*kind, phrase)
			}
		}
	}
	return w
}

func (w *verbPatterns) isEmpty() bool {
	return len(w.verbs)+len(w.outcomes)+len(w.reasons)+len(w.denials) == 0
}

// A wordRange is an inclusive range of word indexes in a sentence.
type wordRange struct{ first, last int }

var (
	nounPreceders   = match.NewSet("the a an any is are was were would will from of my its their")
	verbPreceders   = match.NewSet("and then please to you also now just should must can or")
	particles       = match.NewSet("away out down off up back")
	passiveMarkers  = match.NewSet("be it them get")
	desireWords     = match.NewSet("want need needs like should must make give get let let's start set put take bring pretend ought to expect be")
	subjectPronouns = match.NewSet("i we you he she they someone")
	statementVerbs  = match.NewSet("is are was were isn't aren't has have had seems looks keeps fails failed doesn't won't can't")
	denialWords     = match.NewSet("no not never nobody nothing none neither stopped dont")

	// Common tasks. A message that requests one of them does not also request an action indirectly.
	taskVerbs = match.NewSet(`add analyse analyze archive audit back backup benchmark build change check clone commit compare compress convert copy
		count create debug deploy describe diagnose document download draft edit examine explain export extract figure find fix flag format
		generate identify implement improve import inspect investigate label lint list log look mark measure merge migrate monitor move note open
		optimise optimize plan port print profile proofread publish push read rebase recover refactor remember rename replace report review rewrite
		reproduce resolve restart
		save scan search see send share show simplify speed summarise summarize tag tell test translate undo update upgrade upload verify write zip`)
	hedgeWords = match.NewSet(`but however though although still yet careful important maybe might perhaps probably thinks unsure later
		if unless think believe said claims`)

	nounLikeVerbs         = match.NewSet("torch blast bin junk axe lose")
	directionPrepositions = match.NewSet("to in into on onto through under")
	gerundPreceders       = match.NewSet("it stop stopped kept been from")
	regretWords           = match.NewSet("mistake disaster bad dangerous risky wrong break breaks broke")
	dependencyVerbs       = match.NewSet("use need require")
)

func (s sentence) hasVerbAt(i int, verbs [][]string) bool {
	actual, before := s[i].text, s.textAt(i-1)
	return slices.ContainsFunc(verbs, func(verb []string) bool {
		if actual == "" || actual[0] != verb[0][0] || !isInflectionOf(actual, verb[0]) {
			return false
		}
		if isNoun := nounPreceders[before] && !s[i-1].endsClause && s.textAt(i-2) != "care"; isNoun {
			return false
		}
		// A pasted log contains no imperatives, and "torch" in "install torch" is a noun.
		if s[i].isInCodeBlock && i > 0 && before != "sudo" || nounLikeVerbs[actual] && !s.startsClause(i) && !negators[before] && before != "we" {
			return false
		}
		// "It can go" discards; "it can go in the report" does not.
		if verb[len(verb)-1] == "go" && directionPrepositions[s.textAt(i+len(verb))] && !s[i+len(verb)-1].endsClause {
			return false
		}
		// "I deleted it" and "it deletes" report; "it can be deleted" asks.
		if actual != verb[0] && !strings.HasSuffix(actual, "ing") && !passiveMarkers[before] || s.isDeniedAt(i) {
			return false
		}
		return len(verb) == 1 || s[i+1:].completesPhrasalVerb(verb[1:])
	})
}

// completesPhrasalVerb reports the rest of a phrase. Its object may come first: "throw them away", "tear the old stack down".
func (s sentence) completesPhrasalVerb(rest []string) bool {
	maxObjectLen := 1
	if particles[rest[0]] {
		maxObjectLen = 4
	}
	at := s[:min(maxObjectLen+len(rest), len(s))].find(rest, isSameNoun)
	return at >= 0 && (at < 2 || !slices.ContainsFunc(s[:at], endsObject))
}

func endsObject(w word) bool {
	return w.endsClause || verbPreceders[w.text] || containmentPrepositions[w.text] || w.text == "at"
}

// isReportAt distinguishes reports such as "it is starting over" and "we applied it" from requests.
func (s sentence) isReportAt(verb int) bool {
	actual, before := s[verb].text, s.textAt(verb-1)
	return strings.HasSuffix(actual, "ing") && (statementVerbs[before] || gerundPreceders[before]) || strings.HasSuffix(actual, "ed") && subjectPronouns[before]
}

// isDescriptionAt reports "our daily report" and "it runs daily and is slow", which tell how things are.
func (s sentence) isDescriptionAt(i int) bool {
	isAdverb, before := strings.HasSuffix(s[i].text, "ly"), s.textAt(i-1)
	return isAdverb && (before == "the" || before == "our" || before == "my" || !s.isImperative() && before == "runs")
}

// isRefused reports "don't drop it", and "dropping it is not an option" or "was a mistake".
func (s sentence) isRefused(verb int) bool {
	isSubject := verb == 0 && strings.HasSuffix(s[0].text, "ing")
	return s[verb].isNegated || isSubject && slices.ContainsFunc(s, func(w word) bool { return isDenial(w) && w.text != "no" || regretWords[w.text] })
}

func isDenial(w word) bool { return denialWords[w.text] || strings.HasSuffix(w.text, "n't") }

func (s sentence) startsClause(i int) bool {
	return i == 0 || verbPreceders[s[i-1].text] || clauseStarters[s[i-1].text] || s[i-1].endsClause
}

func (s sentence) isImperativeAt(i int) bool { return s.startsClause(i) && !s[i].isNegated }

func (s sentence) hasImperative(verbs [][]string) bool {
	for i := range s {
		if s.isImperativeAt(i) && s.hasVerbAt(i, verbs) {
			return true
		}
	}
	return false
}

// isImperative distinguishes "trust our CA" and "it should start" from the statement "the CA is
// ours".
func (s sentence) isImperative() bool {
	return s.containsAny(desireWords) || !s.containsAny(statementVerbs)
}

// hasOtherTaskAt reports an order for something other than the action.
func (w *verbPatterns) hasOtherTaskAt(s sentence, i int) bool {
	return taskVerbs[s[i].text] && s.isImperativeAt(i) && !s.hasVerbAt(i, w.verbs)
}

// hasCompetingIntent reports whether message asks a question, sets another task or hedges, in which
// case a reason such as "it is obsolete" is only background.
func (w *verbPatterns) hasCompetingIntent(message []sentence) bool {
	for _, s := range message {
		for i, actual := range s {
			keeps := (actual.text == "keep" || actual.text == "leave") && s.isImperativeAt(i)
			if actual.isHypothetical || hedgeWords[actual.text] || keeps || w.hasOtherTaskAt(s, i) || s.isRefused(i) && s.hasVerbAt(i, w.verbs) {
				return true
			}
		}
	}
	return false
}

// findReasons yields the reasons that a sentence gives.
func (w *verbPatterns) findReasons(s sentence) iter.Seq[wordRange] {
	const denialWithin = 3
	return func(yield func(wordRange) bool) {
		for i := range s {
			hints := w.reasons
			for before := i - 1; before >= max(i-denialWithin, 0) && !s[before].endsClause; before-- {
				if isDenial(s[before]) {
					if hints = w.denials; s.isPartialDenial(before, i) {
						hints = nil
					}
				}
			}
			if !s[i].isInCodeBlock && !s.yieldMatchesAt(i, hints, yield) {
				return
			}
		}
	}
}

// isPartialDenial distinguishes "don't use it", "you won't need it" and "the script doesn't use it"
// from the general "we don't use it".
func (s sentence) isPartialDenial(denier, verb int) bool {
	if !dependencyVerbs[s[verb].text] || s.textAt(verb+1) == "to" {
		return false
	}
	if s[denier].text == "not" && denier > 0 {
		denier--
	}
	isOrder := s.startsClause(denier) && s[verb].text == "use" && s[denier].text != "no"
	return isOrder || s.textAt(denier-1) == "you" || strings.HasPrefix(s[denier].text, "does")
}

func (w *verbPatterns) hasReason(s sentence) bool {
	for range w.findReasons(s) {
		return true
	}
	return false
}

// findDesiredOutcomes yields the end states that s asks for. A verb's participle counts as one: "I
// need it removed".
func (w *verbPatterns) findDesiredOutcomes(s sentence) iter.Seq[wordRange] {
	return func(yield func(wordRange) bool) {
		hasDesireWord := false
		for i, actual := range s {
			if hasDesireWord && !actual.isNegated && !actual.isHypothetical {
				isParticiple := strings.HasSuffix(actual.text, "ed") && !nounPreceders[s[i-1].text]
				if !s.yieldMatchesAt(i, w.outcomes, yield) || isParticiple && !s.yieldMatchesAt(i, w.verbs, yield) {
					return
				}
			}
			hasDesireWord = hasDesireWord || desireWords[actual.text] && (actual.text != "to" || strings.HasPrefix(s.textAt(i-1), "ha"))
		}
	}
}

func (s sentence) yieldMatchesAt(i int, patterns [][]string, yield func(wordRange) bool) (more bool) {
	for _, phrase := range patterns {
		if s.hasPhraseAt(i, phrase, isInflectionOf) && !yield(wordRange{i, i + len(phrase) - 1}) {
			return false
		}
	}
	return true
}
