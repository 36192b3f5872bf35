package fileview

import (
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/validate"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus"
)

// A ValidateReport is the [Report] of the validate command. Its counts are of files.
type ValidateReport struct {
	SchemaVersion int              `json:"schema_version"`
	Valid         int              `json:"valid"`
	Invalid       int              `json:"invalid"`
	Unreadable    int              `json:"unreadable"`
	Skipped       int              `json:"skipped"`
	Inputs        []validatedInput `json:"inputs"`
}

type validatedInput struct {
	Path       string           `json:"path"`
	Status     string           `json:"status"` // valid, invalid or unreadable
	Draft      bool             `json:"draft,omitzero"`
	Error      string           `json:"error,omitzero"`
	Violations []atif.Violation `json:"violations"`
}

// NewValidateReport returns an empty report.
func NewValidateReport() *ValidateReport { return &ValidateReport{SchemaVersion: 1} }

// AddSkipped implements [Report].
func (r *ValidateReport) AddSkipped() { r.Skipped++ }

// AddFile implements [Report].
func (r *ValidateReport) AddFile(file corpus.File[validate.Result], path, errorText string) {
	input := validatedInput{Path: path, Error: errorText}
	for _, result := range file.Results {
		input.Draft, input.Violations = result.Draft, result.Violations
	}
	switch {
	case file.Err != nil:
		input.Status = "unreadable"
		r.Unreadable++
	case len(input.Violations) > 0:
		input.Status = "invalid"
		r.Invalid++
	default:
		input.Status = "valid"
		r.Valid++
	}
	r.Inputs = append(r.Inputs, input)
}

// FormatText returns one line for each violation, and a summary.
func (r *ValidateReport) FormatText(palette render.Palette) string {
	var text strings.Builder
	draftNotice := ""
	for _, input := range r.Inputs {
		if input.Draft {
			draftNotice = " (ATIF v2.0 is a draft, and its rules may change)"
		}
		for _, violation := range input.Violations {
			location := render.Escape(input.Path)
			if violation.Line > 0 {
				location += fmt.Sprint(":", violation.Line)
			}
			fmt.Fprintf(&text, "%s: %s: %s\n", palette.Paint(render.Bold, location), palette.Paint(render.Cyan, violation.Path), violation.Message)
		}
	}
	if len(r.Inputs) > 0 {
		fmt.Fprintf(&text, "%s: %d valid%s%s%s%s\n", render.FormatCount(len(r.Inputs)+r.Skipped, "file"), r.Valid,
			formatCountSuffix(r.Invalid, "invalid"), formatCountSuffix(r.Unreadable, "unreadable"), formatCountSuffix(r.Skipped, "skipped"), draftNotice)
	}
	return text.String()
}
