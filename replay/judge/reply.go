package judge

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Reply is the decoded response to one request.
type Reply struct {
	Answers map[string]Answer `json:"answers"` // by question name
	Usage   Usage             `json:"usage"`
}

// hasAllAnswers reports whether r has as many probabilities as options for each of questions.
func (r Reply) hasAllAnswers(questions []Question) bool {
	for _, q := range questions {
		if len(r.Answers[q.name]) != len(q.listOptions()) {
			return false
		}
	}
	return true
}

// parseReplyBody parses a response body of any API. It returns the root value, and a Reply with the
// usage and no answers.
func parseReplyBody(body []byte, source ProbabilitySource) (rawjson.Value, Reply, error) {
	root, err := rawjson.Parse(string(body))
	if err != nil {
		return root, Reply{}, errors.New("the response body is not JSON")
	}
	usage := root.Get("usage")
	return root, Reply{Answers: map[string]Answer{}, Usage: Usage{
		InputTokens:  usage.First("input_tokens", "prompt_tokens").Count(),
		OutputTokens: usage.First("output_tokens", "completion_tokens").Count(),
		Source:       source,
		Model:        strings.Clone(root.Get("model").Str()),
	}}, nil
}

// A ProbabilitySource says how the probabilities of a reply were obtained.
type ProbabilitySource string

// The probability sources.
const (
	SourceTyped    ProbabilitySource = "typed"    // returned by the typed decision API
	SourceLogprobs ProbabilitySource = "logprobs" // computed from token log-probabilities
	SourceStated   ProbabilitySource = "stated"   // written by the model as text, and so uncalibrated
)

// Usage is the cost and origin of one or more replies. A [FileCache] stores it as JSON.
type Usage struct {
	InputTokens  int64             `json:"input_tokens"`
	OutputTokens int64             `json:"output_tokens"`
	LatencyMS    float64           `json:"latency_ms"` // of the last attempt, without retries and backoff
	Source       ProbabilitySource `json:"method"`
	Model        string            `json:"model,omitzero"` // as the server reports it
	Cached       bool              `json:"-"`              // no request was sent
}

// merge combines the usage of concurrent requests: tokens are summed and latency is the maximum.
func (u Usage) merge(other Usage) Usage {
	if u == (Usage{}) {
		return other
	}
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.LatencyMS = max(u.LatencyMS, other.LatencyMS)
	u.Model = cmp.Or(u.Model, other.Model)
	u.Cached = u.Cached && other.Cached
	if u.Source == "" || other.Source == SourceStated {
		u.Source = other.Source
	}
	return u
}
