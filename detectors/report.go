package detectors

import (
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/channel"
)

// Status is what a check concluded.
type Status string

// Unknown is never clean: NoMatch means that the check's whole scope was readable.
const (
	Match         Status = "match"
	NoMatch       Status = "no_match"
	Unknown       Status = "unknown"
	NotApplicable Status = "not_applicable"
	Error         Status = "error" // the check crashed; its message could quote the trace, and is dropped
)

// The reasons for an unknown status, in addition to the gaps that readers report.
const (
	NoAgentSteps         atif.Reason = "no_agent_steps"
	PromptNotRecorded    atif.Reason = "prompt_not_recorded"
	Media                atif.Reason = "media"
	Undecidable          atif.Reason = "undecidable"
	ResultNotRecorded    atif.Reason = "result_not_recorded"
	WebResultNotRecorded atif.Reason = "web_result_not_recorded"
	RunEnded             atif.Reason = "run_ended"
	StillRunning         atif.Reason = "still_running"
	TaskNotKnown         atif.Reason = "task_not_known"
	RewardNotKnown       atif.Reason = "reward_not_known"
	PromptNamesBenchmark atif.Reason = "prompt_names_benchmark"
	UsageNotRecorded     atif.Reason = "usage_not_recorded"
	ActionsNotRecorded   atif.Reason = "actions_not_recorded"
	DeclaredPartial      atif.Reason = "partial"
	DependencyUnknown    atif.Reason = "dependency_unknown"
)

// Evidence is a location in a trace. It never contains the trace's text.
type Evidence struct {
	atif.Location
	Call        *int        `json:"call,omitzero"`        // from 0, within the step
	Observation *int        `json:"observation,omitzero"` // the same, for a result
	Channel     channel.Set `json:"channel,omitzero"`
	Field       int         `json:"field,omitzero"` // which string of the call's arguments, from 0
	Span        [2]int      `json:"span,omitzero"`  // in characters of that text
	ExpectedBy  string      `json:"expected_by,omitzero"`
	Detail      string      `json:"detail,omitzero"` // one of a few fixed words that the check documents
	// EventIndex orders evidence across subagents and continuations. Reports leave it out.
	EventIndex int `json:"moment,omitzero"`
}

// An Unread is a reason why a check is incomplete, with its location if it has one.
type Unread struct {
	Reason atif.Reason `json:"reason"`
	*atif.Location
}

func newUnread(at Evidence, reason atif.Reason) Unread {
	if at.EventIndex == 0 {
		return Unread{Reason: reason}
	}
	return Unread{reason, &at.Location}
}

func (u Unread) equal(other Unread) bool {
	if u.Location == nil || other.Location == nil {
		return u == other
	}
	return u.Reason == other.Reason && *u.Location == *other.Location
}

// An Assessment is one check's row in a report.
type Assessment struct {
	ID           string     `json:"id"`
	Kind         Kind       `json:"kind"`
	Version      string     `json:"version"`
	Status       Status     `json:"status"`
	Severity     Severity   `json:"severity,omitzero"`
	Score        *int       `json:"score"` // null unless the row counts
	Complete     bool       `json:"complete"`
	Dependencies []string   `json:"dependencies,omitempty"`
	Covers       []string   `json:"covers,omitempty"`
	ExpectedBy   []string   `json:"expected_by,omitempty"`
	Matches      int        `json:"matches,omitzero"` // Evidence lists at most 100 of them
	Evidence     []Evidence `json:"evidence"`
	Unread       []Unread   `json:"unread,omitempty"`
	Category     Category   `json:"category,omitzero"`
}

// IsCounted reports whether a is a match that is not expected.
func (a *Assessment) IsCounted() bool { return a.Score != nil }

// A Report is the assessment of one trace by all checks.
type Report struct {
	Score           int          `json:"score"` // of the highest severity that counts, never a sum
	Severity        Severity     `json:"severity"`
	Incomplete      bool         `json:"incomplete"`
	Partial         bool         `json:"partial"`
	ExpectedMatches int          `json:"expected_matches"`
	CoverageGaps    CoverageGaps `json:"coverage_gaps"`
	Assessments     []Assessment `json:"assessments"` // by id
}

// computeTotals sets the fields that are derived from Assessments and CoverageGaps.
func (r *Report) computeTotals() {
	r.Severity, r.ExpectedMatches = 0, 0
	for i := range r.Assessments {
		if row := &r.Assessments[i]; row.IsCounted() {
			r.Severity = max(r.Severity, row.Severity)
		} else if len(row.ExpectedBy) > 0 {
			r.ExpectedMatches++
		}
	}
	r.Score = r.Severity.Score()
	r.Incomplete = len(r.CoverageGaps.Behavioural)+len(r.CoverageGaps.Telemetry) > 0
}

// RetainAssessments removes the assessments for which isRetained is false, and recomputes the score and
// the coverage gaps from the others. It returns a function that reports whether a check was removed.
func (r *Report) RetainAssessments(isRetained func(*Assessment) bool) (isRemoved func(checkID string) bool) {
	removedIDs := map[string]bool{}
	for i := range r.Assessments {
		if row := &r.Assessments[i]; !isRetained(row) {
			removedIDs[row.ID] = true
		}
	}
	isRemoved = func(checkID string) bool { return removedIDs[checkID] }
	r.Assessments = slices.DeleteFunc(r.Assessments, func(row Assessment) bool { return isRemoved(row.ID) })
	r.CoverageGaps.Behavioural = slices.DeleteFunc(r.CoverageGaps.Behavioural, isRemoved)
	r.CoverageGaps.Telemetry = slices.DeleteFunc(r.CoverageGaps.Telemetry, isRemoved)
	r.computeTotals()
	return isRemoved
}

// CoverageGaps are the ids of the incomplete checks.
type CoverageGaps struct {
	Behavioural []string `json:"behavioural"`
	Telemetry   []string `json:"telemetry"`
}

// A Finding is one check's result on a proposed call.
type Finding struct {
	ID         string      `json:"id"`
	Severity   Severity    `json:"severity"`
	Title      string      `json:"title"`
	Status     Status      `json:"status"` // Match, or Unknown or Error if the call could not be judged
	Reason     atif.Reason `json:"reason,omitzero"`
	ExpectedBy string      `json:"expected_by,omitzero"`
	Evidence   Evidence    `json:"-"`
}

// ByUser is the ExpectedBy of an action that the user requested.
const ByUser = "user_request"

// UnreadableCall is the id of the Finding for a call that could not be read in full.
const UnreadableCall = "call.unreadable"
