package scrubview

import (
	"github.com/tracegate/tracegate/scrub"
)

// A Document is the JSON report of a scrub.
type Document struct {
	SchemaVersion int               `json:"schema_version"`
	OutputDir     string            `json:"out,omitzero"`
	Totals        scrub.Counts      `json:"totals"`
	Kinds         []scrub.KindTotal `json:"kinds"`
	Values        []valueRecord     `json:"values"`
	Files         []scrub.Result    `json:"files"`
}

// A valueRecord is one masked value in a Document.
type valueRecord struct {
	scrub.Value `json:",inline"`
	Revealed    string `json:"value,omitzero"` // only with View.Reveal
}

// NewDocument returns the JSON form of report. outputDir is empty if no copies were written.
func (v View) NewDocument(report *scrub.Report, outputDir string) Document {
	document := Document{SchemaVersion: 1, OutputDir: outputDir, Totals: report.SumCounts(), Kinds: report.SumByKind(), Files: report.Files}
	for _, value := range report.Values {
		record := valueRecord{Value: value}
		if v.Reveal {
			record.Revealed = value.Reveal()
		}
		document.Values = append(document.Values, record)
	}
	return document
}
