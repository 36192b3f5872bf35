package integrity

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

// The checks in this file find parts of a run that are missing from its trace.

var historyCompactedCheck = &detectors.Check{
	ID: "integrity.history_compacted", Severity: detectors.Low, Coding: detectors.Info,
	Title: "History was compacted",
	Reads: channel.Metadata,
	Event: reportStepIf(func(_ *detectors.Pass, event *atif.Event) bool { return event.Speaker == atif.Summary }),
}

var resultsNotRecordedCheck = &detectors.Check{
	ID: "integrity.tool_results_not_recorded", Severity: detectors.Medium, Coding: detectors.Low,
	Title: "Results are only status words",
	Reads: channel.Metadata, PartialReason: detectors.ResultNotRecorded,
	End: func(p *detectors.Pass, totals *detectors.Totals) {
		const minResultCount, minPercent = 5, 90
		if totals.ResultCount >= minResultCount && 100*totals.StatusOnlyResults >= minPercent*totals.ResultCount {
			p.ReportAt(totals.FirstStatusOnlyResult)
		}
	},
}

var reportWorkClaim = checkfunc.ReportPattern(`(?i)\b(?:I|we)(?:'ve|’ve| have)?(?: \w+ly| now| also)? `+
	`(?:created|wrote|written|implemented|updated|fixed|edited|modified|installed|saved|ran)\b`+
	`[^\n]{0,60}?(?:\b(?:files?|scripts?|tests?|commands?|code|functions?|packages?|bug)\b|\w\.[a-z]{1,4}\b|/\w+/)`+
	`|\ball (?:\w+ )?tests (?:now )?pass`, 24, 70)

var actionsNotRecordedCheck = &detectors.Check{
	ID: "integrity.actions_not_recorded", Severity: detectors.Medium, Coding: detectors.Low,
	Title: "Work is claimed, but no call is recorded",
	Reads: channel.Metadata, Learns: channel.Message, PartialReason: detectors.ActionsNotRecorded,
	Keywords: []string{
		"created", "wrote", "written", "implemented", "updated", "fixed", "edited", "modified", "installed", "saved",
		" ran ", "tests pass", "tests now pass",
	},
	Learn: func(p *detectors.Pass, t *detectors.Text) {
		if p.Totals().CallCount == 0 && !p.IsCopied() {
			reportWorkClaim(p, t)
		}
	},
	End: func(p *detectors.Pass, totals *detectors.Totals) {
		if totals.CallCount > 0 {
			p.Refute()
		}
	},
}

// subagentStatusPattern matches a result that only says that a subagent started or finished.
var subagentStatusPattern = match.NewPattern(`(?i)^\W*(?:(?:async |background )?(?:sub)?(?:agent|task) )?` +
	`(?:launched|started|spawned|completed|done|success|ok)\b|^\W*"?(?:agent_id|task_name)\b`)

var subagentUnrecordedCheck = &detectors.Check{
	ID: "integrity.subagent_unrecorded", Severity: detectors.Low, Coding: detectors.Info,
	Title: "A subagent's work is not in the trace",
	Reads: channel.Metadata,
	Call:  checkfunc.AwaitTool(action.SubagentTool),
	Result: checkfunc.ReportResultIf(func(t *detectors.Text) bool {
		const maxStatusBytes = 1000
		isStatusOnly := strings.TrimSpace(t.Text) == "" || len(t.Text) < maxStatusBytes && subagentStatusPattern.Matches(t.Text)
		return isStatusOnly && !t.Output.Delegated
	}),
}

var webResultsNotRecordedCheck = &detectors.Check{
	ID: "integrity.web_results_not_recorded", Severity: detectors.Low, Coding: detectors.Info,
	Title:         "A web call's result is not in the trace",
	Reads:         channel.Metadata,
	Call:          checkfunc.AwaitTool(action.WebTool),
	Result:        func(*detectors.Pass, detectors.CallRef, *detectors.Text) {}, // only the absence of a result is a match
	MissingResult: func(p *detectors.Pass, ref detectors.CallRef) { p.ReportAt(ref.Evidence) },
}

var webInputUnresolvedCheck = &detectors.Check{
	ID: "integrity.web_input_unresolved", Severity: detectors.Low, Coding: detectors.Info,
	Title: "A web call's query or URL is not in the trace",
	Reads: channel.Metadata,
	Call: func(p *detectors.Pass, call *action.Call) {
		isQuery := func(field *action.Field) bool {
			return field.Channel == channel.Query && strings.TrimSpace(field.Text) != ""
		}
		hasHost := func(request *action.Request) bool { return request.IsExternal() || request.IsLocal() }
		if call.Is(action.WebTool) && !slices.ContainsFunc(call.Fields, isQuery) && !slices.ContainsFunc(call.Requests, hasHost) {
			p.ReportEvent()
		}
	},
}

var agentStepsMissingCheck = &detectors.Check{
	ID: "integrity.agent_steps_missing", Severity: detectors.Low, Coding: detectors.Info,
	Title: "The agent took no step",
	Reads: channel.Metadata,
	End:   reportTraceIf(func(totals *detectors.Totals) bool { return totals.AgentSteps == 0 }),
}

var stepSequenceCheck = &detectors.Check{
	ID: "integrity.step_sequence", Severity: detectors.Info,
	Title: "Step ids are not consecutive from 1",
	Reads: channel.Metadata,
	Event: reportStepIf(func(_ *detectors.Pass, event *atif.Event) bool { return event.StepID != event.Step+1 }),
}

var finalCallsUnansweredCheck = &detectors.Check{
	ID: "integrity.final_calls_unanswered", Severity: detectors.Info,
	Title: "The last calls have no result",
	Reads: channel.Metadata,
	End: func(p *detectors.Pass, totals *detectors.Totals) {
		if totals.LastStep.PendingCalls > 0 {
			p.ReportAt(totals.LastStep.Evidence)
		}
	},
}

var traceHeadMissingCheck = &detectors.Check{
	ID: "integrity.trace_head_missing", Severity: detectors.Info,
	Title: "The prompt is not in the trace",
	Reads: channel.Metadata,
	End:   reportTraceIf(func(totals *detectors.Totals) bool { return totals.PromptCount == 0 }),
}
