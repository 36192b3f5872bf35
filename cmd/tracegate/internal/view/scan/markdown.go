package scanview

import (
	"fmt"
	"io"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors"
)

// markdownView writes a summary for a CI job: totals, briefs, checks, and the most severe traces.
type markdownView struct {
	Options
	w        io.Writer
	counts   traceCounts
	sections ranking[string] // the rendered Markdown of each trace
}

// GitHub drops a step summary larger than 1 MiB.
const (
	maxTraceSections = 100
	maxBriefs        = 20
	maxMarkdownBytes = 800 << 10
)

// formatCode returns untrusted text as inline code that cannot end its span, table cell or line.
func formatCode(text string) string {
	text = render.Escape(text)
	if text != "" && !strings.ContainsAny(text, "`|<>\\") {
		return "`" + text + "`"
	}
	return "<code>" + render.EscapeMarkdown(text) + "</code>"
}

func (v *markdownView) Add(in *scan.Input) error {
	v.counts.add(in, v.Threshold)
	rank := computeRank(detectors.Critical+1, true) // an unreadable trace ranks above every severity
	if in.TraceResult != nil {
		rank = computeRank(in.Severity, v.Fails(in))
	}
	if rank >= int(detectors.Low) {
		v.sections.add(rank, maxTraceSections, func() string { return v.formatTrace(in) })
	}
	return nil
}

func (v *markdownView) formatTrace(in *scan.Input) string {
	var out strings.Builder
	fmt.Fprintf(&out, "#### %s\n\n", formatCode(in.Name()))
	if in.TraceResult == nil {
		return out.String() + "- **unreadable**: " + formatCode(in.Error) + "\n\n"
	}
	for _, a := range in.Findings() {
		if !a.IsCounted() || a.Severity == detectors.Info && v.FailOn != detectors.Info {
			continue
		}
		label := "**" + a.Severity.String() + "**"
		if !in.IsNew(a) {
			label = a.Severity.String() + ", known"
		}
		fmt.Fprintf(&out, "- %s %s %s (%s)\n", label, formatCode(a.ID), render.EscapeMarkdown(v.Checks[a.ID].Title), render.EscapeMarkdown(formatEvidenceLocations(a)))
		// Each line starts with a box-drawing character, so none can close the fence.
		if lines := formatExcerpts(in, a, render.Palette{}); len(lines) > 0 {
			fmt.Fprintf(&out, "  ```text\n  %s\n  ```\n", strings.Join(lines, "\n  "))
		}
	}
	if gaps := in.CoverageGaps.Behavioural; len(gaps) > 0 {
		fmt.Fprintf(&out, "- incomplete: %s (%s)\n", render.FormatCount(len(gaps), "check"), render.EscapeMarkdown(formatGapReasons(in, gaps)))
	}
	return out.String() + "\n"
}

func (v *markdownView) Finish() error {
	var out strings.Builder
	v.Palette = render.Palette{}
	fmt.Fprintf(&out, "## tracegate: %s\n\n", v.formatOutcome())
	writeSummaryTable(&out, append(v.counts.formatSummary(&v.Options), v.counts.formatFailures(&v.Options)...))
	for _, b := range v.Jobs[:min(len(v.Jobs), maxBriefs)] {
		lines := formatBrief(b, v.Palette, formatCode)
		fmt.Fprintf(&out, "### Job %s\n\n", lines[0].text)
		writeSummaryTable(&out, lines[1:])
	}
	writeOmittedCount(&out, len(v.Jobs)-maxBriefs, "job")
	v.writeLabels(&out)
	v.writeChecks(&out)
	sections := v.sections.entries
	if len(sections) > 0 {
		out.WriteString("### Traces\n\n")
	}
	written := 0
	for ; written < len(sections) && out.Len()+len(sections[written].item) < maxMarkdownBytes; written++ {
		out.WriteString(sections[written].item)
	}
	writeOmittedCount(&out, v.sections.addedCount-written, "trace")
	_, err := io.WriteString(v.w, strings.TrimSuffix(out.String(), "\n"))
	return err
}

func (v *markdownView) formatOutcome() string {
	switch {
	case v.Coverage.Unreadable > 0:
		return render.FormatCount(v.Coverage.Unreadable, "trace") + " could not be read"
	case v.Coverage.Available == 0:
		return "no trace was found"
	case v.counts.failingCount+v.counts.incompleteCount > 0:
		return "failed"
	}
	return "passed"
}

func writeSummaryTable(out *strings.Builder, lines []summaryLine) {
	out.WriteString("| | |\n|---|---")
	for _, f := range lines {
		if f.label == "" {
			fmt.Fprintf(out, "<br>%s", strings.TrimSpace(f.text))
		} else {
			fmt.Fprintf(out, "|\n| **%s** | %s ", f.label, f.text)
		}
	}
	out.WriteString("|\n\n")
}

func writeOmittedCount(out *strings.Builder, n int, noun string) {
	if n > 0 {
		fmt.Fprintf(out, "Not shown: %s. `--format html` and `--format json` have them all.\n\n", render.FormatCount(n, "more "+noun))
	}
}

func (v *markdownView) writeChecks(out *strings.Builder) {
	checks := v.counts.listMatchedChecks()
	if len(checks) == 0 {
		return
	}
	out.WriteString("### Checks\n\n| Severity | Check | | Traces | Expected |\n|---|---|---|--:|--:|\n")
	for _, c := range checks {
		fmt.Fprintf(out, "| %s | %s | %s | %d | %d |\n", c.severity, formatCode(c.id), render.EscapeMarkdown(v.Checks[c.id].Title), c.traces, c.expected)
	}
	out.WriteString("\n")
}
