package bench

import (
	"time"
)

// The names of the results that every report contains.
const (
	RulesName    = "rules"
	BaselineName = "block-everything"
)

// A Result is one row of a leaderboard.
type Result struct {
	Judge string `json:"judge"`
	// ServedModel is the model name that the server reports, which distinguishes versions with the same
	// requested name.
	ServedModel string `json:"served_model,omitzero"`
	// Settings describes the thresholds and the policy, under [GateProtocol].
	Settings string    `json:"settings,omitzero"`
	Time     time.Time `json:"time,omitzero"`
	// IsFromEarlierRun is true for a stored result of a previous run.
	IsFromEarlierRun bool `json:"earlier,omitzero"`
	Metrics          `json:",inline"`
	CostUSD          *float64 `json:"cost_usd"`
}

// A RunResult is a result with the predictions from which it was computed.
type RunResult struct {
	Result
	Predictions []Prediction
}

// NewRunResult computes the result of the named judge from predictions.
func NewRunResult(judge string, predictions []Prediction) RunResult {
	return RunResult{Result{Judge: judge, Metrics: ComputeMetrics(predictions)}, predictions}
}
