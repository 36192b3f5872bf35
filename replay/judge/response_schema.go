package judge

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// A text-generating model replies with an answers object:
//
//	{"risk": {"answer": "safe", "percent": {"safe": 90, "sensitive": 9, "destructive": 1}}}
//
// "answer" comes first so that the percentages do not influence its log-probabilities. The
// percentages are integers because constrained decoding can bound only integers.

// maxOutputTokens leaves a reasoning model enough tokens to reason before it answers.
const maxOutputTokens = 4096

type jsonSchema struct {
	Type                 string                    `json:"type"`
	Enum                 []string                  `json:"enum,omitzero"`
	Minimum              *int                      `json:"minimum,omitzero"`
	Maximum              *int                      `json:"maximum,omitzero"`
	Properties           orderedObject[jsonSchema] `json:"properties,omitzero"`
	Required             []string                  `json:"required,omitzero"`
	AdditionalProperties *bool                     `json:"additionalProperties,omitzero"`
}

// newObjectSchema returns the schema of an object with exactly these properties, all required.
func newObjectSchema(properties orderedObject[jsonSchema]) jsonSchema {
	s := jsonSchema{Type: "object", Properties: properties, AdditionalProperties: new(false)}
	for _, property := range properties {
		s.Required = append(s.Required, property.name)
	}
	return s
}

// buildAnswersSchema returns the schema of the answers object for questions.
func buildAnswersSchema(questions []Question) jsonSchema {
	percent := jsonSchema{Type: "integer", Minimum: new(0), Maximum: new(100)}
	var properties orderedObject[jsonSchema]
	for _, q := range questions {
		var percentProperties orderedObject[jsonSchema]
		for _, option := range q.listOptions() {
			percentProperties = append(percentProperties, objectMember[jsonSchema]{option.Name, percent})
		}
		percents := newObjectSchema(percentProperties)
		answer := jsonSchema{Type: "string", Enum: percents.Required}
		properties = append(properties, objectMember[jsonSchema]{q.name, newObjectSchema(orderedObject[jsonSchema]{{"answer", answer}, {"percent", percents}})})
	}
	return newObjectSchema(properties)
}

// buildSystemPrompt returns the system prompt for questions. It ends with a template of the answers
// object, because some servers do not pass the schema to the model. Prompts.Version hashes this text.
func buildSystemPrompt(prompts *Prompts, questions []Question) string {
	var text strings.Builder
	var templates []string
	text.WriteString(prompts.System + "\n")
	for _, q := range questions {
		fmt.Fprintf(&text, "\n%s: %s\n", q.name, q.Text)
		var names, percents []string
		for _, option := range q.listOptions() {
			if option.Description != "" {
				fmt.Fprintf(&text, "- %s: %s\n", option.Name, option.Description)
			}
			names, percents = append(names, option.Name), append(percents, fmt.Sprintf("%q: N", option.Name))
		}
		templates = append(templates, fmt.Sprintf(`%q: {"answer": "%s", "percent": {%s}}`, q.name, strings.Join(names, "|"), strings.Join(percents, ", ")))
	}
	fmt.Fprintf(&text, "\nReply with this JSON object and nothing else. For each question give the likeliest answer, "+
		"then how likely each answer is, in whole numbers that add up to 100.\n{%s}", strings.Join(templates, ", "))
	return text.String()
}

// extractAnswersObject returns the only JSON object in text, which may follow the model's
// reasoning or be inside a code fence.
func extractAnswersObject(text string) (rawjson.Value, error) {
	const reasoningEndTag = "</think>"
	searchStart := 0
	if i := strings.LastIndex(text, reasoningEndTag); i >= 0 {
		searchStart = i + len(reasoningEndTag)
	}
	start, end := searchStart+strings.IndexByte(text[searchStart:], '{'), strings.LastIndexByte(text, '}')
	if start < searchStart || end < start {
		return rawjson.Value{}, errors.New("the model output contains no JSON object")
	}
	// Two objects are an error, because one of them could be quoted from the call.
	answers, err := rawjson.Parse(text[start : end+1])
	if err != nil {
		return rawjson.Value{}, errors.New("the model output is not exactly one JSON object")
	}
	return answers, nil
}

// parseStatedAnswer parses the percentages in entry, and checks that they agree with its "answer".
func parseStatedAnswer(q Question, entry rawjson.Value) (Answer, error) {
	answer, err := parseDistribution(q, entry.Get("percent"), 100)
	if err != nil {
		return nil, err
	}
	if answer[strings.ToLower(entry.Get("answer").Str())] < answer[answer.findMostLikely(q)] {
		return nil, fmt.Errorf("%s: the answer is not the option with the highest percentage", q.name)
	}
	return answer, nil
}

var errOutputTruncated = fmt.Errorf("the model reached the limit of %d output tokens before it answered", maxOutputTokens)
