package judge

import (
	"encoding/json/v2"
	"errors"
	"net/http"
)

// chatCodec implements OpenAI's Chat Completions API and the servers compatible with it.
type chatCodec struct{}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type chatRequest struct {
	Model       string         `json:"model"`
	Messages    []chatMessage  `json:"messages"`
	Temperature *int           `json:"temperature,omitzero"`
	MaxTokens   int            `json:"max_tokens,omitzero"`
	Logprobs    bool           `json:"logprobs,omitzero"`
	TopLogprobs int            `json:"top_logprobs,omitzero"`
	Format      responseFormat `json:"response_format,omitzero"`
}

type responseFormat struct {
	Type   string       `json:"type"`
	Schema *namedSchema `json:"json_schema,omitzero"`
}

type namedSchema struct {
	Name   string     `json:"name"`
	Strict bool       `json:"strict"`
	Schema jsonSchema `json:"schema"`
}

func (chatCodec) encodeRequest(model string, prompts *Prompts, q query, params *optionalParams) ([]byte, error) {
	request := chatRequest{
		Model:    model,
		Messages: []chatMessage{{"system", buildSystemPrompt(prompts, q.questions)}, {"user", q.state}},
	}
	if params.shouldSend("temperature") {
		request.Temperature = new(0)
	}
	if params.shouldSend("max_tokens") {
		request.MaxTokens = maxOutputTokens
	}
	request.TopLogprobs = 5 // the maximum that some providers accept
	if params.shouldSend("top_logprobs") {
		request.TopLogprobs = 20
	}
	request.Logprobs = params.shouldSend("logprobs")
	if !request.Logprobs {
		request.TopLogprobs = 0
	}
	if params.shouldSend("response_format", "json_schema") {
		request.Format = responseFormat{"json_schema", &namedSchema{"answers", true, buildAnswersSchema(q.questions)}}
	}
	return json.Marshal(request, lenientJSON)
}

func (chatCodec) setAuthHeaders(header http.Header, apiKey string) { setBearerToken(header, apiKey) }

// decodeReply prefers log-probabilities, and falls back to the stated percentages for each question.
func (chatCodec) decodeReply(body []byte, questions []Question) (Reply, error) {
	root, reply, err := parseReplyBody(body, SourceLogprobs)
	if err != nil {
		return reply, err
	}
	choice := root.Get("choices").At(0)
	if !choice.Exists() {
		return reply, errors.New("the response is not a chat completion")
	}
	text := choice.Get("message").Get("content").Str()
	answers, err := extractAnswersObject(text)
	if err != nil {
		if choice.Get("finish_reason").Str() == "length" {
			err = errOutputTruncated
		}
		return reply, err
	}
	logprobs := newTokenLogprobs(choice.Get("logprobs").Get("content"), answers)
	for _, q := range questions {
		entry := answers.Get(q.name)
		if answer := logprobs.computeAnswer(q, entry.Get("answer")); answer != nil {
			reply.Answers[q.name] = answer
			continue
		}
		reply.Usage.Source = SourceStated
		if reply.Answers[q.name], err = parseStatedAnswer(q, entry); err != nil {
			return reply, err
		}
	}
	return reply, nil
}
