// Package pricing converts token counts to a cost, and estimates a price from known costs.
package pricing

import (
	"encoding/json/v2"
	"errors"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/atif"
)

// A Price is in US dollars per million tokens. Its JSON form is the array [Input, CachedInput, Output].
type Price struct {
	Input       float64 // for prompt tokens that were not cached
	CachedInput float64
	Output      float64
}

// A vector has one number for each field of Price, in the same order.
type vector [3]float64

func (v vector) dot(other vector) float64 { return v[0]*other[0] + v[1]*other[1] + v[2]*other[2] }

func (v vector) toPrice() Price { return Price{Input: v[0], CachedInput: v[1], Output: v[2]} }

func (p Price) toVector() vector { return vector{p.Input, p.CachedInput, p.Output} }

// maxPrice rejects infinities and obvious mistakes.
const maxPrice = 1e9

var errPriceSyntax = errors.New("expected three prices in dollars per million tokens, for uncached input, cached input and output, such as 3,0.3,15")

// Parse parses "INPUT,CACHED_INPUT,OUTPUT", such as "3,0.3,15".
func Parse(text string) (Price, error) {
	var prices vector
	fields := strings.Split(text, ",")
	if len(fields) != len(prices) {
		return Price{}, errPriceSyntax
	}
	for i, field := range fields {
		price, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if isInRange := price >= 0 && price < maxPrice; err != nil || !isInRange {
			return Price{}, errPriceSyntax
		}
		prices[i] = price
	}
	return prices.toPrice(), nil
}

// MarshalJSON implements [json.Marshaler].
func (p Price) MarshalJSON() ([]byte, error) { return json.Marshal(p.toVector()) }

// UnmarshalJSON implements [json.Unmarshaler].
func (p *Price) UnmarshalJSON(data []byte) error {
	var prices vector
	err := json.Unmarshal(data, &prices)
	*p = prices.toPrice()
	return err
}

// Cost returns the cost of usage in US dollars. A count that was not recorded is taken as 0.
func (p Price) Cost(usage atif.TokenUsage) float64 { return p.toVector().dot(countMillions(usage)) }

// HasBillableTokens reports whether usage has a cost at some price.
func HasBillableTokens(usage atif.TokenUsage) bool { return countMillions(usage) != vector{} }

// countMillions returns the millions of uncached input, cached input and output tokens in usage.
func countMillions(usage atif.TokenUsage) vector {
	toFloat := func(count *int64) float64 {
		if count == nil {
			return 0
		}
		return float64(*count)
	}
	cached := toFloat(usage.CachedTokens)
	return vector{max(toFloat(usage.PromptTokens)-cached, 0) / 1e6, cached / 1e6, toFloat(usage.CompletionTokens) / 1e6}
}

// Fit returns the non-negative price that minimizes the squared error of the samples' costs. Every
// sample must have CostUSD.
func Fit(samples []atif.TokenUsage) Price {
	// This is coordinate descent on the normal equations. The three token counts are strongly
	// correlated, so each iteration takes only a small step.
	const iterationCount = 20000
	var gramMatrix [3]vector
	var costProducts, prices vector
	for _, sample := range samples {
		millions := countMillions(sample)
		for i, x := range millions {
			costProducts[i] += x * *sample.CostUSD
			for j, y := range millions {
				gramMatrix[i][j] += x * y
			}
		}
	}
	for range iterationCount {
		for i := range prices {
			if gramMatrix[i][i] > 0 {
				prices[i] = max(prices[i]+(costProducts[i]-prices.dot(gramMatrix[i]))/gramMatrix[i][i], 0)
			}
		}
	}
	return prices.toPrice()
}
