package pricing_test

import (
	"encoding/json/v2"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/corpus/pricing"
)

var examplePrice = pricing.Price{Input: 3, CachedInput: 0.5, Output: 15}

func TestParse_AcceptsThreePrices(t *testing.T) {
	if got, err := pricing.Parse("3, 0.5,15"); err != nil || got != examplePrice {
		t.Errorf("got %+v and error %v, want %+v", got, err, examplePrice)
	}
}

func TestParse_RejectsMalformedText(t *testing.T) {
	for _, text := range []string{"", "3,15", "1,2,3,4", "a,b,c", "-1,0,0", "0,NaN,0", "0,0,Inf"} {
		t.Run(text, func(t *testing.T) {
			if got, err := pricing.Parse(text); err == nil {
				t.Errorf("got %+v, want an error", got)
			}
		})
	}
}

func TestPrice_IsAJSONArray(t *testing.T) {
	const want = "[3,0.5,15]"
	if got, err := json.Marshal(examplePrice); err != nil || string(got) != want {
		t.Errorf("got %s and error %v, want %s", got, err, want)
	}
	var decoded pricing.Price
	if err := json.Unmarshal([]byte(want), &decoded); err != nil || decoded != examplePrice {
		t.Errorf("got %+v and error %v, want %+v", decoded, err, examplePrice)
	}
}

func TestCost_ChargesCachedTokensOnce(t *testing.T) {
	millions := func(count int64) *int64 { return new(count * 1e6) }
	for _, tc := range []struct {
		name  string
		usage atif.TokenUsage
		want  float64
	}{
		{"not recorded", atif.TokenUsage{}, 0},
		{"no cache", atif.TokenUsage{PromptTokens: millions(2), CompletionTokens: millions(1)}, 21},
		{"partly cached", atif.TokenUsage{PromptTokens: millions(5), CachedTokens: millions(4)}, 5},
		{"more cached than prompt tokens", atif.TokenUsage{PromptTokens: millions(1), CachedTokens: millions(4)}, 2},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := examplePrice.Cost(tc.usage); got != tc.want {
				t.Errorf("got $%v, want $%v", got, tc.want)
			}
		})
	}
}
