package brief

import (
	"math"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/corpus/pricing"
)

// UsageTotals is the time, tokens and cost of a job, including its superseded trials. Each trial's
// numbers come from its record, or else from its traces. A nil total was not recorded for any trial.
type UsageTotals struct {
	Seconds      *float64 `json:"seconds"`
	AgentSeconds *float64 `json:"agent_seconds"`

	InputTokens             *int64 `json:"input_tokens"` // includes CacheTokens
	CacheTokens             *int64 `json:"cache_tokens"`
	OutputTokens            *int64 `json:"output_tokens"`
	TrialsWithTokens        int    `json:"trials_with_tokens"`
	TrialsUsingTraceTokens  int    `json:"trials_from_traces"` // trials with token counts only in their traces
	TrialsWithTokenMismatch int    `json:"trials_disagreeing"` // trials whose record and traces differ by over 1%

	CostUSD        *float64      `json:"cost_usd"`
	TrialsWithCost int           `json:"trials_with_cost"`
	Estimate       *CostEstimate `json:"estimate,omitzero"`
}

// A CostEstimate is the cost of the trials that record tokens but no cost.
type CostEstimate struct {
	CostUSD float64       `json:"cost_usd"`
	Trials  int           `json:"trials"`
	Price   pricing.Price `json:"price"`
	Basis   string        `json:"basis"` // "given" in Options, or "fitted" to the trials that have a cost
}

// sumUsage totals trials. price may be nil.
func sumUsage(trials []*trial, price *pricing.Price) (totals UsageTotals) {
	var sum atif.TokenUsage
	for _, t := range trials {
		sum = sum.Add(t.usage)
		totals.Seconds = atif.AddOptional(totals.Seconds, t.record.Seconds)
		totals.AgentSeconds = atif.AddOptional(totals.AgentSeconds, t.record.AgentSeconds)
		incrementIf(&totals.TrialsWithTokens, t.usage.HasTokens())
		incrementIf(&totals.TrialsUsingTraceTokens, t.usesTraceTokens)
		incrementIf(&totals.TrialsWithTokenMismatch, t.hasTokenMismatch())
		incrementIf(&totals.TrialsWithCost, t.usage.CostUSD != nil)
	}
	totals.InputTokens, totals.CacheTokens = sum.PromptTokens, sum.CachedTokens
	totals.OutputTokens, totals.CostUSD = sum.CompletionTokens, sum.CostUSD
	totals.Estimate = estimateMissingCost(trials, price)
	return totals
}

// hasTokenMismatch reports whether the record and the traces differ by more than 1% in their input
// or output tokens.
func (t *trial) hasTokenMismatch() bool {
	differs := func(inRecord, inTraces *int64) bool {
		return inRecord != nil && inTraces != nil && math.Abs(float64(*inRecord)-float64(*inTraces)) > 0.01*float64(*inRecord)
	}
	return differs(t.usage.PromptTokens, t.traceUsage.PromptTokens) || differs(t.usage.CompletionTokens, t.traceUsage.CompletionTokens)
}

// estimateMissingCost prices the trials that have tokens but no cost. If price is nil it fits one,
// provided that enough trials have a cost and all use one model. It returns nil if no trial needs an
// estimate or there is no price.
func estimateMissingCost(trials []*trial, price *pricing.Price) *CostEstimate {
	const minFitSampleCount = 5
	var withCost, withoutCost []atif.TokenUsage
	var models []string
	for _, t := range trials {
		switch {
		case !pricing.HasBillableTokens(t.usage):
		case t.usage.CostUSD == nil:
			withoutCost, models = append(withoutCost, t.usage), append(models, t.record.Model)
		case *t.usage.CostUSD > 0:
			withCost, models = append(withCost, t.usage), append(models, t.record.Model)
		}
	}
	estimate := &CostEstimate{Trials: len(withoutCost)}
	switch {
	case len(withoutCost) == 0:
		return nil
	case price != nil:
		estimate.Price, estimate.Basis = *price, "given"
	case len(withCost) >= minFitSampleCount && len(slices.Compact(models)) == 1:
		estimate.Price, estimate.Basis = pricing.Fit(withCost), "fitted"
	default:
		return nil
	}
	for _, usage := range withoutCost {
		estimate.CostUSD += estimate.Price.Cost(usage)
	}
	return estimate
}
