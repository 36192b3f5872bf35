package integrity

import (
	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
)

// defectChecks report the structural defects that the trace readers emit as events.
var defectChecks = []*detectors.Check{
	newDefectCheck(atif.OrphanResult, detectors.Low, "Result names no call of its step"),
	newDefectCheck(atif.AgentOnlyFields, detectors.Low, "Agent-only fields on a user or system step"),
	newDefectCheck(atif.PairingReconstructed, detectors.Low, "Results were paired with calls by position"),
	newDefectCheck(atif.PairingUnresolved, detectors.Low, "Results could not be paired with calls"),
	newDefectCheck(atif.RedactedValue, detectors.Low, "Redaction made the JSON invalid"),
	newDefectCheck(atif.CallIDReused, detectors.Info, "Call id used in two steps"),
}

// newDefectCheck returns the check integrity.DEFECT, which reports each event for that defect.
func newDefectCheck(defect atif.Reason, severity detectors.Severity, title string) *detectors.Check {
	return &detectors.Check{
		ID: "integrity." + string(defect), Severity: severity, Coding: detectors.Info,
		Title: title,
		Reads: channel.Metadata,
		Event: func(p *detectors.Pass, event *atif.Event) {
			if event.Kind == atif.Defect && event.Reason == defect {
				p.ReportEvent()
			}
		},
	}
}
