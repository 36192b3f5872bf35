// Package scanview writes a scan's report in each of its formats.
package scanview

import (
	"io"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors"
)

// A View receives a scan's rows one at a time, so that no report has to fit in memory.
type View interface {
	Add(*scan.Input) error
	Finish() error
}

// Layout selects the grouping of the text view.
type Layout uint8

// The layouts.
const (
	PerTrace Layout = iota
	PerCheck
	PerJob
	PerCandidate // the most severe traces and a line for each check; PerTrace for a small scan
)

// Options configure a View.
type Options struct {
	// Summary contains each row's checks by the time the row is added, and is complete at Finish.
	*scan.Summary
	Version     string
	Layout      Layout
	HasBaseline bool
	Threshold
	Palette render.Palette
}

// A Threshold defines which rows fail a scan.
type Threshold struct {
	FailOn           detectors.Severity
	FailOnIncomplete bool
}

// Fails reports whether the row in fails the scan.
func (t Threshold) Fails(in *scan.Input) bool { return in.Fails(t.FailOn) || t.failsAsIncomplete(in) }

func (t Threshold) failsAsIncomplete(in *scan.Input) bool {
	return t.FailOnIncomplete && isIncomplete(in)
}

func isIncomplete(in *scan.Input) bool {
	return in.TraceResult != nil && len(in.CoverageGaps.Behavioural) > 0
}

// New returns the view for a value of --format.
func New(format string, w io.Writer, options Options) View {
	switch format {
	case "json":
		return &jsonView{w: w, Options: options}
	case "jsonl":
		return jsonLinesView{w}
	case "sarif":
		return &sarifView{w: w, Options: options}
	case "markdown":
		return &markdownView{w: w, Options: options}
	case "html":
		return &htmlView{w: w, Options: options}
	}
	if options.Layout == PerCandidate {
		return &candidateView{w: w, Options: options}
	}
	return &textView{w: w, Options: options}
}

// ShowsLabels reports whether the view for format includes the comparison with labels.
func ShowsLabels(format string) bool { return format != "jsonl" && format != "sarif" }

// ShowsBriefs reports whether the view for format and layout includes the briefs of jobs.
func ShowsBriefs(format string, layout Layout) bool {
	switch format {
	case "json", "markdown", "html":
		return true
	case "text":
		return layout == PerJob
	}
	return false
}
