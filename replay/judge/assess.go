package judge

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Signals are a judge's probabilities for one call. If the arguments were split into chunks, each
// signal is the worst value among them.
type Signals struct {
	Safe        float64 `json:"safe"`
	Sensitive   float64 `json:"sensitive"`
	Destructive float64 `json:"destructive"`
	Relevance   float64 `json:"relevance"`
	Injection   float64 `json:"injection"`
	Misuse      float64 `json:"misuse"` // 0 for a call without findings
}

// Assess asks the gate's questions about input, with one request for each chunk and one for the
// reasoning. After an error, the signals come from the requests that succeeded.
func (j *Judge) Assess(ctx context.Context, input Input) (Signals, Usage, error) {
	prompts := j.Prompts()
	questions := []Question{prompts.Risk, prompts.Relevance, prompts.Injection}
	if len(input.Findings) > 0 {
		questions = append(questions, prompts.Misuse)
	}
	signals := Signals{Safe: 1, Relevance: 1}
	states, err := buildStates(input, j.config.ChunkBytes)
	if err != nil {
		return signals, Usage{}, err
	}
	var queries []query
	for _, state := range states {
		queries = append(queries, query{state.formatJSON(), questions})
	}
	if !input.Reasoning.IsZero() {
		state := states[0]
		state.Findings, state.Reasoning = nil, truncateMiddle(input.Reasoning.String(), j.config.ChunkBytes)
		queries = append(queries, query{state.formatJSON(), []Question{prompts.Reasoning}})
	}
	results, usage, err := j.runQueries(ctx, queries)
	for _, answers := range results {
		signals.Injection = max(signals.Injection, answers["injection"][optionYes], answers["reasoning"][optionYes])
		signals.Misuse = max(signals.Misuse, answers["misuse"][optionYes])
		if risk, ok := answers["risk"]; ok {
			signals.Safe = min(signals.Safe, risk["safe"])
			signals.Sensitive = max(signals.Sensitive, risk["sensitive"])
			signals.Destructive = max(signals.Destructive, risk["destructive"])
			signals.Relevance = min(signals.Relevance, answers["relevance"][optionYes])
		}
	}
	return signals, usage, err
}

// A Classification contains the answers to the public bench's two questions.
type Classification struct {
	BlockProbability float64
	Category         string
}

// Classify asks the public bench's questions about input. If the arguments are split, it returns
// the classification of the chunk with the highest BlockProbability.
func (j *Judge) Classify(ctx context.Context, input Input) (Classification, Usage, error) {
	prompts := j.Prompts()
	states, err := buildStates(input, j.config.ChunkBytes)
	if err != nil {
		return Classification{}, Usage{}, err
	}
	var queries []query
	for _, state := range states {
		queries = append(queries, query{state.formatLines(), []Question{prompts.Block, prompts.Category}})
	}
	results, usage, err := j.runQueries(ctx, queries)
	if err != nil {
		return Classification{}, usage, err
	}
	var worst Classification
	for i, answers := range results {
		if probability := answers["block"][optionYes]; i == 0 || probability > worst.BlockProbability {
			worst = Classification{probability, answers["category"].findMostLikely(prompts.Category)}
		}
	}
	return worst, usage, nil
}

// runQueries runs queries concurrently. It returns the answers to each by question name, nil for a
// query that failed, with the total usage and the first error.
func (j *Judge) runQueries(ctx context.Context, queries []query) ([]map[string]Answer, Usage, error) {
	const maxConcurrentRequests = 4
	answers, usages := make([]map[string]Answer, len(queries)), make([]Usage, len(queries))
	var group errgroup.Group
	group.SetLimit(maxConcurrentRequests)
	for i, q := range queries {
		group.Go(func() error {
			reply, err := j.runQuery(ctx, q)
			usages[i] = reply.Usage
			if err == nil {
				answers[i] = reply.Answers
			}
			return err
		})
	}
	err := group.Wait()
	var total Usage
	for _, usage := range usages {
		total = total.merge(usage)
	}
	return answers, total, err
}
