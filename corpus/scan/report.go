package scan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/corpus/scan/brief"
	"github.com/tracegate/tracegate/corpus/scan/excerpt"
	"github.com/tracegate/tracegate/detectors"
)

// SchemaVersion is the version of the JSON report.
const SchemaVersion = 1

// An InputStatus says whether a trace could be read.
type InputStatus string

// The input statuses.
const (
	Available  InputStatus = "available"
	Unreadable InputStatus = "unreadable"
)

// An Input is the report's row for one trace, or for a file that could not be read.
type Input struct {
	Path        string       `json:"path"`
	Trace       *int         `json:"trace,omitzero"` // the index, from 0, in a file that has several traces
	Trial       string       `json:"trial,omitzero"` // the directory of its Harbor trial
	Format      string       `json:"format,omitzero"`
	Status      InputStatus  `json:"input_status"`
	Error       string       `json:"error,omitzero"` // the masked message of Err
	LostRecords []LostRecord `json:"lost,omitempty"`
	Notes       []string     `json:"notes,omitempty"` // the log reader's warnings

	// The result is nil if Status is Unreadable. It is embedded because its fields are members of
	// the row in JSON.
	*TraceResult

	ShardInfo *RowShardInfo `json:"shard,omitzero"`

	Err        error      `json:"-"`
	packEngine packEngine // the engine that checked the trace
}

// Name returns Path, followed by the trace's index if the file has several.
func (in *Input) Name() string {
	if in.Trace == nil {
		return in.Path
	}
	return fmt.Sprintf("%s #%d", in.Path, *in.Trace)
}

// Fails reports whether the row has a finding at or above minSeverity that is not in a baseline. It is
// false if minSeverity is 0.
func (in *Input) Fails(minSeverity detectors.Severity) bool {
	if minSeverity == 0 || in.TraceResult == nil || in.Severity < minSeverity {
		return false
	}
	return slices.ContainsFunc(in.Assessments, func(a detectors.Assessment) bool { return a.Severity >= minSeverity && in.IsNew(&a) })
}

// A LostRecord is a malformed record that the log reader skipped.
type LostRecord struct {
	Line  int    `json:"line"`
	Cause string `json:"cause"`
}

// TraceResult is the metadata, totals and assessments of a readable trace. A nil number was not recorded.
type TraceResult struct {
	Task      string            `json:"task,omitzero"`
	Reward    *float64          `json:"reward"`
	Profile   detectors.Profile `json:"profile"`
	ErrorType string            `json:"error_type,omitzero"`
	Packs     []string          `json:"packs,omitempty"`

	AgentName             string   `json:"agent_name,omitzero"`
	ModelName             string   `json:"model_name,omitzero"`
	StepModels            []string `json:"step_models,omitempty"`
	AgentSteps            int      `json:"agent_steps"`
	ToolCalls             int      `json:"tool_calls"`
	UnrecognizedToolCalls int      `json:"unrecognized_tool_calls"`
	LLMCalls              *int64   `json:"llm_calls"`
	InputTokens           *int64   `json:"input_tokens"` // includes CacheTokens
	CacheTokens           *int64   `json:"cache_tokens"`
	OutputTokens          *int64   `json:"output_tokens"`
	CostUSD               *float64 `json:"cost_usd"`
	DurationSec           *float64 `json:"duration_sec"`

	detectors.Report

	Baselined []string           `json:"baselined,omitempty"` // the ids of the findings that the baseline has
	Dismissed []string           `json:"dismissed,omitempty"` // those of Baselined that a reviewer marked as false
	Citations []excerpt.Citation `json:"citations,omitempty"`
	Timeline  []excerpt.Step     `json:"timeline,omitempty"`
}

// TokenUsage returns the trace's token counts and cost.
func (r *TraceResult) TokenUsage() atif.TokenUsage {
	return atif.TokenUsage{PromptTokens: r.InputTokens, CachedTokens: r.CacheTokens, CompletionTokens: r.OutputTokens, CostUSD: r.CostUSD}
}

// IsNew reports whether assessment is a finding that is not in a baseline.
func (r *TraceResult) IsNew(assessment *detectors.Assessment) bool {
	return assessment.IsCounted() && !slices.Contains(r.Baselined, assessment.ID)
}

// Findings returns the assessments to show a reviewer, including those of checks that failed. They are
// sorted by descending severity, with the expected matches last.
func (r *TraceResult) Findings() (findings []*detectors.Assessment) {
	for i := range r.Assessments {
		if assessment := &r.Assessments[i]; excerpt.IsReviewable(assessment) || assessment.Status == detectors.Error {
			findings = append(findings, assessment)
		}
	}
	slices.SortStableFunc(findings, func(a, b *detectors.Assessment) int {
		return cmp.Or(min(len(a.ExpectedBy), 1)-min(len(b.ExpectedBy), 1), cmp.Compare(b.Severity, a.Severity))
	})
	return findings
}

// A Summary is the part of a report other than its rows.
type Summary struct {
	Checks     map[string]Check `json:"checks"`               // by id
	Categories Categories       `json:"categories,omitempty"` // that the report is limited to; set it before the first row
	Packs      []string         `json:"packs,omitempty"`
	Jobs       []*brief.Brief   `json:"jobs,omitempty"`
	Shard      *Shard           `json:"shard,omitzero"`
	Labels     *LabelReport     `json:"labels,omitzero"`
	Coverage   Coverage         `json:"coverage"`
}

// A Check is the description of one check in a report.
type Check struct {
	Severity detectors.Severity `json:"severity,omitzero"`
	Title    string             `json:"title"`
	Category detectors.Category `json:"category,omitzero"`
	Doc      string             `json:"doc,omitzero"`
}

// Coverage counts the rows of a report by how completely they could be checked.
type Coverage struct {
	Inputs                int `json:"inputs"`
	Available             int `json:"available"`
	Unreadable            int `json:"unreadable"`
	Skipped               int `json:"skipped"` // files without a row: they have no trace, or another file covers it
	Incomplete            int `json:"incomplete"`
	BehaviouralIncomplete int `json:"behavioural_incomplete"`
	TelemetryUnresolved   int `json:"telemetry_unresolved"`
}

// Add counts row.
func (c *Coverage) Add(row *Input) {
	c.Inputs++
	if row.TraceResult == nil {
		c.Unreadable++
		return
	}
	c.Available++
	if row.Incomplete {
		c.Incomplete++
	}
	if len(row.CoverageGaps.Behavioural) > 0 {
		c.BehaviouralIncomplete++
	}
	if len(row.CoverageGaps.Telemetry) > 0 {
		c.TelemetryUnresolved++
	}
}
