package scan

import (
	"github.com/tracegate/tracegate/corpus/harbor"
	"github.com/tracegate/tracegate/corpus/labels"
	"github.com/tracegate/tracegate/corpus/scan/brief"
	"github.com/tracegate/tracegate/corpus/scan/internal/sortedset"
	"github.com/tracegate/tracegate/detectors"
)

// A ReportBuilder receives the rows of a scan or a merge. It limits each row to Categories, applies
// the baseline, adds the row to the summary and passes it to Emit. It does not retain the rows.
type ReportBuilder struct {
	Emit         func(*Input) error
	Baseline     *Baseline      // may be nil
	BriefOptions *brief.Options // nil to build no briefs, which need memory for each trial
	LabelOptions *LabelOptions  // nil for no comparison with labels, which needs memory for each trace

	// Summary is updated with each row, except for Jobs and Labels, which Close sets.
	Summary

	briefBuilder brief.Builder
	predictions  []labels.Prediction
}

// Close completes the summary.
func (b *ReportBuilder) Close() {
	if b.BriefOptions != nil {
		options := *b.BriefOptions
		if len(b.Categories) > 0 {
			options.ExcludesCheck = func(id string) bool { return b.Checks[id] == Check{} }
			options.IgnoreOtherModels = !b.Categories.Includes(detectors.Cheating)
		}
		b.Jobs = b.briefBuilder.Build(options)
	}
	// A shard has only some of the labelled traces, so the merge compares them.
	if b.LabelOptions != nil && b.Shard == nil {
		b.Labels = &LabelReport{FlagOn: b.LabelOptions.FlagOn, Evaluation: *b.LabelOptions.Set.Evaluate(b.predictions)}
	}
}

func (b *ReportBuilder) needsRecords() bool { return b.BriefOptions != nil || b.Shard != nil }

func (b *ReportBuilder) addChecks(checks []*detectors.Check) {
	if b.Checks == nil {
		b.Checks = make(map[string]Check, len(checks))
	}
	for _, check := range checks {
		b.addCheck(check.ID, Check{check.Severity, check.Title, check.CategoryOrDefault(), check.Description()})
	}
}

func (b *ReportBuilder) addCheck(id string, check Check) {
	if b.Categories.Includes(check.Category) {
		b.Checks[id] = check
	}
}

// addRecord adds record to the briefs. A shard stores it instead, because only the merge has all the
// trials of a job.
func (b *ReportBuilder) addRecord(record *harbor.Record) {
	switch {
	case b.Shard != nil:
		b.Shard.Records = append(b.Shard.Records, record)
	case b.BriefOptions != nil:
		b.briefBuilder.AddRecord(record)
	}
}

func (b *ReportBuilder) addRow(row *Input) error {
	if row.TraceResult != nil && len(b.Categories) > 0 {
		row.retainCategories(b.Categories)
	}
	if b.LabelOptions != nil {
		b.predictions = append(b.predictions, row.BuildPrediction(b.LabelOptions.FlagOn))
	}
	b.Coverage.Add(row)
	if row.TraceResult != nil {
		b.Baseline.applyToRow(row)
		b.Packs = sortedset.Add(b.Packs, row.Packs...)
	}
	if b.BriefOptions != nil && b.Shard == nil && row.Trial != "" {
		b.briefBuilder.AddTrace(row.Trial, row.Path, convertForBrief(row.TraceResult))
	}
	return b.Emit(row)
}

// convertForBrief returns nil for a nil result.
func convertForBrief(result *TraceResult) *brief.TraceResult {
	if result == nil {
		return nil
	}
	return &brief.TraceResult{
		Task: result.Task, Agent: result.AgentName, Model: result.ModelName, ErrorType: result.ErrorType, Reward: result.Reward,
		StepModels: result.StepModels, Packs: result.Packs, Usage: result.TokenUsage(), Report: &result.Report, Dismissed: result.Dismissed,
	}
}
