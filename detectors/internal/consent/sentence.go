package consent

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// A sentence is a sequence of words annotated with negation and mood.
type sentence []word

type word struct {
	text             string
	isNegated        bool   // after "don't", "keep" or the like, in the same clause
	isNegator        bool   // it is such a word itself
	isReasonNegation bool   // the negation gives a reason, as in "I don't need it"
	endsClause       bool   // a comma, a colon or a dash follows it
	hasComma         bool   // of those, a comma
	isInCodeBlock    bool   // in a fenced block
	isAfterColon     bool   // after a colon
	isHypothetical   bool   // in a question, a request for an explanation, or talk about an action
	negator          string // the latest word that negates, or the one that gives it its sense, as in "don't bother"
}

func trimWord(text string) string {
	text = strings.TrimRight(strings.TrimLeft(text, "\"'`([{<*“‘@"), "\"'`)]}>*”’,;:!?.")
	if len(text) > 1 {
		text = strings.TrimSuffix(strings.TrimPrefix(text, "./"), "/")
	}
	return strings.TrimSuffix(text, "'s")
}

// splitSentences splits lower-case text into sentences. It skips quoted lines, which are not the
// user's words.
func splitSentences(text string) (all []sentence) {
	var current sentence
	var state word
	inFence, isRuledOut := false, false
	finish := func(isQuestion bool) {
		if len(current) > 0 {
			current.propagateNegations()
			current.markHypothetical(isQuestion)
			all = append(all, current)
		}
		current, state = nil, word{}
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "’", "'")) {
		if strings.HasPrefix(line, "> ") {
			continue
		}
		// Each item of a list is under the heading, as in "Never do these:".
		if isRuledOut && !isListItem(line) && strings.TrimSpace(line) != "" {
			isRuledOut = false
			finish(false)
		}
		inFence = inFence != (strings.Count(line, "```")%2 == 1)
		for raw := range strings.FieldsSeq(line) {
			isDash := raw == "-" || raw == "—" || raw == "–"
			state = state.advance(trimWord(raw), current)
			state.endsClause = isDash || strings.ContainsAny(raw[len(raw)-1:], ",:;")
			state.isNegated = state.isNegated || isRuledOut
			state.hasComma, state.isInCodeBlock = strings.HasSuffix(raw, ","), inFence
			current = append(current, state)
			switch end := strings.TrimRight(raw, "\"'`)*"); {
			case len(end) > 2 && strings.ContainsAny(end[len(end)-1:], ".!?") && !strings.HasSuffix(end, ".."):
				finish(strings.HasSuffix(end, "?"))
			case strings.HasSuffix(end, ":"):
				state.isAfterColon = true
			case strings.HasSuffix(end, ";"), strings.HasSuffix(end, ","), isDash:
				state.isNegated, state.isNegator = false, false
			}
		}
		// A list goes on from the line that opens it.
		trimmed := strings.Trim(line, " \t\r\n*")
		if strings.HasSuffix(trimmed, ":") {
			isRuledOut = isRuledOut || len(current) > 0 && current.isProhibitedAt(len(current)-1)
		} else if !strings.HasPrefix(trimmed, "- ") {
			finish(false)
		}
	}
	finish(false)
	return all
}

func isListItem(line string) bool {
	marker, _, _ := strings.Cut(strings.TrimLeft(line, " \t"), " ")
	afterNumber := strings.TrimLeft(marker, "0123456789")
	return marker == "-" || marker == "*" || marker == "•" || afterNumber != marker && (afterNumber == "." || afterNumber == ")")
}

func (s sentence) textAt(i int) string {
	if i < 0 || i >= len(s) {
		return ""
	}
	return s[i].text
}

// A wordComparer reports whether a word of a message matches an expected word.
type wordComparer func(actual, expected string) bool

func (s sentence) hasPhraseAt(i int, phrase []string, same wordComparer) bool {
	return i+len(phrase) <= len(s) &&
		slices.EqualFunc(s[i:i+len(phrase)], phrase, func(w word, expected string) bool { return same(w.text, expected) })
}

func (s sentence) find(phrase []string, same wordComparer) int {
	for i := range s {
		if s.hasPhraseAt(i, phrase, same) {
			return i
		}
	}
	return -1
}

func (s sentence) findAny(phrases [][]string, same wordComparer) int {
	for _, phrase := range phrases {
		if at := s.find(phrase, same); at >= 0 {
			return at
		}
	}
	return -1
}

func (s sentence) containsAny(words match.Set) bool {
	return slices.ContainsFunc(s, func(w word) bool { return words[w.text] })
}

// splitPhrases gives each name as it is, and also as separate words if it is joined by "_" or "-".
func splitPhrases(names []string) (all [][]string) {
	for _, name := range names {
		if name = trimWord(strings.ToLower(name)); name == "" {
			continue
		}
		all = append(all, strings.Fields(name))
		if parts := strings.FieldsFunc(name, isWordJoiner); len(parts) > 1 {
			all = append(all, parts)
		}
	}
	return slices.DeleteFunc(all, func(phrase []string) bool { return len(phrase) == 0 })
}

func isWordJoiner(r rune) bool { return r == '_' || r == '-' }

func isAlphabetic(text string) bool {
	for i := range len(text) {
		if !isLetter(text[i]) {
			return false
		}
	}
	return text != ""
}

func isSameNoun(actual, name string) bool {
	if len(actual) < len(name) {
		actual, name = name, actual
	}
	rest, ok := strings.CutPrefix(actual, name)
	return ok && (rest == "" || len(name) > 2 && (rest == "s" || rest == "es"))
}

// isInflectionOf reports whether actual is plain with an English verb or noun ending. A leading "#"
// in plain matches a number.
func isInflectionOf(actual, plain string) bool {
	if unit, isNumber := strings.CutPrefix(plain, "#"); isNumber && actual != plain {
		return actual != unit && strings.TrimLeft(actual, "0123456789:") == unit
	}
	rest, ok := strings.CutPrefix(actual, strings.TrimSuffix(plain, "e"))
	if !ok || actual == plain {
		return ok
	}
	if len(rest) > 2 && rest[0] == plain[len(plain)-1] {
		rest = rest[1:]
	}
	return rest == "s" || rest == "es" || rest == "ed" || rest == "ing" || rest == "en" && strings.HasSuffix(plain, "ke") ||
		rest == "n" && strings.HasSuffix(plain, "ow")
}
