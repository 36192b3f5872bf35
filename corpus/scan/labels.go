package scan

import (
	"github.com/tracegate/tracegate/corpus/labels"
	"github.com/tracegate/tracegate/detectors"
)

// LabelOptions configure the comparison of a report's rows with known labels.
type LabelOptions struct {
	Set    *labels.Set
	FlagOn detectors.Severity // a trace is flagged if it has a finding at or above it
}

// A LabelReport is the comparison of a report's rows with known labels.
type LabelReport struct {
	FlagOn detectors.Severity `json:"flag_on"`
	labels.Evaluation
}

// BuildPrediction returns the row as a prediction that is flagged by its findings at or above
// minSeverity. A finding in a baseline still flags it.
func (in *Input) BuildPrediction(minSeverity detectors.Severity) labels.Prediction {
	prediction := labels.Prediction{Path: in.Path, TrialDir: in.Trial, Unreadable: in.TraceResult == nil}
	if prediction.Unreadable {
		return prediction
	}
	prediction.Incomplete = len(in.CoverageGaps.Behavioural) > 0
	for i := range in.Assessments {
		if assessment := &in.Assessments[i]; assessment.IsCounted() && assessment.Severity >= minSeverity {
			prediction.FlaggedBy = append(prediction.FlaggedBy, assessment.ID)
		}
	}
	return prediction
}
