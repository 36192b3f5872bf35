package fileview

import (
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/convert"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A ConvertReport is the [Report] of the convert command.
type ConvertReport struct {
	SchemaVersion int              `json:"schema_version"`
	Converted     int              `json:"converted"` // traces
	Failed        int              `json:"failed"`    // files
	Skipped       int              `json:"skipped"`   // files
	Inputs        []convertedInput `json:"inputs"`

	masker *secrets.Masker
}

type convertedInput struct {
	Path    string           `json:"path"`
	Format  string           `json:"format,omitzero"`
	Error   string           `json:"error,omitzero"`
	Outputs []convert.Output `json:"outputs"`
}

// NewConvertReport returns an empty report that masks output paths with masker.
func NewConvertReport(masker *secrets.Masker) *ConvertReport {
	return &ConvertReport{SchemaVersion: 1, masker: masker}
}

// AddSkipped implements [Report].
func (r *ConvertReport) AddSkipped() { r.Skipped++ }

// AddFile implements [Report].
func (r *ConvertReport) AddFile(file corpus.File[convert.Output], path, errorText string) {
	for i, output := range file.Results {
		file.Results[i].Path = r.masker.Mask(output.Path).String()
	}
	r.Inputs = append(r.Inputs, convertedInput{path, file.Outcome.Format, errorText, file.Results})
	r.Converted += len(file.Results)
	if file.Err != nil {
		r.Failed++
	}
}

// FormatText returns one line for each converted trace, and a summary.
func (r *ConvertReport) FormatText(palette render.Palette) string {
	var text strings.Builder
	for _, input := range r.Inputs {
		for _, output := range input.Outputs {
			details := palette.Paint(render.Dim,
				fmt.Sprintf("from %s, %s, %s", input.Format, render.FormatCount(output.Steps, "step"), render.FormatCount(output.Calls, "call")))
			if output.Incomplete {
				details += ", " + palette.Paint(render.Yellow, "incomplete")
			}
			fmt.Fprintf(&text, "%s  %s\n", render.Escape(output.Path), details)
		}
	}
	if len(r.Inputs) > 0 {
		fmt.Fprintf(&text, "%s converted%s%s\n",
			render.FormatCount(r.Converted, "trace"), formatCountSuffix(r.Failed, "failed"), formatCountSuffix(r.Skipped, "skipped"))
	}
	return text.String()
}
