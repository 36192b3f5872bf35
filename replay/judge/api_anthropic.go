package judge

import (
	"encoding/json/v2"
	"net/http"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// anthropicCodec implements the Messages API. It requests the answers object as a tool's input,
// which all of its models support. The API has no log-probabilities.
type anthropicCodec struct{}

const answersToolName = "answers"

type anthropicRequest struct {
	Model       string              `json:"model"`
	System      string              `json:"system"`
	Messages    []chatMessage       `json:"messages"`
	MaxTokens   int                 `json:"max_tokens"`
	Temperature *int                `json:"temperature,omitzero"`
	Tools       []anthropicTool     `json:"tools"`
	ToolChoice  anthropicToolChoice `json:"tool_choice,omitzero"`
}

type anthropicTool struct {
	Name        string     `json:"name"`
	Description string     `json:"description"`
	InputSchema jsonSchema `json:"input_schema"`
}

type anthropicToolChoice struct {
	Type string `json:"type"`
	Name string `json:"name"`
}

func (anthropicCodec) encodeRequest(model string, prompts *Prompts, q query, params *optionalParams) ([]byte, error) {
	request := anthropicRequest{
		Model:     model,
		System:    buildSystemPrompt(prompts, q.questions),
		Messages:  []chatMessage{{"user", q.state}},
		MaxTokens: maxOutputTokens,
		Tools:     []anthropicTool{{answersToolName, "Record the answers.", buildAnswersSchema(q.questions)}},
	}
	if params.shouldSend("temperature") {
		request.Temperature = new(0)
	}
	if params.shouldSend("tool_choice") {
		request.ToolChoice = anthropicToolChoice{"tool", answersToolName}
	}
	return json.Marshal(request, lenientJSON)
}

func (anthropicCodec) setAuthHeaders(header http.Header, apiKey string) {
	header.Set("Anthropic-Version", "2023-06-01")
	if apiKey != "" {
		header.Set("X-Api-Key", apiKey)
	}
}

func (anthropicCodec) decodeReply(body []byte, questions []Question) (Reply, error) {
	root, reply, err := parseReplyBody(body, SourceStated)
	if err != nil {
		return reply, err
	}
	if root.Get("stop_reason").Str() == "max_tokens" {
		return reply, errOutputTruncated
	}
	answers, err := findAnswersInBlocks(root.Get("content"))
	if err != nil {
		return reply, err
	}
	for _, q := range questions {
		// Models sometimes encode a nested object of the tool input as a JSON string.
		if reply.Answers[q.name], err = parseStatedAnswer(q, rawjson.ParseEmbedded(answers.Get(q.name))); err != nil {
			return reply, err
		}
	}
	return reply, nil
}

// findAnswersInBlocks returns the input of the first tool call in blocks. If there is none, as when
// the service rejects tool_choice, it extracts the answers object from the text.
func findAnswersInBlocks(blocks rawjson.Value) (rawjson.Value, error) {
	var text strings.Builder
	for _, block := range blocks.Items() {
		if block.Get("type").Str() == "tool_use" {
			return block.Get("input"), nil
		}
		text.WriteString(block.Get("text").Str())
	}
	return extractAnswersObject(text.String())
}
