package bench

import (
	"math/rand/v2"
	"slices"

	"github.com/tracegate/tracegate/corpus/stats"
)

// An Interval is a 95% confidence interval.
type Interval = stats.Interval

// bootstrapInterval returns the interval of the balanced accuracy, or nil for fewer than two
// trials. It resamples whole trials, because the calls of one trial are correlated and resampling
// them individually would understate the width. The seed is fixed, so the result is reproducible.
func bootstrapInterval(trials []confusionMatrix) *Interval {
	const resampleCount = 2000
	if len(trials) < 2 {
		return nil
	}
	var total confusionMatrix
	for _, t := range trials {
		total = total.merge(t)
	}
	random := rand.New(rand.NewPCG(1, 1))
	scores := make([]float64, 0, resampleCount)
	for len(scores) < resampleCount {
		var sample confusionMatrix
		for range trials {
			sample = sample.merge(trials[random.IntN(len(trials))])
		}
		// Balanced accuracy is not comparable for a sample that lacks one of the classes.
		if sample.hasBothClasses() == total.hasBothClasses() {
			scores = append(scores, sample.computeBalancedAccuracy())
		}
	}
	slices.Sort(scores)
	return &Interval{Low: computeQuantile(scores, 0.025), High: computeQuantile(scores, 0.975)}
}
