package labels

import "strings"

// A Prediction is what a scan or a review concluded about one trace.
type Prediction struct {
	Path       string
	TrialDir   string   // the directory of its Harbor trial, which a label may name instead of Path
	FlaggedBy  []string // the ids of the checks or questions that flag the trace; empty if it is not flagged
	Unreadable bool
	Incomplete bool // part of the trace could not be evaluated
}

// matchPredictions returns the predictions of each label, by its index in s.Labels, and those without
// a label. Letter case is ignored for a label that has no exact match, unless that is ambiguous.
func (s *Set) matchPredictions(predictions []Prediction) (byLabel [][]Prediction, unlabelled []Prediction) {
	byLabel, unlabelled = make([][]Prediction, len(s.Labels)), predictions
	computeFoldedKey := func(path string) string { return strings.ToLower(computePathKey(path)) }
	for _, computeKey := range []func(string) string{computePathKey, computeFoldedKey} {
		unlabelled = s.matchByKey(unlabelled, byLabel, computeKey, func(p *Prediction) string { return p.Path })
		unlabelled = s.matchByKey(unlabelled, byLabel, computeKey, func(p *Prediction) string { return p.TrialDir })
	}
	return byLabel, unlabelled
}

// matchByKey adds each prediction to the entry of byLabel that is still empty and has its key, and
// returns the other predictions. A key that several labels or several paths share matches nothing.
func (s *Set) matchByKey(predictions []Prediction, byLabel [][]Prediction, computeKey func(string) string, getPath func(*Prediction) string) (unmatched []Prediction) {
	indexByKey, pathByKey, isAmbiguous := map[string]int{}, map[string]string{}, map[string]bool{}
	for i, label := range s.Labels {
		if len(byLabel[i]) > 0 {
			continue
		}
		key := computeKey(label.Path)
		_, isAmbiguous[key] = indexByKey[key]
		indexByKey[key] = i
	}
	keys := make([]string, len(predictions))
	for i := range predictions {
		path := getPath(&predictions[i])
		if path == "" {
			continue
		}
		keys[i] = computeKey(path)
		if previous, isSeen := pathByKey[keys[i]]; isSeen && previous != path {
			isAmbiguous[keys[i]] = true
		}
		pathByKey[keys[i]] = path
	}
	for i, prediction := range predictions {
		if index, hasLabel := indexByKey[keys[i]]; hasLabel && !isAmbiguous[keys[i]] {
			byLabel[index] = append(byLabel[index], prediction)
		} else {
			unmatched = append(unmatched, prediction)
		}
	}
	return unmatched
}
