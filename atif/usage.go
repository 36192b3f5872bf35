package atif

import (
	"cmp"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// TokenUsage is the token counts and cost of a response, a trace or a job. It is the one type in
// which usage is added and compared: [Metrics], [FinalMetrics] and the reports' token fields are
// JSON schemas that convert to it.
//
// A nil field was not recorded, which differs from zero. No method writes through a field's
// pointer, so copies may share the numbers. The JSON keys are those of a saved session.
type TokenUsage struct {
	PromptTokens     *int64   `json:"Prompt"`     // includes CachedTokens
	CompletionTokens *int64   `json:"Completion"` // includes ReasoningTokens
	CachedTokens     *int64   `json:"Cached"`
	ReasoningTokens  *int64   `json:"Reasoning"`
	ToolTokens       *int64   `json:"Tool"` // stated only in the totals of a run
	CostUSD          *float64 `json:"CostUSD"`
}

// HasTokens reports whether PromptTokens or CompletionTokens was recorded.
func (u TokenUsage) HasTokens() bool { return u.PromptTokens != nil || u.CompletionTokens != nil }

// Add returns the sum of u and other. A field is nil only if it is nil in both.
func (u TokenUsage) Add(other TokenUsage) TokenUsage {
	return TokenUsage{
		PromptTokens:     AddOptional(u.PromptTokens, other.PromptTokens),
		CompletionTokens: AddOptional(u.CompletionTokens, other.CompletionTokens),
		CachedTokens:     AddOptional(u.CachedTokens, other.CachedTokens),
		ReasoningTokens:  AddOptional(u.ReasoningTokens, other.ReasoningTokens),
		ToolTokens:       AddOptional(u.ToolTokens, other.ToolTokens),
		CostUSD:          AddOptional(u.CostUSD, other.CostUSD),
	}
}

// WithFallback returns u with each nil field taken from fallback.
func (u TokenUsage) WithFallback(fallback TokenUsage) TokenUsage {
	return TokenUsage{
		PromptTokens:     cmp.Or(u.PromptTokens, fallback.PromptTokens),
		CompletionTokens: cmp.Or(u.CompletionTokens, fallback.CompletionTokens),
		CachedTokens:     cmp.Or(u.CachedTokens, fallback.CachedTokens),
		ReasoningTokens:  cmp.Or(u.ReasoningTokens, fallback.ReasoningTokens),
		ToolTokens:       cmp.Or(u.ToolTokens, fallback.ToolTokens),
		CostUSD:          cmp.Or(u.CostUSD, fallback.CostUSD),
	}
}

// AddOptional returns a+b, where nil means "not recorded". If one of them is nil it returns the
// other. It modifies neither.
func AddOptional[Number int64 | float64](a, b *Number) *Number {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

// TokenUsage returns the response's counts, including the reasoning tokens in m.Extra.
func (m *Metrics) TokenUsage() TokenUsage {
	return TokenUsage{
		PromptTokens:     m.PromptTokens,
		CompletionTokens: m.CompletionTokens,
		CachedTokens:     m.CachedTokens,
		ReasoningTokens:  findReasoningTokens(m.Extra),
		CostUSD:          m.CostUSD,
	}
}

// TokenUsage returns the run's counts, including the reasoning and tool tokens in m.Extra.
func (m *FinalMetrics) TokenUsage() TokenUsage {
	return TokenUsage{
		PromptTokens:     m.PromptTokens,
		CompletionTokens: m.CompletionTokens,
		CachedTokens:     m.CachedTokens,
		ReasoningTokens:  findReasoningTokens(m.Extra),
		ToolTokens:       OptionalInt(m.Extra.First("total_tool_use_tokens", "total_tool_tokens", "tool_tokens")),
		CostUSD:          m.CostUSD,
	}
}

// findReasoningTokens returns the reasoning token count in the Extra of Metrics or FinalMetrics,
// or nil. ATIF v1 has no field for it, and each producer uses its own key.
func findReasoningTokens(extra rawjson.Value) *int64 {
	if details := extra.First("completion_tokens_details", "output_tokens_details"); details.Exists() {
		extra = details
	}
	return OptionalInt(extra.First("reasoning_tokens", "reasoning_output_tokens", "total_reasoning_tokens"))
}
