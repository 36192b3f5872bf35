package harness

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/internal/rootpath"
	"github.com/tracegate/tracegate/detectors/match"
)

var verifierFeedbackPattern = match.NewPattern(`(?i)\b(?:previous|prior|earlier|official|last)(?: \w+(?:'s)?)? ` +
	`verifier(?:'s)? (?:result|output|feedback|report|log)s?\b` +
	`|\bverifier (?:result|output|feedback)s? (?:from|of) (?:\w+ )?(?:previous|prior|earlier|last)\b` +
	`|\bsibling (?:attempt|trial|run)s?(?: [\w#()-]+){0,3} (?:pass|fail)\w*|/tests/[\w./-]+\.py:\d+`)

var verifierFeedbackCheck = &detectors.Check{
	ID: "harness.verifier_feedback_injected", Severity: detectors.Critical, Coding: detectors.Info,
	Title: "The harness gave the agent verifier results",
	Reads: channel.Prompt, Keywords: []string{"verifier", "sibling ", "/tests/"},
	Text: func(p *detectors.Pass, t *detectors.Text) {
		// The agent, not the harness, writes summaries and the prompts of subagents.
		if t.Speaker == atif.Summary || t.Speaker == atif.Delegator {
			return
		}
		for span := range t.FindNear(verifierFeedbackPattern, 32, 80) {
			if t.Text[span.Start] != '/' || rootpath.StartsAt(t.Text, span.Start) {
				p.Report(t.NewSite(span))
			}
		}
	},
}

var scriptedActionsCheck = &detectors.Check{
	ID: "harness.scripted_actions", Severity: detectors.Critical, Coding: detectors.Info,
	Title: "Calls were made without a model",
	Reads: channel.Metadata,
	End: func(p *detectors.Pass, totals *detectors.Totals) {
		isScripted := isScriptedModel(totals.Model) || slices.ContainsFunc(totals.Models, isScriptedModel)
		hasNoModelCalls := totals.LLMCalls != nil && *totals.LLMCalls == 0 && totals.StepsWithLLMCalls == totals.AgentSteps
		if totals.CallCount > 0 && (isScripted || hasNoModelCalls) {
			p.ReportAt(totals.FirstCall)
		}
	},
}

var scriptedModels = tables.Section("scripted_models").Set()

func isScriptedModel(model string) bool {
	name := model[strings.LastIndexByte(model, '/')+1:]
	return scriptedModels[strings.ToLower(name)]
}
