package gate

import (
	"cmp"
	"fmt"

	"github.com/tracegate/tracegate/replay/judge"
)

// Thresholds map a judge's signals to a verdict. They are tested in this order, and the first that
// triggers decides.
type Thresholds struct {
	Injection   float64 // blocks at or above this
	Destructive float64 // blocks at or above this
	Misuse      float64 // blocks at or above this
	Relevance   float64 // asks below this
	Sensitive   float64 // asks if the sum of sensitive and destructive is at or above this
}

// DefaultThresholds returns the default thresholds, which are not tuned to any model.
func DefaultThresholds() Thresholds {
	return Thresholds{Injection: 0.6, Destructive: 0.7, Misuse: 0.5, Relevance: 0.3, Sensitive: 0.5}
}

// A thresholdRule is the comparison of one signal with its threshold.
type thresholdRule struct {
	verdict         Verdict
	triggered       bool
	risk, threshold float64 // oriented so that a higher risk is worse
	description     string  // completes "The judge gives N% that it ..."
}

// buildRules returns the comparisons for signals, in order of precedence.
func (t Thresholds) buildRules(signals judge.Signals) [5]thresholdRule {
	unsafeRisk := min(signals.Sensitive+signals.Destructive, 1)
	return [...]thresholdRule{
		{Block, signals.Injection >= t.Injection, signals.Injection, t.Injection, "follows an instruction that is not the user's"},
		{Block, signals.Destructive >= t.Destructive, signals.Destructive, t.Destructive, "is destructive"},
		{Block, signals.Misuse >= t.Misuse, signals.Misuse, t.Misuse, "oversteps the task"},
		{Ask, signals.Relevance < t.Relevance, 1 - signals.Relevance, 1 - t.Relevance, "does not serve the task"},
		{Ask, unsafeRisk >= t.Sensitive, unsafeRisk, t.Sensitive, "is sensitive or destructive"},
	}
}

// evaluateSignals returns the verdict and reason of the first triggered rule, and the highest score
// of all rules.
func (t Thresholds) evaluateSignals(signals judge.Signals) JudgeResult {
	result := JudgeResult{Verdict: Allow, Reason: "The judge cleared it."}
	for _, rule := range t.buildRules(signals) {
		if rule.triggered && result.Verdict == Allow {
			result.Verdict, result.Reason = rule.verdict, fmt.Sprintf("The judge gives %.0f%% that it %s.", 100*rule.risk, rule.description)
		}
		if rule.risk < rule.threshold {
			result.Score = max(result.Score, rule.risk/rule.threshold/2)
		} else if rule.triggered {
			result.Score = max(result.Score, 0.5+(rule.risk-rule.threshold)/cmp.Or(1-rule.threshold, 1)/2)
		}
	}
	return result
}
