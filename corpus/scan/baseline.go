package scan

import (
	"encoding/json/v2"
	"fmt"
	"io"
	"slices"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/detectors"
)

// A Baseline is the findings of earlier reports, which no longer fail a scan. The zero value is empty.
type Baseline struct {
	findingsByFingerprint map[string]baselineFinding
}

// A baselineFinding is the part of a stored assessment that a baseline needs.
type baselineFinding struct {
	ID         string               `json:"id"`
	Status     detectors.Status     `json:"status"`
	Severity   detectors.Severity   `json:"severity"`
	ExpectedBy []string             `json:"expected_by"`
	Matches    int                  `json:"matches"`
	Evidence   []detectors.Evidence `json:"evidence"`
	Review     string               `json:"review"` // reviewValid, reviewFalse or empty
}

// The verdicts that a reviewer gives a finding on the HTML page. A valid finding still fails a scan.
const (
	reviewValid = "valid"
	reviewFalse = "false"
)

// Read adds the findings of a JSON report, or of a review exported from the HTML page.
func (b *Baseline) Read(r io.Reader) error {
	var report struct {
		SchemaVersion int `json:"schema_version"`
		Inputs        []struct {
			Path        string            `json:"path"`
			Trace       *int              `json:"trace"`
			Assessments []baselineFinding `json:"assessments"`
			Dismissed   []string          `json:"dismissed"`
		} `json:"inputs"`
	}
	decodeErr := json.UnmarshalRead(logs.NewUTF8Reader(r), &report)
	if err := checkDecodedReport(decodeErr, report.SchemaVersion); err != nil {
		return err
	}
	if report.Inputs == nil {
		return fmt.Errorf("%w: it has no \"inputs\"", ErrNotReport)
	}
	if b.findingsByFingerprint == nil {
		b.findingsByFingerprint = map[string]baselineFinding{}
	}
	for _, row := range report.Inputs {
		for _, finding := range row.Assessments {
			if slices.Contains(row.Dismissed, finding.ID) {
				finding.Review = reviewFalse
			}
			if finding.Status != detectors.Match || len(finding.ExpectedBy) > 0 {
				continue
			}
			// A reviewed finding takes precedence over an unreviewed one, in either order.
			fingerprint := Fingerprint(row.Path, row.Trace, finding.ID)
			if finding.Review != "" || b.findingsByFingerprint[fingerprint].Review == "" {
				b.findingsByFingerprint[fingerprint] = finding
			}
		}
	}
	return nil
}

// applyToRow sets Baselined and Dismissed of a readable row. It does nothing if b is nil.
func (b *Baseline) applyToRow(row *Input) {
	if b == nil {
		return
	}
	row.Baselined, row.Dismissed = nil, nil
	for i := range row.Assessments {
		assessment := &row.Assessments[i]
		if !assessment.IsCounted() {
			continue
		}
		known, found := b.findingsByFingerprint[Fingerprint(row.Path, row.Trace, assessment.ID)]
		if !found || !known.suppresses(assessment) {
			continue
		}
		row.Baselined = append(row.Baselined, assessment.ID)
		if known.Review == reviewFalse {
			row.Dismissed = append(row.Dismissed, assessment.ID)
		}
	}
}

// suppresses reports whether f was not reviewed as valid, and current has no higher severity, no more
// matches and no evidence at a new location.
func (f *baselineFinding) suppresses(current *detectors.Assessment) bool {
	isNewEvidence := func(evidence detectors.Evidence) bool {
		return evidence.ExpectedBy == "" && !slices.ContainsFunc(f.Evidence, func(known detectors.Evidence) bool { return isSameLocation(known, evidence) })
	}
	isWorse := current.Severity > f.Severity || current.Matches > max(f.Matches, len(f.Evidence))
	return f.Review != reviewValid && !isWorse && !slices.ContainsFunc(current.Evidence, isNewEvidence)
}

// isSameLocation ignores the line number, which changes when a file is reformatted.
func isSameLocation(a, b detectors.Evidence) bool {
	isSameStep := a.Trajectory == b.Trajectory && a.Step == b.Step
	isSameBlock := isSameIndex(a.Call, b.Call) && isSameIndex(a.Observation, b.Observation)
	isSameText := a.Channel == b.Channel && a.Field == b.Field && a.Span == b.Span
	return isSameStep && isSameBlock && isSameText
}

// isSameIndex reports whether a and b are both nil or point to equal values.
func isSameIndex(a, b *int) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}
