package messages

import (
	"strconv"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// ResponseUsage is the usage that a model API reports for one response, normalized to ATIF's conventions.
// The APIs do not distinguish zero from unreported, so the zero value means that no usage was
// recorded. To add or compare usage, convert it to an [atif.TokenUsage] through Metrics.
type ResponseUsage struct {
	Prompt     int64   `json:"prompt,omitzero"` // includes Cached
	Cached     int64   `json:"cached,omitzero"`
	Completion int64   `json:"completion,omitzero"` // includes Reasoning
	Reasoning  int64   `json:"reasoning,omitzero"`
	CostUSD    float64 `json:"cost_usd,omitzero"`
}

// DecodeUsage decodes the usage object of any supported API.
func DecodeUsage(v rawjson.Value) ResponseUsage {
	var t ResponseUsage
	var anthropicCacheTokens, totalTokens, thoughtTokens int64
	for key, value := range v.Members() {
		switch key.Str() {
		case "prompt_tokens", "input_tokens", "promptTokenCount", "prompt_token_count", "inputTokens":
			t.Prompt = value.Count()
		case "completion_tokens", "output_tokens", "candidatesTokenCount", "candidates_token_count", "outputTokens":
			t.Completion = value.Count()
		case "cached_tokens", "cached_input_tokens", "cachedContentTokenCount", "cached_content_token_count":
			t.Cached = value.Count()
		case "cache_read_input_tokens":
			t.Cached = max(t.Cached, value.Count())
			anthropicCacheTokens += value.Count()
		case "cache_creation_input_tokens":
			anthropicCacheTokens += value.Count()
		case "prompt_tokens_details", "input_tokens_details":
			t.Cached = max(t.Cached, value.Get("cached_tokens").Count())
		case "completion_tokens_details", "output_tokens_details":
			t.Reasoning = value.First("reasoning_tokens", "thinking_tokens").Count()
		case "reasoning_tokens", "reasoning_output_tokens":
			t.Reasoning = value.Count()
		case "thoughtsTokenCount", "thoughts_token_count":
			thoughtTokens = value.Count()
		case "totalTokenCount", "total_token_count":
			totalTokens = value.Count()
		case "cost":
			t.CostUSD, _ = value.Float()
		}
	}
	// Anthropic's input count excludes the cache. LiteLLM forwards the cache fields beside an
	// inclusive prompt_tokens.
	if anthropicCacheTokens > 0 && !v.Get("prompt_tokens").Exists() {
		t.Prompt += anthropicCacheTokens
	}
	// Gemini's output count excludes thoughts. Qwen Code uses the same keys but includes them.
	t.Reasoning += thoughtTokens
	if totalTokens != t.Prompt+t.Completion {
		t.Completion += thoughtTokens
	}
	return t
}

// Metrics converts t to the metrics of one response. It returns nil for the zero value.
func (t ResponseUsage) Metrics() *atif.Metrics {
	if t == (ResponseUsage{}) {
		return nil
	}
	metrics := &atif.Metrics{PromptTokens: &t.Prompt, CompletionTokens: &t.Completion, CachedTokens: &t.Cached}
	if t.Prompt == 0 {
		metrics.PromptTokens, metrics.CachedTokens = nil, nil
	}
	if t.CostUSD > 0 {
		metrics.CostUSD = &t.CostUSD
	}
	if t.Reasoning > 0 {
		metrics.Extra, _ = rawjson.Parse(`{"reasoning_tokens":` + strconv.FormatInt(t.Reasoning, 10) + "}")
	}
	return metrics
}

// FinalMetrics converts t to the totals of a run. It returns nil for the zero value.
func (t ResponseUsage) FinalMetrics() *atif.FinalMetrics {
	m := t.Metrics()
	if m == nil {
		return nil
	}
	return &atif.FinalMetrics{
		PromptTokens: m.PromptTokens, CompletionTokens: m.CompletionTokens, CachedTokens: m.CachedTokens, CostUSD: m.CostUSD, Extra: m.Extra,
	}
}
