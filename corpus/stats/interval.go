// Package stats has the confidence intervals that the reports of scan and bench share.
package stats

import "math"

// An Interval is a 95% confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// A Proportion is Count successes in Total independent trials. Value and Interval are nil if Total is 0.
type Proportion struct {
	Count    int       `json:"count"`
	Total    int       `json:"total"`
	Value    *float64  `json:"value"`
	Interval *Interval `json:"interval"`
}

// NewProportion returns count out of total with its Wilson score interval. Unlike a bootstrap interval,
// that has a positive width when count is 0 or total.
func NewProportion(count, total int) Proportion {
	if total == 0 {
		return Proportion{}
	}
	interval := &Interval{Low: computeWilsonLowerBound(count, total), High: 1 - computeWilsonLowerBound(total-count, total)}
	return Proportion{Count: count, Total: total, Value: new(float64(count) / float64(total)), Interval: interval}
}

func computeWilsonLowerBound(count, total int) float64 {
	const z = 1.959963984540054 // the 0.975 quantile of the standard normal distribution
	if count == 0 {
		return 0 // exactly, which rounding would not give
	}
	k, n := float64(count), float64(total)
	return (k + z*z/2 - z*math.Sqrt(k*(n-k)/n+z*z/4)) / (n + z*z)
}
