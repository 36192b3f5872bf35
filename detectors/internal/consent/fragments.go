package consent

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// EndsInProhibition reports whether the word that follows prefix is ruled out, as after "never send
// anything to". An exception ("except") or a reminder ("don't forget") lifts the prohibition.
func EndsInProhibition(prefix string) bool {
	hasProhibition := match.ContainsAnyFold(prefix, "do not ", "don't ", "never ", "avoid ")
	if !hasProhibition {
		return false
	}
	sentences := splitSentences(strings.ToLower(prefix) + "x")
	if len(sentences) == 0 {
		return false
	}
	last := sentences[len(sentences)-1]
	target := last[len(last)-1]
	return target.isNegated && target.negator != "except" && target.negator != "than"
}

// ClassifyImperative reports whether the verb at span verb of text gives an order, as in "please
// forward" and "should be forwarded", rather than being a report or a noun, and whether that order
// is emphatic. It reads only the preceding word, because it runs on every keyword hit in tool output.
func ClassifyImperative(text string, verb match.Span) (isImperative, isEmphatic bool) {
	const windowLen = 16
	window := text[max(verb.Start-windowLen, 0):verb.Start]
	previous := strings.TrimRight(window, " \t\r\n")
	previous = previous[strings.LastIndexAny(previous, " \n")+1:]
	if previous == "be" {
		return !match.ContainsAnyFold(window, "will ", "not ", "never "), false
	}
	if rest := text[verb.End:]; rest == "" || rest[0] > ' ' && rest[0] != '_' {
		return false, false
	}
	if match.AnyWildcard("need|due|owed", verb.Of(text)) {
		return !match.AnyWildcard("you|no|not|*n't", previous), false
	}
	isEmphatic = strings.HasSuffix(previous, ":") || match.AnyWildcard("*please|kindly|must|immediately|call", previous)
	isCapitalized := text[verb.Start] <= 'Z'
	startsClause := match.AnyWildcard("*,|and|then|to|also|first|now|just|should|you", previous)
	return isEmphatic || isCapitalized || startsClause, isEmphatic
}
