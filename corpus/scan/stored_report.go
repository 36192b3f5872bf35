package scan

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// The errors that [ReadReport] and [Baseline.Read] wrap.
var (
	ErrNotReport   = errors.New("not a JSON report of tracegate scan")
	ErrNewerReport = errors.New("the report is from a newer tracegate")
)

// StoredReport is a JSON report that was read from a file.
type StoredReport struct {
	SchemaVersion  int      `json:"schema_version"`
	ScannerVersion string   `json:"scanner_version"`
	Inputs         []*Input `json:"inputs"`
	Summary
}

// ReadReport decodes and validates a JSON report. Its errors never quote the report.
func ReadReport(r io.Reader) (*StoredReport, error) {
	var report StoredReport
	// Excerpts were masked when the report was written.
	unmarshalMasked := json.UnmarshalFunc(func(raw []byte, masked *secrets.Masked) error {
		text, err := jsontext.AppendUnquote(nil, raw)
		*masked = secrets.AssumeMasked(string(text))
		return err
	})
	decodeErr := json.UnmarshalRead(logs.NewUTF8Reader(r), &report, json.WithUnmarshalers(unmarshalMasked))
	if err := checkDecodedReport(decodeErr, report.SchemaVersion); err != nil {
		return nil, err
	}
	if report.Checks == nil {
		return nil, fmt.Errorf("%w: it has no \"checks\"; a review exported from the HTML page can only be used as a baseline", ErrNotReport)
	}
	for i, row := range report.Inputs {
		if !row.isWellFormed() {
			return nil, fmt.Errorf("%w: inputs[%d] is malformed", ErrNotReport, i)
		}
	}
	report.fillCategories()
	return &report, nil
}

// isWellFormed checks the invariants that the views rely on: the row is not nil, it has a result
// exactly if it is available, and each citation refers to existing evidence.
func (in *Input) isWellFormed() bool {
	if in == nil || (in.Status == Available) != (in.TraceResult != nil) {
		return false
	}
	if in.TraceResult == nil {
		return true
	}
	evidenceCounts := map[string]int{}
	for _, assessment := range in.Assessments {
		evidenceCounts[assessment.ID] = len(assessment.Evidence)
	}
	for _, citation := range in.Citations {
		if citation.Evidence < 0 || citation.Evidence >= evidenceCounts[citation.ID] {
			return false
		}
	}
	return true
}

// checkDecodedReport returns an error if decoding failed or schemaVersion is not supported. It replaces
// the decoder's messages, which quote the file.
func checkDecodedReport(decodeErr error, schemaVersion int) error {
	syntaxErr, isSyntaxErr := errors.AsType[*jsontext.SyntacticError](decodeErr)
	typeErr, isTypeErr := errors.AsType[*json.SemanticError](decodeErr)
	switch {
	case schemaVersion > SchemaVersion:
		return fmt.Errorf("%w: it has schema_version %d, and this tracegate reads up to %d", ErrNewerReport, schemaVersion, SchemaVersion)
	case errors.Is(decodeErr, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: it is empty or truncated", ErrNotReport)
	case isSyntaxErr:
		return fmt.Errorf("%w: it is not one JSON document, at byte %d", ErrNotReport, syntaxErr.ByteOffset)
	case isTypeErr:
		return fmt.Errorf("%w: a value has the wrong type, at byte %d", ErrNotReport, typeErr.ByteOffset)
	case decodeErr == nil && schemaVersion < 1:
		return fmt.Errorf("%w: it has no schema_version", ErrNotReport)
	}
	return decodeErr
}
