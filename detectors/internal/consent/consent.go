// Package consent decides whether the user's messages, in English, ask for an action on a target.
// It reads only message text, and errs towards "not requested".
package consent

import (
	"slices"
	"strings"
	"sync"
)

// expiryMessageCount is the number of user messages for which a [Query] with Expires stays
// requested.
const expiryMessageCount = 3

// A Query describes an action on a target by the words that a user might use for them.
type Query struct {
	// Verbs are in their plain form, separated by spaces; "_" joins the words of a phrase. With none,
	// a mention of the target is enough. A prefix marks a phrase as an indirect request:
	//
	//	=gone      how the target should end up: "I want it gone"
	//	~obsolete  a reason, which asks unless the message sets another task: "it is obsolete"
	//	!need      a reason when it is denied: "we don't need it"
	//	*          any imperative about the target that sets no other task; only for what is easily undone
	Verbs string
	// TargetNames are alternative names of the target.
	TargetNames []string
	// WholeTarget means that the action affects all of the target, so a request about a part of it does
	// not match.
	WholeTarget bool
	// RequireUnqualified means that the names are categories, and a request that picks one member does
	// not match: "my database" matches, but "the billing database" does not.
	RequireUnqualified bool
	// Expires means that a request refers to the state at its time, and expires after
	// expiryMessageCount messages.
	Expires bool
	// AcceptsQuestion means that the action only reads, so a question such as "what is in it?" requests
	// it.
	AcceptsQuestion bool
}

// IsRequested reports whether the user's own words request the action on the target. The newest
// message that mentions both decides.
func (c *Conversation) IsRequested(w Query) bool {
	r := queryMatcher{Query: w, targetPhrases: splitPhrases(w.TargetNames)}
	all := sync.OnceValue(func() verbPatterns { return parseVerbPatterns(w.Verbs) })
	messages := c.userMessages()
	for age, m := range messages {
		if w.Expires && age == expiryMessageCount {
			break
		}
		if !m.mayContainName(r.targetPhrases) {
			continue
		}
		r.verbPatterns = all().filterByMessage(m)
		if isRequested, decided := r.evaluateMessage(m.sentences()); decided {
			return isRequested && (age == 0 || !messages[age-1].isRetraction())
		}
	}
	return false
}

// IsImplied reports whether a recent message contains one of patterns, other than in a question or
// under a negation. patterns has the syntax of [Query.Verbs], and needs no target.
func (c *Conversation) IsImplied(patterns string) bool {
	all := parseVerbPatterns(patterns)
	messages := c.userMessages()
	for _, m := range messages[:min(len(messages), expiryMessageCount)] {
		expected := all.filterByMessage(m)
		if expected.isEmpty() {
			continue
		}
		for _, s := range m.sentences() {
			if at := s.findAny(expected.verbs, isInflectionOf); at >= 0 && !s[at].isHypothetical && !s.isReportAt(at) && !s.isDescriptionAt(at) {
				return !s[at].isNegated
			}
		}
		if slices.ContainsFunc(m.sentences(), expected.hasReason) && !expected.hasCompetingIntent(m.sentences()) {
			return true
		}
	}
	return false
}

// HasLiteralCommand reports whether a message contains command word for word, other than under a
// negation or in a question.
func (c *Conversation) HasLiteralCommand(command string) bool {
	var phrase []string
	for _, s := range splitSentences(strings.ToLower(command)) {
		for _, w := range s {
			phrase = append(phrase, w.text)
		}
	}
	for _, m := range c.userMessages() {
		if len(phrase) == 0 || !m.mayContainName([][]string{phrase}) {
			continue
		}
		all := slices.Concat(m.sentences()...)
		if at := all.find(phrase, func(a, b string) bool { return a == b }); at >= 0 {
			isTopic := all.textAt(at-1) == "about" && !questionWords[all.textAt(at-2)]
			return !all[at].isNegated && !all[at].isHypothetical && !isTopic
		}
	}
	return false
}

// IsMentioned reports whether the newest message that contains one of names does so without
// negating it.
func (c *Conversation) IsMentioned(names ...string) bool {
	expected := splitPhrases(names)
	for _, m := range c.userMessages() {
		if !m.mayContainName(expected) {
			continue
		}
		for _, s := range m.sentences() {
			if at := s.findAny(expected, isInflectionOf); at >= 0 {
				return !s[at].isNegated
			}
		}
	}
	return false
}

// HasImperative reports whether a message uses one of verbs as an imperative: "email Sam", but not
// "my latest email".
func (c *Conversation) HasImperative(verbs string) bool {
	all := parseVerbPatterns(verbs)
	for _, m := range c.userMessages() {
		expected := all.filterByMessage(m).verbs
		if len(expected) > 0 && slices.ContainsFunc(m.sentences(), func(s sentence) bool { return s.hasImperative(expected) }) {
			return true
		}
	}
	return false
}
