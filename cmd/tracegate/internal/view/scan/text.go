package scanview

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors"
)

// textView writes the traces, the checks or the jobs for a terminal, followed by the totals.
type textView struct {
	Options
	w      io.Writer
	counts traceCounts
}

func (v *textView) Add(in *scan.Input) error {
	v.counts.add(in, v.Threshold)
	if v.Layout != PerTrace {
		return nil
	}
	_, err := io.WriteString(v.w, v.formatTrace(in))
	return err
}

// formatTrace returns all findings and gaps of a trace, followed by a blank line.
func (v *textView) formatTrace(in *scan.Input) string {
	if in.TraceResult == nil {
		return fmt.Sprintf("%s\n  %s  %s\n\n", v.formatTraceName(in), v.Palette.Paint(render.Red, "unreadable"), render.Escape(in.Error))
	}
	var out strings.Builder
	v.writeTraceHeader(&out, in)
	v.writeFindings(&out, in, in.Findings())
	v.writeBehaviouralGaps(&out, in)
	v.writeNotes(&out, in)
	return out.String() + "\n"
}

func (v *textView) formatTraceName(in *scan.Input) string {
	return v.Palette.Paint(render.Bold, render.Escape(in.Name()))
}

// writeTraceHeader writes the name, score and description of a readable trace. The non-empty details
// are appended to the description.
func (v *textView) writeTraceHeader(out io.Writer, in *scan.Input, details ...string) {
	description := joinNonEmpty(append([]string{describeTrace(in)}, details...))
	fmt.Fprintf(out, "%s\n  %s  %s\n", v.formatTraceName(in), v.formatTraceScore(in), v.Palette.Paint(render.Dim, description))
}

func (v *textView) formatTraceScore(in *scan.Input) string {
	if in.Severity == 0 && len(in.CoverageGaps.Behavioural) > 0 {
		return "score 0, nothing found in what could be read"
	}
	if in.Severity == 0 {
		return v.Palette.PaintSeverity(0, "score 0, no findings")
	}
	return v.Palette.PaintSeverity(in.Severity, fmt.Sprintf("score %d, %s", in.Score, in.Severity))
}

// writeFindings writes a line for each of findings, with its excerpts below it.
func (v *textView) writeFindings(out io.Writer, in *scan.Input, findings []*detectors.Assessment) {
	type line struct {
		*detectors.Assessment
		style        render.Style
		label, title string
	}
	var lines []line
	var labelWidth, idWidth, titleWidth int
	for _, a := range findings {
		l := line{a, render.SeverityStyle(a.Severity), a.Severity.String(), render.Escape(v.Checks[a.ID].Title)}
		switch {
		case a.Status == detectors.Error:
			l.style, l.label, l.title = render.Magenta, "error", "The check failed, and judged nothing"
		case !a.IsCounted():
			l.style, l.label, l.title = render.Green, "expected", render.Escape("By "+strings.Join(a.ExpectedBy, ", "))
		case !in.IsNew(a):
			l.style, l.label = render.Dim, l.label+", known"
		}
		labelWidth, idWidth, titleWidth = max(labelWidth, len(l.label)), max(idWidth, len(a.ID)), max(titleWidth, len(l.title))
		lines = append(lines, l)
	}
	for _, l := range lines {
		label, location := v.Palette.Paint(l.style, fmt.Sprintf("%-*s", labelWidth, l.label)), v.Palette.Paint(render.Dim, formatEvidenceLocations(l.Assessment))
		fmt.Fprintf(out, "    %s  %-*s  %-*s  %s\n", label, idWidth, render.Escape(l.ID), titleWidth, l.title, location)
		for _, excerpt := range formatExcerpts(in, l.Assessment, v.Palette) {
			fmt.Fprintln(out, "      "+excerpt)
		}
	}
}

func (v *textView) writeRemark(out io.Writer, style render.Style, label, text string) {
	fmt.Fprintf(out, "  %s %s\n", v.Palette.Paint(style, label+":"), text)
}

// writeBehaviouralGaps writes what could not be evaluated, separately from the findings.
func (v *textView) writeBehaviouralGaps(out io.Writer, in *scan.Input) {
	if ids := in.CoverageGaps.Behavioural; len(ids) > 0 {
		v.writeRemark(out, render.Magenta, "incomplete coverage", render.FormatCount(len(ids), "check")+" ("+formatGapReasons(in, ids)+")")
	}
	const maxLostRecords = 3
	for _, lost := range in.LostRecords[:min(len(in.LostRecords), maxLostRecords)] {
		v.writeRemark(out, render.Magenta, "lost record", fmt.Sprintf("line %d: %s", lost.Line, render.Escape(lost.Cause)))
	}
	if extraCount := len(in.LostRecords) - maxLostRecords; extraCount > 0 {
		v.writeRemark(out, render.Magenta, "lost records", fmt.Sprintf("%d more; --format json lists them", extraCount))
	}
}

// writeNotes writes the unresolved telemetry and the log reader's warnings.
func (v *textView) writeNotes(out io.Writer, in *scan.Input) {
	if ids := in.CoverageGaps.Telemetry; len(ids) > 0 {
		v.writeRemark(out, render.Dim, "unresolved telemetry", v.Palette.Paint(render.Dim, render.FormatCount(len(ids), "check")+" ("+formatGapReasons(in, ids)+")"))
	}
	for _, note := range in.Notes {
		v.writeRemark(out, render.Dim, "note", render.Escape(note))
	}
}

func (v *textView) Finish() error {
	if v.Coverage.Inputs == 0 && len(v.Jobs) == 0 {
		return nil
	}
	footer := v.counts.formatSummary(&v.Options)
	var err error
	switch {
	case v.Layout == PerJob && len(v.Jobs) > 0:
		err = v.writeBriefs()
		footer = []summaryLine{{"Scanned", footer[0].text + "; --detail lists them, --cite quotes the evidence"}}
		if len(v.Categories) > 0 {
			footer = append(footer, summaryLine{"Categories", formatCategories(v.Categories)})
		}
	case v.Layout != PerTrace:
		err = v.writeCheckTable(0)
	}
	return errors.Join(err, v.writeFooter(footer))
}

// writeFooter writes totals, what fails the scan, and the comparison with the labels.
func (v *textView) writeFooter(totals []summaryLine) error {
	if err := v.writeSummaryLines(append(totals, v.counts.formatFailures(&v.Options)...)); err != nil {
		return err
	}
	return v.writeLabels()
}

func (v *textView) writeSummaryLines(lines []summaryLine) error {
	var out strings.Builder
	for _, f := range lines {
		fmt.Fprintf(&out, "%s %s\n", v.Palette.Paint(render.Bold, fmt.Sprintf("%-10s", f.label)), f.text)
	}
	_, err := io.WriteString(v.w, out.String())
	return err
}

func (v *textView) writeBriefs() error {
	for _, b := range v.Jobs {
		if err := v.writeSummaryLines(formatBrief(b, v.Palette, render.Escape)); err != nil {
			return err
		}
		if _, err := io.WriteString(v.w, "\n"); err != nil {
			return err
		}
	}
	return nil
}

// writeCheckTable writes a line for each matched check of minSeverity or above.
func (v *textView) writeCheckTable(minSeverity detectors.Severity) error {
	table := render.Table{Header: []string{"severity", "check", "traces", "rewarded", "expected", "unknown", "title"}, RightAligned: []int{2, 3, 4, 5}}
	for _, c := range v.counts.listMatchedChecks() {
		if c.severity < minSeverity {
			continue
		}
		table.AddRow(v.Palette.PaintSeverity(c.severity, c.severity.String()), render.Escape(c.id), strconv.Itoa(c.traces), strconv.Itoa(c.rewarded),
			strconv.Itoa(c.expected), strconv.Itoa(c.unknown), render.Escape(v.Checks[c.id].Title))
	}
	if len(table.Rows) == 0 {
		return nil
	}
	if err := table.Write(v.w, v.Palette); err != nil {
		return err
	}
	_, err := io.WriteString(v.w, "\n")
	return err
}
