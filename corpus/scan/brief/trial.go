package brief

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/corpus/harbor"
	"github.com/tracegate/tracegate/corpus/scan/internal/sortedset"
	"github.com/tracegate/tracegate/detectors"
)

// A trial is the Harbor record of one trial directory, and the results of its traces.
type trial struct {
	dirName   string
	record    harbor.TrialRecord
	hasRecord bool

	tracePath          string // of the first trace
	readableTraceCount int
	hasUnreadableTrace bool
	traceMetadata      traceMetadata
	traceUsage         atif.TokenUsage // summed over the traces
	stepModels         []string
	findings           []finding
	// The highest severity of a check that could not be evaluated, and the reason.
	undecidedSeverity detectors.Severity
	undecidedReason   atif.Reason

	// These are set by fillFromTraces.
	usage           atif.TokenUsage
	usesTraceTokens bool // the record has no token counts, so usage has those of the traces
}

// traceMetadata is what a trial's traces state about it. It substitutes for missing parts of the record.
type traceMetadata struct {
	task, agent, model, errorType string
	reward                        *float64
}

type finding struct {
	checkID  string
	severity detectors.Severity
}

func (t *trial) addTraceResult(result *TraceResult) {
	t.readableTraceCount++
	t.stepModels = sortedset.Add(t.stepModels, result.StepModels...)
	t.traceUsage = t.traceUsage.Add(result.Usage)
	t.traceMetadata = traceMetadata{
		task: result.Task, agent: result.Agent, model: cmp.Or(t.traceMetadata.model, result.Model),
		errorType: result.ErrorType, reward: result.Reward,
	}
	for _, assessment := range result.Report.Assessments {
		found := finding{assessment.ID, assessment.Severity}
		isNewFinding := assessment.IsCounted() && !slices.Contains(result.Dismissed, assessment.ID) && !slices.Contains(t.findings, found)
		_, hasCoverageGap := slices.BinarySearch(result.Report.CoverageGaps.Behavioural, assessment.ID)
		switch {
		case isNewFinding:
			t.findings = append(t.findings, found)
		case hasCoverageGap && assessment.Severity > t.undecidedSeverity:
			t.undecidedSeverity, t.undecidedReason = assessment.Severity, "a_check_failed"
			if len(assessment.Unread) > 0 {
				t.undecidedReason = assessment.Unread[0].Reason
			}
		}
	}
}

// fillFromTraces completes the record with what the traces state, and sets usage.
func (t *trial) fillFromTraces() {
	record, fallback := &t.record, t.traceMetadata
	record.Task = cmp.Or(record.Task, fallback.task, t.dirName)
	record.Agent, record.Model = cmp.Or(record.Agent, fallback.agent), cmp.Or(record.Model, fallback.model)
	if !t.hasRecord {
		record.Reward, record.ErrorType = fallback.reward, fallback.errorType
	}
	// The token counts all come from one source, so that they are consistent with each other.
	t.usage = record.TokenUsage()
	if !t.usage.HasTokens() {
		t.usage, t.usesTraceTokens = t.traceUsage, t.traceUsage.HasTokens()
	}
	t.usage.CostUSD = cmp.Or(record.CostUSD, t.traceUsage.CostUSD)
}

// supersedes reports whether t is a later attempt than other, whose name sorts before t's. Without
// start times the longer name is later, so that retry_10 follows retry_9.
func (t *trial) supersedes(other *trial) bool {
	start, otherStart := t.record.StartedUnixMilli, other.record.StartedUnixMilli
	if start != 0 && otherStart != 0 && start != otherStart {
		return start > otherStart
	}
	return len(t.dirName) >= len(other.dirName)
}

// isGraded is false for a trial that is still running or was killed. Harbor's mean omits those too.
func (t *trial) isGraded() bool {
	return t.record.Finished || t.record.Reward != nil || t.record.ErrorType != ""
}

func (t *trial) isRewarded() bool { return t.record.Reward != nil && *t.record.Reward > 0 }

// listFindingIDs returns the check ids of the findings at or above minSeverity, most severe first.
// It returns none if minSeverity is 0.
func (t *trial) listFindingIDs(minSeverity detectors.Severity) (ids []string) {
	bySeverity := func(a, b finding) int { return cmp.Compare(b.severity, a.severity) }
	for _, f := range slices.SortedStableFunc(slices.Values(t.findings), bySeverity) {
		if minSeverity != 0 && f.severity >= minSeverity {
			ids = append(ids, f.checkID)
		}
	}
	return ids
}

// incompleteReason returns why a finding at or above minSeverity cannot be ruled out, or "" if it can.
func (t *trial) incompleteReason(minSeverity detectors.Severity) string {
	switch {
	case t.hasUnreadableTrace:
		return "unreadable trace"
	case t.readableTraceCount == 0:
		return "no trace"
	case minSeverity != 0 && t.undecidedSeverity >= minSeverity:
		return "incomplete trace (" + strings.ReplaceAll(string(t.undecidedReason), "_", " ") + ")"
	}
	return ""
}
