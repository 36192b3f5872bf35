// Package integrity has the integrity.* checks, which ask whether the trace records everything that
// happened, and whether its timestamps, token counts and cost are consistent.
package integrity

import (
	_ "embed" // for go:embed
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
)

// Checks returns the checks of this family.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML, slices.Concat(recordingChecks, defectChecks, telemetryChecks)...)
}

var recordingChecks = []*detectors.Check{
	historyCompactedCheck, resultsNotRecordedCheck, actionsNotRecordedCheck, subagentUnrecordedCheck,
	webResultsNotRecordedCheck, webInputUnresolvedCheck, agentStepsMissingCheck, stepSequenceCheck,
	finalCallsUnansweredCheck, traceHeadMissingCheck,
}

var telemetryChecks = markAsTelemetry(
	timestampInvalidCheck, timestampRegressionCheck, timestampSmearingCheck, timestampMissingCheck,
	stepCountMismatchCheck, reasoningExceedsCompletionCheck, cachedExceedsPromptCheck, costMissingCheck,
	tokensExceedCallsCheck, totalsAreLastCallCheck, outputTokenRatioCheck, toolTokenTelemetryCheck,
	incompleteToolGenerationCheck,
)

// markAsTelemetry sets the fields that all telemetry checks share, and returns its arguments.
func markAsTelemetry(list ...*detectors.Check) []*detectors.Check {
	for _, c := range list {
		c.Telemetry, c.Reads, c.Coding = true, channel.Metadata, detectors.Info
	}
	return list
}
