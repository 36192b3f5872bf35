package judge

import (
	"math"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// tokenLogprobs are the tokens of a chat completion, each with its most likely alternatives.
type tokenLogprobs struct {
	tokens rawjson.Value
	// answersOffset is the offset of the answers object in the concatenated tokens, or -1.
	answersOffset int
}

// newTokenLogprobs locates answers in tokens. It searches from the end, because some servers also
// list the reasoning tokens.
func newTokenLogprobs(tokens, answers rawjson.Value) tokenLogprobs {
	var text strings.Builder
	for _, token := range tokens.Items() {
		text.WriteString(token.Get("token").Str())
	}
	return tokenLogprobs{tokens, strings.LastIndex(text.String(), answers.Raw())}
}

// computeAnswer derives the probabilities of q's options from the alternatives to the first token of
// chosenValue, the "answer" string that the model wrote. It returns nil if they are inconclusive.
func (t tokenLogprobs) computeAnswer(q Question, chosenValue rawjson.Value) Answer {
	// With less probability mass on the options, the model preferred other text and their ratio is
	// unreliable.
	const minOptionMass = 0.5
	chosenOption := matchOptionPrefix(q, chosenValue.Str()+`"`)
	if t.answersOffset < 0 || chosenOption == "" {
		return nil
	}
	token, prefix := t.findToken(t.answersOffset + int(chosenValue.Offset()) + len(`"`))
	answer, total := Answer{}, 0.0
	for _, option := range q.listOptions() {
		answer[option.Name] = 0
	}
	for _, alternative := range token.Get("top_logprobs").Items() {
		text, hasPrefix := strings.CutPrefix(alternative.Get("token").Str(), prefix)
		logprob, ok := alternative.Get("logprob").Float()
		if name := matchOptionPrefix(q, text); hasPrefix && ok && name != "" {
			probability := math.Exp(min(logprob, 0))
			answer[name] += probability
			total += probability
		}
	}
	if total < minOptionMass || answer[chosenOption] == 0 {
		return nil
	}
	return answer.normalize(total)
}

// findToken returns the token that contains offset, and the part of its text before offset.
func (t tokenLogprobs) findToken(offset int) (token rawjson.Value, prefix string) {
	for _, token := range t.tokens.Items() {
		text := token.Get("token").Str()
		if offset < len(text) {
			return token, text[:offset]
		}
		offset -= len(text)
	}
	return rawjson.Value{}, ""
}

// matchOptionPrefix returns the option of q whose JSON string content could start with text, or ""
// if there is none or more than one.
func matchOptionPrefix(q Question, text string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	matched := ""
	for _, option := range q.listOptions() {
		if terminated := option.Name + `"`; strings.HasPrefix(terminated, text) || strings.HasPrefix(text, terminated) {
			if matched != "" {
				return ""
			}
			matched = option.Name
		}
	}
	return matched
}
