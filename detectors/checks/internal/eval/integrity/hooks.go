package integrity

import (
	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
)

// reportTraceIf returns an End hook that reports the whole trace if its totals satisfy predicate.
func reportTraceIf(predicate func(*detectors.Totals) bool) func(*detectors.Pass, *detectors.Totals) {
	return func(p *detectors.Pass, totals *detectors.Totals) {
		if predicate(totals) {
			p.ReportEvent()
		}
	}
}

// reportStepIf returns an Event hook that reports each step whose start satisfies predicate.
func reportStepIf(predicate func(*detectors.Pass, *atif.Event) bool) func(*detectors.Pass, *atif.Event) {
	return func(p *detectors.Pass, event *atif.Event) {
		if event.Kind == atif.StepStart && predicate(p, event) {
			p.ReportEvent()
		}
	}
}

// reportResponseIf returns an Event hook that reports each model response whose metrics satisfy predicate.
func reportResponseIf(predicate func(*atif.Metrics) bool) func(*detectors.Pass, *atif.Event) {
	return func(p *detectors.Pass, event *atif.Event) {
		if event.Kind == atif.Usage && predicate(event.Metrics) {
			p.ReportEvent()
		}
	}
}

// A usageValidator tests the counts of a whole trace. isDecidable is false if the trace lacks what
// the test needs; it is ignored if isInvalid is true.
type usageValidator func(*detectors.Totals, atif.TokenUsage) (isInvalid, isDecidable bool)

// reportInvalidUsage returns an End hook that reports the whole trace if its counts are invalid,
// and makes the check unknown if validate cannot decide.
func reportInvalidUsage(validate usageValidator) func(*detectors.Pass, *detectors.Totals) {
	return func(p *detectors.Pass, totals *detectors.Totals) {
		if isInvalid, isDecidable := validate(totals, totals.TokenUsage()); isInvalid {
			p.ReportEvent()
		} else if !isDecidable {
			p.ReportUnknown(action.Site{}, detectors.UsageNotRecorded)
		}
	}
}
