package atif_test

import (
	"encoding/json/v2"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// The expected values are JSON, so the test also fixes the keys that saved sessions use.
func TestTokenUsage_DistinguishesUnrecordedFromZero(t *testing.T) {
	extra, err := rawjson.Parse(`{"output_tokens_details":{"reasoning_tokens":3},"total_tool_tokens":2}`)
	if err != nil {
		t.Fatal(err)
	}
	response := (&atif.Metrics{PromptTokens: new(int64(10)), CachedTokens: new(int64(0)), Extra: extra}).TokenUsage()
	run := (&atif.FinalMetrics{PromptTokens: new(int64(5)), CostUSD: new(0.5), Extra: extra}).TokenUsage()
	for _, test := range []struct {
		name  string
		usage atif.TokenUsage
		want  string
	}{
		{"sum", response.Add(run), `{"Prompt":15,"Completion":null,"Cached":0,"Reasoning":6,"Tool":2,"CostUSD":0.5}`},
		{"fallback", response.WithFallback(run), `{"Prompt":10,"Completion":null,"Cached":0,"Reasoning":3,"Tool":2,"CostUSD":0.5}`},
		{"response is unmodified", response, `{"Prompt":10,"Completion":null,"Cached":0,"Reasoning":3,"Tool":null,"CostUSD":null}`},
		{"run is unmodified", run, `{"Prompt":5,"Completion":null,"Cached":null,"Reasoning":3,"Tool":2,"CostUSD":0.5}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got, err := json.Marshal(test.usage); err != nil || string(got) != test.want {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
}
