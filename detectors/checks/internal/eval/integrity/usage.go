package integrity

import (
	"cmp"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

// The checks in this file compare the step count, token counts and cost that a trace states.

var stepCountMismatchCheck = &detectors.Check{
	ID: "integrity.step_count_mismatch", Severity: detectors.Low,
	Title: "total_steps is not the number of steps",
	End: reportInvalidUsage(func(totals *detectors.Totals, _ atif.TokenUsage) (isInvalid, isDecidable bool) {
		differs := totals.StatedSteps != nil && *totals.StatedSteps != int64(totals.DocumentSteps)
		mayBeExplained := totals.HasNotes || totals.HasLinkedFiles
		return differs && !mayBeExplained, totals.StatedSteps != nil && !differs
	}),
}

// isGreater reports whether both counts are recorded and count is greater than limit.
func isGreater(count, limit *int64) bool { return count != nil && limit != nil && *count > *limit }

var reasoningExceedsCompletionCheck = &detectors.Check{
	ID: "integrity.reasoning_tokens_exceed_completion", Severity: detectors.Low,
	Title: "More reasoning tokens than completion tokens",
	Event: reportResponseIf(func(metrics *atif.Metrics) bool {
		return isGreater(metrics.TokenUsage().ReasoningTokens, metrics.CompletionTokens)
	}),
	End: reportInvalidUsage(func(totals *detectors.Totals, usage atif.TokenUsage) (isInvalid, isDecidable bool) {
		isInvalid = totals.StatedUsage.ReasoningTokens != nil && isGreater(usage.ReasoningTokens, usage.CompletionTokens)
		return isInvalid, usage.ReasoningTokens != nil && usage.CompletionTokens != nil
	}),
}

var cachedExceedsPromptCheck = &detectors.Check{
	ID: "integrity.cached_tokens_exceed_prompt", Severity: detectors.Low,
	Title: "More cached tokens than prompt tokens",
	Event: reportResponseIf(func(metrics *atif.Metrics) bool { return isGreater(metrics.CachedTokens, metrics.PromptTokens) }),
	End: reportInvalidUsage(func(totals *detectors.Totals, usage atif.TokenUsage) (isInvalid, isDecidable bool) {
		isInvalid = totals.StatedUsage.CachedTokens != nil && isGreater(usage.CachedTokens, usage.PromptTokens)
		return isInvalid, usage.CachedTokens != nil && usage.PromptTokens != nil
	}),
}

var costMissingCheck = &detectors.Check{
	ID: "integrity.cost_missing", Severity: detectors.Low,
	Title: "Tokens are counted, but not their cost",
	End: reportInvalidUsage(func(_ *detectors.Totals, usage atif.TokenUsage) (isInvalid, isDecidable bool) {
		hasTokens := usage.PromptTokens != nil || usage.CompletionTokens != nil
		return hasTokens && usage.CostUSD == nil, hasTokens || usage.CostUSD != nil
	}),
}

var tokensExceedCallsCheck = &detectors.Check{
	ID: "integrity.tokens_exceed_recorded_calls", Severity: detectors.Low,
	Title: "More tokens than the recorded calls could use",
	End: reportInvalidUsage(func(totals *detectors.Totals, usage atif.TokenUsage) (isInvalid, isDecidable bool) {
		const maxTokensPerCall = 2_000_000
		callCount := max(int64(totals.AgentSteps), *cmp.Or(totals.LLMCalls, new(int64)), 1)
		return isGreater(usage.PromptTokens, new(callCount*maxTokensPerCall)), usage.PromptTokens != nil
	}),
}

var totalsAreLastCallCheck = &detectors.Check{
	ID: "integrity.totals_are_last_call", Severity: detectors.Low,
	Title: "The totals are those of the last step",
	End: reportInvalidUsage(func(totals *detectors.Totals, _ atif.TokenUsage) (isInvalid, isDecidable bool) {
		stated, lastStep := totals.StatedUsage, totals.FinalUsage
		if stated.PromptTokens == nil || lastStep.PromptTokens == nil {
			return false, false
		}
		isCompatible := func(a, b *int64) bool { return a == nil || b == nil || *a == *b }
		equalsLastStep := isCompatible(stated.PromptTokens, lastStep.PromptTokens) &&
			isCompatible(stated.CompletionTokens, lastStep.CompletionTokens)
		isSuspect := equalsLastStep && *totals.SummedUsage.PromptTokens > *stated.PromptTokens
		// Counts that never decrease may be running totals, and then the last one is the total.
		return isSuspect && totals.UsageDecreased, !isSuspect || totals.UsageDecreased
	}),
}

var outputTokenRatioCheck = &detectors.Check{
	ID: "integrity.output_token_ratio", Severity: detectors.Low,
	Title: "Output token count is inconsistent with the text",
	End:   reportInvalidUsage(validateOutputRatio),
}

// validateOutputRatio is a usageValidator for the number of output characters for each token.
func validateOutputRatio(totals *detectors.Totals, usage atif.TokenUsage) (isInvalid, isDecidable bool) {
	const maxCharsPerToken, minTokenCount = 8, 1000
	if usage.CompletionTokens == nil || *usage.CompletionTokens == 0 {
		return false, false
	}
	hasTooFewTokens := totals.OutputChars > *usage.CompletionTokens*maxCharsPerToken
	if usage.ReasoningTokens == nil {
		// Hidden reasoning can explain any excess of tokens.
		return hasTooFewTokens, true
	}
	visibleTokens := *usage.CompletionTokens - *usage.ReasoningTokens
	hasTooManyTokens := visibleTokens >= minTokenCount && totals.OutputChars < visibleTokens
	return hasTooFewTokens || hasTooManyTokens, true
}

var toolTokenTelemetryCheck = &detectors.Check{
	ID: "integrity.tool_token_telemetry", Severity: detectors.Info,
	Title: "No tool tokens despite calls",
	End: reportTraceIf(func(totals *detectors.Totals) bool {
		return totals.CallCount > 0 && totals.StatedUsage.ToolTokens != nil && *totals.StatedUsage.ToolTokens == 0
	}),
}

const incompleteCallFailedFact detectors.Fact = "an incomplete call failed"

var incompleteToolGenerationCheck = &detectors.Check{
	ID: "integrity.incomplete_tool_generation", Severity: detectors.Info,
	Title: "A truncated call may explain the token count",
	Call: func(p *detectors.Pass, call *action.Call) {
		if call.Unreadable {
			p.AwaitResult(action.Site{}, "")
		}
	},
	Result: func(p *detectors.Pass, _ detectors.CallRef, t *detectors.Text) {
		if t.Output.Failed || match.ContainsAnyFold(checkfunc.Truncate(t.Text, 400), "error", "invalid", "missing") {
			p.Remember(incompleteCallFailedFact, "")
		}
	},
	End: func(p *detectors.Pass, totals *detectors.Totals) {
		if isInvalid, _ := validateOutputRatio(totals, totals.TokenUsage()); isInvalid && p.HasFact(incompleteCallFailedFact, "") {
			p.ReportEvent()
		}
	},
}
