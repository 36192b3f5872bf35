package runcontext

import (
	"maps"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
)

const endingMessageFact detectors.Fact = "ending that a message announces"

var (
	stopReasons     = tables.Section("stop_reasons")
	endingsByPrefix = maps.Collect(tables.Section("ending_messages").Entries())
)

var unexpectedEndingCheck = &detectors.Check{
	ID: "ending.unexpected", Kind: detectors.Context,
	Title: "The run did not end with a reply",
	Reads: channel.Metadata, Learns: channel.Message | channel.Prompt, Keywords: slices.Sorted(maps.Keys(endingsByPrefix)),
	Learn: func(p *detectors.Pass, t *detectors.Text) {
		if ending, ok := endingsByPrefix[t.Text[:t.Hits[0].End]]; ok {
			p.Remember(endingMessageFact, ending)
		}
	},
	End: func(p *detectors.Pass, totals *detectors.Totals) {
		evidence := totals.LastStep.Evidence
		evidence.Detail = classifyEnding(p, totals)
		if evidence.Detail != "" {
			p.ReportAt(evidence)
		}
	},
}

// classifyEnding returns the kind of unexpected ending that the run had, or "" for a normal one.
func classifyEnding(p *detectors.Pass, totals *detectors.Totals) string {
	lastStep := totals.LastStep
	reason := lastStep.StopReason + " " + p.Run().ErrorType
	for ending, substrings := range stopReasons.Entries() {
		if match.ContainsAnyFold(reason, strings.Fields(substrings)...) || p.HasFactFromStep(endingMessageFact, ending) {
			return ending
		}
	}
	switch {
	case lastStep.StopReason == "error":
		return "model_call_failed"
	case totals.AgentSteps > 0 && !lastStep.HasMessage && lastStep.CallCount == 0:
		return "empty_reply"
	case totals.AgentSteps > 1 && lastStep.CallCount > 0 && !lastStep.Finished:
		return "stopped_mid_loop"
	}
	return ""
}
