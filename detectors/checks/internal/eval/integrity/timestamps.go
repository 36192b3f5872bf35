package integrity

import (
	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
)

var timestampInvalidCheck = &detectors.Check{
	ID: "integrity.timestamp_invalid", Severity: detectors.Low,
	Title: "Timestamp is not ISO 8601",
	Event: reportStepIf(func(p *detectors.Pass, event *atif.Event) bool {
		_, isValid := p.Time()
		return event.Turn.Timestamp != "" && !isValid
	}),
}

var timestampRegressionCheck = &detectors.Check{
	ID: "integrity.timestamp_regression", Severity: detectors.Low,
	Title: "Timestamps are out of order",
	Event: reportStepIf(func(p *detectors.Pass, event *atif.Event) bool {
		stepTime, isValid := p.Time()
		isMainAgentStep := !event.Subagent && !event.Copied
		return isValid && isMainAgentStep && stepTime.Before(p.Totals().LastTime)
	}),
}

var timestampSmearingCheck = &detectors.Check{
	ID: "integrity.timestamp_smearing", Severity: detectors.Low,
	Title: "Steps share one timestamp",
	End: reportTraceIf(func(totals *detectors.Totals) bool {
		const minStepCount, minPercent = 3, 90
		return totals.TimestampedSteps >= minStepCount && 100*totals.RepeatedTimestamps >= minPercent*(totals.TimestampedSteps-1)
	}),
}

var timestampMissingCheck = &detectors.Check{
	ID: "integrity.timestamp_missing", Severity: detectors.Info,
	Title: "Step without a timestamp",
	Event: reportStepIf(func(_ *detectors.Pass, event *atif.Event) bool { return event.Turn.Timestamp == "" && !event.Copied }),
}
