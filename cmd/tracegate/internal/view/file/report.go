// Package fileview builds the per-file reports of convert and validate.
package fileview

import (
	"fmt"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus"
)

// A Report collects the results of a command for each input file. Its exported fields are its JSON
// form.
type Report[Result any] interface {
	// AddSkipped counts a file that is not in a supported format.
	AddSkipped()
	// AddFile records file. path and errorText are masked, and errorText is empty on success.
	AddFile(file corpus.File[Result], path, errorText string)
	FormatText(render.Palette) string
}

// formatCountSuffix returns ", N label" for a summary line, or "" if count is zero.
func formatCountSuffix(count int, label string) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(", %d %s", count, label)
}
