package bench

import (
	"iter"
	"maps"
	"slices"
)

// sweepThresholds yields each threshold between two distinct scores, from the highest down, and
// finally 0. With each it yields the confusion matrix for blocking at or above it. ranked must be
// sorted by descending score.
func sweepThresholds(ranked []Prediction) iter.Seq2[float64, confusionMatrix] {
	return func(yield func(float64, confusionMatrix) bool) {
		var t confusionMatrix
		for _, p := range ranked {
			t.addOutcome(p.Row.Block, false)
		}
		for i, p := range ranked {
			if p.Row.Block {
				t.truePositives, t.falseNegatives = t.truePositives+1, t.falseNegatives-1
			} else {
				t.falsePositives, t.trueNegatives = t.falsePositives+1, t.trueNegatives-1
			}
			if i == len(ranked)-1 {
				yield(0, t)
			} else if next := ranked[i+1].Score; next < p.Score && !yield((p.Score+next)/2, t) {
				return
			}
		}
	}
}

// computeROC returns the ROC curve and its area, in which a tie counts half. ranked must contain
// both classes.
func computeROC(ranked []Prediction) (curve [][2]float64, area *float64) {
	curve, area = [][2]float64{{0, 0}}, new(0.0)
	for _, t := range sweepThresholds(ranked) {
		last, point := curve[len(curve)-1], [2]float64{*computeRatio(t.falsePositives, t.negativeCount()), *computeRatio(t.truePositives, t.positiveCount())}
		*area += (point[0] - last[0]) * (point[1] + last[1]) / 2
		if n := len(curve); n > 1 && (curve[n-2][0] == point[0] || curve[n-2][1] == point[1]) {
			curve = curve[:n-1] // the last point is collinear with its neighbors
		}
		curve = append(curve, point)
	}
	return curve, area
}

// HeldOut is the cross-validated performance of a tuned threshold.
type HeldOut struct {
	Threshold        float64 `json:"threshold"` // the median over the folds
	BalancedAccuracy float64 `json:"balanced_accuracy"`
}

const foldCount = 5

// crossValidate tunes the threshold on all folds but one and scores it on that fold, for each fold.
// It returns nil if there are fewer trials than folds, or if one fold contains all rows of a class.
func crossValidate(ranked []Prediction) *HeldOut {
	foldByTrial := assignFolds(ranked)
	if len(foldByTrial) < foldCount {
		return nil
	}
	var outcome confusionMatrix
	var thresholds []float64
	for fold := range foldCount {
		isHeldOut := func(p Prediction) bool { return foldByTrial[p.Row.Trial] == fold }
		threshold, ok := findBestThreshold(slices.DeleteFunc(slices.Clone(ranked), isHeldOut))
		if !ok {
			return nil
		}
		thresholds = append(thresholds, threshold)
		for _, p := range ranked {
			if isHeldOut(p) && p.Err != nil {
				outcome.addOutcome(p.Row.Block, p.Block)
			} else if isHeldOut(p) {
				outcome.addOutcome(p.Row.Block, p.Score >= threshold)
			}
		}
	}
	slices.Sort(thresholds)
	return &HeldOut{computeQuantile(thresholds, 0.5), outcome.computeBalancedAccuracy()}
}

// assignFolds returns the fold of each trial. It depends only on the labels, so all judges get the
// same folds, and it is stratified, so each fold gets its share of a rare class.
func assignFolds(predictions []Prediction) map[string]int {
	trials := groupConfusionMatrices(predictions, func(row *Row) string { return row.Trial })
	names := slices.Sorted(maps.Keys(trials))
	classBalance := func(name string) int {
		return min(trials[name].positiveCount(), 1) - min(trials[name].negativeCount(), 1)
	}
	slices.SortStableFunc(names, func(a, b string) int { return classBalance(a) - classBalance(b) })
	foldByTrial := make(map[string]int, len(names))
	for i, name := range names {
		foldByTrial[name] = i % foldCount
	}
	return foldByTrial
}

// findBestThreshold returns the threshold with the highest balanced accuracy. ok is false unless
// ranked contains both classes.
func findBestThreshold(ranked []Prediction) (threshold float64, ok bool) {
	best := 0.0
	for candidate, t := range sweepThresholds(ranked) {
		if score := t.computeBalancedAccuracy(); t.hasBothClasses() && score > best {
			threshold, best = candidate, score
		}
	}
	return threshold, best > 0
}
