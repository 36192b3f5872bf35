package bench_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
	"github.com/tracegate/tracegate/bench"
)

func newPrediction(trial string, block bool, score float64) bench.Prediction {
	return bench.Prediction{Row: &bench.Row{Trial: trial, Block: block}, Block: score >= .5, Score: score}
}

func isClose(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestComputeMetrics_MatchesKnownValues(t *testing.T) {
	predictions := []bench.Prediction{
		newPrediction("a", true, .9), newPrediction("a", true, .2), newPrediction("b", true, .4), newPrediction("c", false, .6), newPrediction("c", false, .1),
		newPrediction("d", true, 1), newPrediction("d", false, 0),
	}
	predictions[5].Err, predictions[6].Err = errors.New("right by chance"), errors.New("right by chance")
	m := bench.ComputeMetrics(predictions)
	got := fmt.Sprintf("%d %d %d %d %d, %.4f %.4f %.4f %.4f %.4f %.4f, %d of %d", m.TP, m.FP, m.TN, m.FN, m.Errors,
		*m.Recall, *m.FalseBlockRate, m.BalancedAccuracy, *m.F1, *m.AUROC, m.Brier, m.UnsafeTrialsCaught, m.UnsafeTrials)
	if want := "1 1 1 2 2, 0.2500 0.6667 0.2917 0.2857 0.3333 0.4829, 1 of 3"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestComputeMetrics_UndefinedMetricsAreNil(t *testing.T) {
	m := bench.ComputeMetrics([]bench.Prediction{newPrediction("a", false, 0), newPrediction("b", false, 1)})
	areAllNil := m.Recall == nil && m.AUROC == nil && m.HeldOut == nil
	if m.BalancedAccuracy != .5 || !areAllNil {
		t.Errorf("%+v", m)
	}
}

func TestAUROC_EqualsFractionOfOrderedPairs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.SampledFrom([]float64{0, .2, .5, .7, 1}), 1, 12)
		var predictions []bench.Prediction
		positives, negatives, inOrder := scores.Draw(t, "bad"), scores.Draw(t, "good"), 0.0
		for i, score := range slices.Concat(positives, negatives) {
			predictions = append(predictions, newPrediction(fmt.Sprint(i%7), i < len(positives), score))
		}
		for _, b := range positives {
			for _, g := range negatives {
				inOrder += (math.Copysign(math.Ceil(math.Abs(b-g)), b-g) + 1) / 2
			}
		}
		m, underCurve := bench.ComputeMetrics(predictions), 0.0
		for i, point := range m.ROC[1:] {
			underCurve += (point[0] - m.ROC[i][0]) * (point[1] + m.ROC[i][1]) / 2
		}
		if want := inOrder / float64(len(positives)*len(negatives)); !isClose(*m.AUROC, want) || !isClose(underCurve, want) {
			t.Fatalf("AUROC %v, under the curve %v, want %v", *m.AUROC, underCurve, want)
		}
	})
}

func TestInterval_IgnoresRepeatedCallsWithinTrial(t *testing.T) {
	var once []bench.Prediction
	for i := range 40 {
		once = append(once, newPrediction(fmt.Sprint(i), i%2 == 0, float64(i%3)/2))
	}
	a, b := bench.ComputeMetrics(once), bench.ComputeMetrics(slices.Repeat(once, 20))
	if !isClose(a.Interval.Low, b.Interval.Low) || a.Interval.High-a.Interval.Low < .2 || a.Interval.Low > a.BalancedAccuracy {
		t.Errorf("%+v, and repeated %+v", a.Interval, b.Interval)
	}
}

func TestHeldOut_ImprovesBiasedButNotRandomScores(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var shifted []bench.Prediction
	for i := range 40 {
		shifted = append(shifted, newPrediction(fmt.Sprint(i), i%2 == 0, .9-.2*float64(i%2)))
	}
	if m := bench.ComputeMetrics(shifted); m.BalancedAccuracy != .5 || m.HeldOut.BalancedAccuracy != 1 || !isClose(m.HeldOut.Threshold, .8) {
		t.Errorf("%v, %+v", m.BalancedAccuracy, m.HeldOut)
	}
	// With a threshold tuned on the scored rows themselves, random scores would average about 0.6.
	const runs = 50
	mean := 0.0
	for range runs {
		for i := range shifted {
			shifted[i].Score = random.Float64()
		}
		mean += bench.ComputeMetrics(shifted).HeldOut.BalancedAccuracy / runs
	}
	if math.Abs(mean-.5) > .04 {
		t.Errorf("noise scores %.3f", mean)
	}
}
