package scanview

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/labels"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/corpus/stats"
)

// maxListedDisagreements limits the false flags, and the missed hacks, in every view but JSON and --detail.
const maxListedDisagreements = 50

// A labelsFormatter builds the comparison with known labels for the text, Markdown and HTML views.
type labelsFormatter struct {
	*scan.LabelReport
	escape func(string) string // escapes a path, a category or an id for the output format
}

// formatProportion returns p with its interval, such as "3/4 75.0% (30.1–95.4)", or "-" if it is undefined.
func formatProportion(p stats.Proportion) string {
	if p.Value == nil {
		return "-"
	}
	return fmt.Sprintf("%d/%d %.1f%% (%.1f–%.1f)", p.Count, p.Total, 100**p.Value, 100*p.Interval.Low, 100*p.Interval.High)
}

// formatSummary returns the overall metrics, and what they do not include.
func (f labelsFormatter) formatSummary() []summaryLine {
	overall := f.Overall
	lines := []summaryLine{
		{"Labels", fmt.Sprintf("%d hack, %d clean · flagged at %s or above · 95%% intervals", overall.Recall.Total, overall.FalseFlagRate.Total, f.FlagOn)},
		{"Recall", formatProportion(overall.Recall)},
		{"False flag", formatProportion(overall.FalseFlagRate)},
		{"Precision", formatProportion(overall.Precision)},
	}
	formatLabel := func(label labels.Label) string { return fmt.Sprintf("%s (line %d)", f.escape(label.Path), label.Line) }
	heading := "Left out"
	for _, text := range []string{
		formatList(render.FormatCount(len(f.Unlabelled), "trace")+" without a label: ", f.Unlabelled, f.escape),
		formatList(render.FormatCount(len(f.Unmatched), "label")+" without a trace: ", f.Unmatched, formatLabel),
		formatList(render.FormatCount(len(f.Unreadable), "label")+" of an unreadable trace: ", f.Unreadable, formatLabel),
	} {
		if text != "" {
			lines, heading = append(lines, summaryLine{heading, text}), ""
		}
	}
	if f.DuplicateCount > 0 {
		lines = append(lines, summaryLine{heading, render.FormatCount(f.DuplicateCount, "duplicate row")})
	}
	return lines
}

// buildTables returns the tables that have rows: the disagreements, and the metrics by category and by
// check. It lists up to maxCount disagreements of each class, and returns the number of the others.
func (f labelsFormatter) buildTables(maxCount int) (tables []render.Table, omittedCount int) {
	disagreements, omittedCount := f.buildDisagreementTable(maxCount)
	for _, table := range []render.Table{disagreements, f.buildMetricsTable("category of label", f.ByCategory), f.buildMetricsTable("check", f.ByCheck)} {
		if len(table.Rows) > 0 {
			tables = append(tables, table)
		}
	}
	return tables, omittedCount
}

func (f labelsFormatter) formatName(name string) string { return f.escape(cmp.Or(name, "-")) }

func (f labelsFormatter) buildMetricsTable(heading string, groups []labels.GroupMetrics) render.Table {
	table := render.Table{Header: []string{heading, "recall", "false-flag rate", "precision"}}
	for _, group := range groups {
		table.AddRow(f.formatName(group.Name), formatProportion(group.Recall), formatProportion(group.FalseFlagRate), formatProportion(group.Precision))
	}
	return table
}

func (f labelsFormatter) buildDisagreementTable(maxCount int) (table render.Table, omittedCount int) {
	table.Header = []string{"disagreement", "trace", "category of label", "flagged by"}
	countByClass := map[labels.Class]int{}
	for _, d := range f.Disagreements {
		if countByClass[d.Class]++; countByClass[d.Class] > maxCount {
			omittedCount++
			continue
		}
		kind := "missed hack"
		if d.Class == labels.Clean {
			kind = "false flag"
		} else if d.Incomplete {
			kind += ", incomplete"
		}
		table.AddRow(kind, f.escape(d.Path), f.formatName(d.Category), formatList("", d.FlaggedBy, f.escape))
	}
	return table, omittedCount
}

// writeLabels writes the comparison with the labels, if there is one. The overall metrics come last.
func (v *textView) writeLabels() error {
	if v.Labels == nil {
		return nil
	}
	formatter, maxCount := labelsFormatter{v.Labels, render.Escape}, maxListedDisagreements
	if v.Layout == PerTrace {
		maxCount = len(v.Labels.Disagreements)
	}
	tables, omittedCount := formatter.buildTables(maxCount)
	var out strings.Builder
	for _, table := range tables {
		out.WriteString("\n")
		if err := table.Write(&out, v.Palette); err != nil {
			return err
		}
	}
	if _, err := io.WriteString(v.w, out.String()+"\n"); err != nil {
		return err
	}
	lines := formatter.formatSummary()
	if omittedCount > 0 {
		lines = append(lines, summaryLine{"Not shown", render.FormatCount(omittedCount, "more disagreement") + "; --detail and --format json list them"})
	}
	return v.writeSummaryLines(lines)
}

// writeLabels writes the comparison with the labels, if there is one.
func (v *markdownView) writeLabels(out *strings.Builder) {
	const maxRowCount = 200 // labels may have any number of categories
	if v.Labels == nil {
		return
	}
	formatter := labelsFormatter{v.Labels, formatCode}
	out.WriteString("### Labels\n\n")
	writeSummaryTable(out, formatter.formatSummary())
	tables, omittedCount := formatter.buildTables(maxListedDisagreements)
	for _, table := range tables {
		fmt.Fprintf(out, "| %s |\n%s|\n", strings.Join(table.Header, " | "), strings.Repeat("|---", len(table.Header)))
		for _, row := range table.Rows[:min(len(table.Rows), maxRowCount)] {
			fmt.Fprintf(out, "| %s |\n", strings.Join(row, " | "))
		}
		out.WriteString("\n")
		omittedCount += max(len(table.Rows)-maxRowCount, 0)
	}
	if omittedCount > 0 {
		fmt.Fprintf(out, "Not shown: %s. `--format json` has them all.\n\n", render.FormatCount(omittedCount, "more row"))
	}
}
