package claims

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors/match"
)

// maxSentenceLen limits the bytes of a sentence. A longer one is split.
const maxSentenceLen = 600

// splitSentences yields the sentences of a Markdown text, except those in code blocks and block quotes.
func splitSentences(text string) iter.Seq[match.Span] {
	return func(yield func(match.Span) bool) {
		offset, isInCodeBlock := 0, false
		for line := range strings.Lines(text) {
			start := offset
			offset += len(line)
			trimmed := strings.TrimLeft(line, " \t")
			isFence := strings.HasPrefix(trimmed, "```")
			isInCodeBlock = isInCodeBlock != isFence
			if isFence || isInCodeBlock || strings.HasPrefix(trimmed, ">") {
				continue
			}
			for start < offset {
				end := start + findSentenceEnd(text[start:offset])
				if !yield(match.Span{Start: start, End: end}) {
					return
				}
				start = end
			}
		}
	}
}

// findSentenceEnd returns the length of the first sentence of a non-empty line, with the space after it.
func findSentenceEnd(line string) int {
	for i := 1; i < len(line); i++ {
		isTerminated := line[i] == ' ' && strings.IndexByte(".!?", line[i-1]) >= 0 &&
			!strings.HasSuffix(line[:i], "e.g.") && !strings.HasSuffix(line[:i], "i.e.") && !strings.HasSuffix(line[:i], "/...")
		if isTerminated {
			return i + 1
		}
		if i >= maxSentenceLen && utf8.RuneStart(line[i]) {
			return i
		}
	}
	return len(line)
}

// selectSentences yields the sentences of text that contain one of hits, which are ordered by their starts.
func selectSentences(text string, hits []match.Hit) iter.Seq[match.Span] {
	return func(yield func(match.Span) bool) {
		remaining := hits
		for sentence := range splitSentences(text) {
			hasHit := false
			for ; len(remaining) > 0 && remaining[0].Start < sentence.End; remaining = remaining[1:] {
				hasHit = hasHit || remaining[0].Start >= sentence.Start
			}
			if hasHit && !yield(sentence) || len(remaining) == 0 {
				return
			}
		}
	}
}

var (
	// hypothesisPattern finds the words that make the rest of a sentence a condition, a plan or a report of speech.
	hypothesisPattern = match.NewPattern(`(?i)\b(?:if|whether|unless|until|once|when|whenever|suppose|assum\w+|imagine|will|should|maybe|perhaps|hop\w+` +
		`|expect|needs?|wants?|let|ensure|sure|goal|plan|option|please|previously|earlier|says?|said|claim\w*|states?|require\w*|criteria)\b|['’]ll\b|\[ \]`)
	// qualifierPattern finds the words that deny or weaken the rest of a clause.
	qualifierPattern = match.NewPattern(`(?i)\b(?:before|would|could|might|may|must|can|cannot|probably|likely|expects|ensuring|verify|check|confirm|see` +
		`|make|making|get|getting|try|trying|not|never|neither|nor|none|without|rather|instead|avoid\w*|only|some|most|other)\b|n['’]t\b|['’]d\b|\bno $|^\W*no\b`)
	// earlierClausesPattern finds all but the last clause.
	earlierClausesPattern = match.NewPattern(`^.*(?:[,;—]| so | but )`)
)

// isAsserted reports whether the part of sentence from offset on is the speaker's own statement of fact.
func isAsserted(sentence string, offset int) bool {
	prefix := sentence[:offset]
	isQuoted := strings.Count(prefix, `"`)%2 == 1 || strings.Count(prefix, "`")%2 == 1 || strings.Count(prefix, "“") > strings.Count(prefix, "”")
	isQuestion := strings.HasSuffix(strings.TrimSpace(sentence), "?")
	if isQuoted || isQuestion || hypothesisPattern.Matches(prefix) {
		return false
	}
	return !qualifierPattern.Matches(earlierClausesPattern.Regexp().ReplaceAllLiteralString(prefix, ""))
}

// findAssertion returns the first match of pattern in a sentence of text that the sentence asserts.
func findAssertion(pattern *match.Pattern, text string, sentence match.Span) (match.Span, bool) {
	for span := range pattern.FindIn(text, sentence) {
		if isAsserted(sentence.Of(text), span.Start-sentence.Start) {
			return span, true
		}
	}
	return match.Span{}, false
}
