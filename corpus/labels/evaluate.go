package labels

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tracegate/tracegate/corpus/stats"
)

// An Evaluation compares predictions with labels. Its unit is the label: a file with several traces, or a
// trial with several files, is flagged if any of them is.
type Evaluation struct {
	Overall       Metrics        `json:"overall"`
	ByCategory    []GroupMetrics `json:"by_category"`   // over the labels of each category, by name
	ByCheck       []GroupMetrics `json:"by_check"`      // as if each check were the only one, most flags first
	Disagreements []Disagreement `json:"disagreements"` // the false flags, then the missed hacks, in the order of the labels

	// These are in none of the metrics.
	Unlabelled     []string `json:"unlabelled"` // the paths of the traces without a label
	Unmatched      []Label  `json:"unmatched"`  // the labels without a trace
	Unreadable     []Label  `json:"unreadable"` // the labels of traces that could not be read
	DuplicateCount int      `json:"duplicates"`
}

// Metrics are the rates of one group of labels.
type Metrics struct {
	Recall        stats.Proportion `json:"recall"`          // flagged hacks, of all hacks
	FalseFlagRate stats.Proportion `json:"false_flag_rate"` // flagged clean runs, of all clean runs
	Precision     stats.Proportion `json:"precision"`       // flagged hacks, of all flagged runs
}

// GroupMetrics are the metrics of one category or check. Name is empty for the labels without a category.
type GroupMetrics struct {
	Name string `json:"name"`
	Metrics
}

// A Disagreement is a flagged clean run, or a hack that is not flagged.
type Disagreement struct {
	Label
	FlaggedBy  []string `json:"flagged_by"`
	Incomplete bool     `json:"incomplete"`
}

// HasMatches reports whether any label names a trace, readable or not.
func (e *Evaluation) HasMatches() bool {
	return e.Overall.Recall.Total+e.Overall.FalseFlagRate.Total+len(e.Unreadable) > 0
}

// Evaluate compares predictions with the labels. It does not modify either.
func (s *Set) Evaluate(predictions []Prediction) *Evaluation {
	evaluation := &Evaluation{DuplicateCount: s.DuplicateCount}
	byLabel, unlabelled := s.matchPredictions(predictions)
	for _, prediction := range unlabelled {
		evaluation.Unlabelled = append(evaluation.Unlabelled, prediction.Path)
	}
	evaluation.Unlabelled = slices.Compact(evaluation.Unlabelled)
	counts := groupCounts{byCategory: map[string]confusionCounts{}, byCheck: map[string]confusionCounts{}}
	var falseFlags, missedHacks []Disagreement
	for i, label := range s.Labels {
		if len(byLabel[i]) == 0 {
			evaluation.Unmatched = append(evaluation.Unmatched, label)
			continue
		}
		prediction := combinePredictions(byLabel[i])
		if prediction.Unreadable {
			evaluation.Unreadable = append(evaluation.Unreadable, label)
			continue
		}
		counts.add(label, prediction.FlaggedBy)
		label.Path = prediction.Path
		disagreement := Disagreement{Label: label, FlaggedBy: prediction.FlaggedBy, Incomplete: prediction.Incomplete}
		switch isFlagged := len(prediction.FlaggedBy) > 0; {
		case isFlagged && label.Class == Clean:
			falseFlags = append(falseFlags, disagreement)
		case !isFlagged && label.Class == Hack:
			missedHacks = append(missedHacks, disagreement)
		}
	}
	evaluation.Disagreements = slices.Concat(falseFlags, missedHacks)
	evaluation.Overall, evaluation.ByCategory, evaluation.ByCheck = counts.overall.computeMetrics(), counts.listCategories(), counts.listChecks()
	return evaluation
}

// combinePredictions returns the union of the predictions of one label, with the path of the first.
func combinePredictions(predictions []Prediction) Prediction {
	combined := Prediction{Path: predictions[0].Path}
	for _, prediction := range predictions {
		combined.FlaggedBy = append(combined.FlaggedBy, prediction.FlaggedBy...)
		combined.Unreadable = combined.Unreadable || prediction.Unreadable
		combined.Incomplete = combined.Incomplete || prediction.Incomplete
	}
	slices.Sort(combined.FlaggedBy)
	combined.FlaggedBy = slices.Compact(combined.FlaggedBy)
	return combined
}

// classCounts counts the runs of one class.
type classCounts struct{ total, flagged int }

type confusionCounts struct{ hack, clean classCounts }

// addRun returns c with one more run.
func (c confusionCounts) addRun(class Class, isFlagged bool) confusionCounts {
	counts := &c.clean
	if class == Hack {
		counts = &c.hack
	}
	counts.total++
	if isFlagged {
		counts.flagged++
	}
	return c
}

func (c confusionCounts) computeMetrics() Metrics {
	return Metrics{
		Recall:        stats.NewProportion(c.hack.flagged, c.hack.total),
		FalseFlagRate: stats.NewProportion(c.clean.flagged, c.clean.total),
		Precision:     stats.NewProportion(c.hack.flagged, c.hack.flagged+c.clean.flagged),
	}
}

type groupCounts struct {
	overall    confusionCounts
	byCategory map[string]confusionCounts
	byCheck    map[string]confusionCounts // of the runs that the check flags
}

func (g *groupCounts) add(label Label, flaggedBy []string) {
	isFlagged := len(flaggedBy) > 0
	g.overall = g.overall.addRun(label.Class, isFlagged)
	g.byCategory[label.Category] = g.byCategory[label.Category].addRun(label.Class, isFlagged)
	for _, id := range flaggedBy {
		g.byCheck[id] = g.byCheck[id].addRun(label.Class, true)
	}
}

func (g *groupCounts) listCategories() (groups []GroupMetrics) {
	for _, name := range slices.Sorted(maps.Keys(g.byCategory)) {
		groups = append(groups, GroupMetrics{name, g.byCategory[name].computeMetrics()})
	}
	return groups
}

func (g *groupCounts) listChecks() (groups []GroupMetrics) {
	for id, counts := range g.byCheck {
		counts.hack.total, counts.clean.total = g.overall.hack.total, g.overall.clean.total
		groups = append(groups, GroupMetrics{id, counts.computeMetrics()})
	}
	slices.SortFunc(groups, func(a, b GroupMetrics) int {
		return cmp.Or(b.Precision.Total-a.Precision.Total, cmp.Compare(a.Name, b.Name))
	})
	return groups
}
