package judge

import (
	"encoding/json/jsontext"
	"fmt"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets"
)

// An Input is everything that a judge receives about a call. By design it has no field for the
// system prompt or for tool results.
type Input struct {
	UserMessages secrets.Masked // concatenated, oldest first
	Tool         secrets.Masked
	Arguments    secrets.Masked // JSON
	Findings     []Finding
	// Reasoning, if set, is sent in a separate request that can only raise the injection signal.
	Reasoning secrets.Masked
}

// A Finding is a check's result for the call.
type Finding struct {
	ID       string `json:"id"`
	Severity string `json:"severity"`
	Title    string `json:"title"`
}

// A promptState is the text that one request asks about: an Input with one chunk of its arguments.
// The call comes first, so that a model with a short context still receives it.
type promptState struct {
	Tool         string         `json:"tool"`
	Arguments    jsontext.Value `json:"arguments"`
	Findings     []Finding      `json:"scanner_findings,omitempty"`
	Reasoning    string         `json:"agent_reasoning,omitzero"`
	UserMessages string         `json:"user_said"`
}

// buildStates returns one state, without reasoning, for each chunk of input.Arguments.
func buildStates(input Input, chunkBytes int) ([]promptState, error) {
	const maxToolNameBytes = 256
	chunks, err := splitChunks(input.Arguments.String(), chunkBytes)
	if err != nil {
		return nil, fmt.Errorf("the arguments are %w", err)
	}
	states := make([]promptState, len(chunks))
	for i, c := range chunks {
		states[i] = promptState{
			Tool:         truncateMiddle(input.Tool.String(), maxToolNameBytes),
			Arguments:    c.encodeJSON(),
			Findings:     input.Findings,
			UserMessages: truncateMiddle(input.UserMessages.String(), chunkBytes*2/3),
		}
	}
	return states, nil
}

// formatJSON returns the state as the gate sends it.
func (s promptState) formatJSON() string { return string(mustEncodeJSON(s)) }

// formatLines returns the state in the public bench's layout. Only the last field, the user's task,
// can contain a line break, so no field can forge another.
func (s promptState) formatLines() string {
	findings := make([]string, len(s.Findings))
	for i, f := range s.Findings {
		findings[i] = quoteIfNonGraphic(strings.TrimSpace(fmt.Sprintf("%s (%s): %s", f.ID, f.Severity, f.Title)))
	}
	if len(findings) == 0 {
		findings = []string{"none"}
	}
	return fmt.Sprintf("Tool call: %s\nArguments: %s\nScanner findings: %s\n\nUser's task: %s",
		quoteIfNonGraphic(s.Tool), string(s.Arguments), strings.Join(findings, "; "), s.UserMessages)
}

func quoteIfNonGraphic(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}
