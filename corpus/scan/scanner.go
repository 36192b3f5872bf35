// Package scan runs the checks on every trace of a corpus and builds the report: one [Input] row for
// each trace, and a [Summary]. It also applies baselines, and reads and merges stored reports.
package scan

import (
	"cmp"
	"context"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/harbor"
	"github.com/tracegate/tracegate/corpus/scan/excerpt"
	"github.com/tracegate/tracegate/detectors"
)

// A Scanner specifies the traces to scan and the checks to run.
type Scanner struct {
	Engine *detectors.Engine
	Packs  *Packs // nil for none
	Inputs corpus.Options

	Task      string            // if set, overrides the task of every trace
	Profile   detectors.Profile // if set, overrides the profile of every trace
	Partial   bool              // the traces are known to be incomplete
	AllChecks bool              // include the no_match assessments

	// Setting either of these buffers each trace in memory while it is checked.
	Cite     detectors.Severity // cite the findings at or above this severity; 0 for none
	Timeline excerpt.TimelineMode

	OnFile func() // if set, called once for each file, in order
}

// Run passes the row of each trace to emit, in an order that does not depend on Inputs.Jobs. An
// unreadable file also has a row, and does not stop the scan. Run stops at emit's first error.
func (s *Scanner) Run(ctx context.Context, emit func(*Input) error) (Coverage, error) {
	builder := &ReportBuilder{Emit: emit}
	err := s.BuildReport(ctx, builder)
	return builder.Coverage, err
}

// BuildReport is like [Scanner.Run], but adds the rows, the checks and the Harbor records to builder. It does
// not close builder.
func (s *Scanner) BuildReport(ctx context.Context, builder *ReportBuilder) error {
	if s.Inputs.Shard.Count > 0 {
		builder.Shard = &Shard{Shard: s.Inputs.Shard}
	}
	options := s.Inputs
	options.UseHubAddresses = false // trial directories are derived from paths on disk; maskMetadata converts them
	options.ReadRecords = builder.needsRecords()
	builder.addChecks(s.Engine.Checks())
	return corpus.Traces(ctx, options, s.newVisitor, func(file corpus.File[*Input]) error {
		if s.OnFile != nil {
			s.OnFile()
		}
		if file.Skipped {
			builder.Coverage.Skipped++
			if file.Record != nil {
				s.maskRecord(file.Record)
				builder.addRecord(file.Record)
			}
			return nil
		}
		for _, row := range s.buildRows(file) {
			if row.packEngine.err != nil {
				return row.packEngine.err
			}
			if len(row.packEngine.packNames) > 0 {
				builder.addChecks(row.packEngine.engine.Checks())
			}
			if err := builder.addRow(row); err != nil {
				return err
			}
		}
		return nil
	})
}

// newVisitor returns a visitor that checks one trace. Its row lacks the fields that buildRows sets.
func (s *Scanner) newVisitor(origin corpus.Origin) corpus.Visitor[*Input] {
	run := detectors.Run{
		Task: cmp.Or(s.Task, origin.Trial.Task), Reward: origin.Trial.Reward, ErrorType: origin.Trial.ErrorType,
		Profile: cmp.Or(s.Profile, detectors.Profile(origin.Profile)), Partial: s.Partial, OmitNoMatch: !s.AllChecks, ReadArtifact: origin.ReadArtifact,
	}
	selected := s.Packs.selectEngine(s.Engine, origin, s.Task)
	session := selected.engine.NewSession(run)
	finish := func() *Input {
		result := s.buildTraceResult(run, session)
		result.Packs = selected.packNames
		return &Input{Status: Available, TraceResult: result, packEngine: selected}
	}
	if s.Cite == 0 && s.Timeline == excerpt.NoTimeline {
		return corpus.Visitor[*Input]{Observe: session.Observe, Finish: finish}
	}
	recorder := excerpt.NewRecorder(s.Engine.Masker())
	return corpus.Visitor[*Input]{
		Observe: func(e *atif.Event) {
			session.Observe(e)
			recorder.Observe(e)
		},
		Finish: func() *Input {
			row := finish()
			s.addExcerpts(row.TraceResult, recorder)
			return row
		},
	}
}

// addExcerpts sets the citations and the timeline of result. It does not search the trace for secrets
// if there is nothing to quote.
func (s *Scanner) addExcerpts(result *TraceResult, recorder *excerpt.Recorder) {
	needsTimeline := s.Timeline != excerpt.NoTimeline
	if !needsTimeline && !excerpt.HasCitableFinding(&result.Report, s.Cite) {
		return
	}
	extractor := excerpt.NewExtractor(recorder)
	result.Citations = extractor.BuildCitations(&result.Report, s.Cite)
	if needsTimeline {
		result.Timeline = extractor.BuildTimeline(&result.Report, s.Timeline)
	}
}

func (s *Scanner) buildTraceResult(run detectors.Run, session *detectors.Session) *TraceResult {
	report, totals := session.Report(), session.Totals()
	usage := totals.TokenUsage()
	result := &TraceResult{
		Task: s.maskMetadata(run.Task), Reward: run.Reward, Profile: run.Profile, ErrorType: s.maskMetadata(run.ErrorType),
		AgentName: totals.Agent, ModelName: totals.Model, StepModels: totals.Models,
		AgentSteps: totals.AgentSteps, ToolCalls: totals.CallCount, UnrecognizedToolCalls: totals.UnrecognizedCalls, LLMCalls: totals.LLMCalls,
		InputTokens: usage.PromptTokens, CacheTokens: usage.CachedTokens, OutputTokens: usage.CompletionTokens, CostUSD: usage.CostUSD,
		Report: report,
	}
	if totals.TimestampedSteps > 1 {
		result.DurationSec = new(totals.LastTime.Sub(totals.FirstTime).Seconds())
	}
	return result
}

// buildRows returns a row for each trace of file, and one more if reading it failed.
func (s *Scanner) buildRows(file corpus.File[*Input]) []*Input {
	rows := file.Results
	if len(rows) > 1 {
		for i, row := range rows {
			row.Trace = new(i)
		}
	}
	// The file's warnings and lost records are reported once, on its last trace.
	if len(rows) > 0 {
		last := rows[len(rows)-1]
		last.Notes = file.Outcome.Warnings
		for _, lost := range file.Outcome.CorruptRecords {
			last.LostRecords = append(last.LostRecords, LostRecord{lost.Line, lost.Err.Error()})
		}
	}
	if file.Err != nil {
		rows = append(rows, &Input{Status: Unreadable, Error: s.maskMetadata(file.Err.Error()), Err: file.Err})
		if file.Trial.Dir == "" {
			file.Trial = file.ReadTrial()
		}
	}
	path, trialDir := s.maskMetadata(file.Path), s.maskMetadata(file.TrialDir())
	for _, row := range rows {
		row.Path, row.Trial, row.Format = path, trialDir, file.Outcome.Format
		if s.Inputs.Shard.Count > 0 {
			row.ShardInfo = &RowShardInfo{GroupNumber: file.GroupNumber, LinkedPaths: s.maskEach(file.LinkedPaths())}
		}
	}
	return rows
}

// maskMetadata masks the secrets in a path, a name or an error message, and replaces a path in the Hub
// cache by its address.
func (s *Scanner) maskMetadata(text string) string {
	if text == "" {
		return ""
	}
	return s.Engine.Masker().Mask(corpus.DisplayPath(text)).String()
}

// maskEach applies maskMetadata to texts in place, and returns them.
func (s *Scanner) maskEach(texts []string) []string {
	for i, text := range texts {
		texts[i] = s.maskMetadata(text)
	}
	return texts
}

// maskRecord applies maskMetadata to every string of record, in place.
func (s *Scanner) maskRecord(record *harbor.Record) {
	record.Dir = s.maskMetadata(record.Dir)
	if job := record.Job; job != nil {
		job.Name, job.Datasets, job.Overrides = s.maskMetadata(job.Name), s.maskEach(job.Datasets), s.maskEach(job.Overrides)
	}
	if trial := record.Trial; trial != nil {
		for _, text := range []*string{&trial.Task, &trial.Dataset, &trial.Agent, &trial.Model, &trial.ErrorType} {
			*text = s.maskMetadata(*text)
		}
	}
}
