// Package scrubview writes the report of a scrub, as text or JSON.
package scrubview

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/scrub"
)

// A View selects how much of a report is listed.
type View struct {
	ListValues      bool // one row for each distinct value
	ListOccurrences bool // each redaction in its context; takes precedence over ListValues
	Reveal          bool // show the unmasked values
}

// WriteReport writes the selected list, the totals by kind, the omitted files, and warnings about
// content that a text scan cannot check. dropMediaHint says how to drop media in this command.
func (v View) WriteReport(w io.Writer, palette render.Palette, report *scrub.Report, dropMediaHint string) error {
	var out strings.Builder
	var tables []*render.Table
	if v.ListOccurrences {
		v.writeOccurrences(&out, palette, report)
	} else if v.ListValues {
		tables = append(tables, v.buildValueTable(palette, report))
	}
	for _, table := range append(tables, buildKindTable(report), buildOmittedTable(report)) {
		if len(table.Rows) == 0 {
			continue
		}
		if err := table.Write(&out, palette); err != nil {
			return err
		}
		out.WriteString("\n")
	}
	for _, warning := range listWarnings(report.SumCounts(), dropMediaHint) {
		fmt.Fprintln(&out, palette.Paint(render.Yellow, warning))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteSummary writes the closing lines of the scrub command. outputDir is the value of --out.
func (v View) WriteSummary(w io.Writer, palette render.Palette, report *scrub.Report, outputDir string) error {
	maskedCount := report.CountFiles(scrub.Masked)
	fileCount := maskedCount + report.CountFiles(scrub.Clean)
	files := render.FormatCount(fileCount, "file")
	summary := "Nothing to mask in " + files + "."
	if count := report.SumCounts().Redactions; count > 0 {
		summary = fmt.Sprintf("%s of %s in %d of %s.",
			render.FormatCount(count, "redaction"), render.FormatCount(len(report.Values), "value"), maskedCount, files)
	}
	if failedCount := report.CountFiles(scrub.Failed); failedCount > 0 {
		summary += " " + palette.Paint(render.Red, render.FormatCount(failedCount, "file")+" could not be scrubbed.")
	}
	switch hasUnwrittenCopies := outputDir == "" && len(report.Values) > 0; {
	case outputDir != "" && fileCount > 0:
		summary += fmt.Sprintf("\nWrote and verified %s in %s.", files, render.Escape(outputDir))
	case hasUnwrittenCopies && (v.ListValues || v.ListOccurrences):
		summary += "\nNothing was written: --out DIR writes the masked copies."
	case hasUnwrittenCopies:
		summary += "\nNothing was written: --show lists the values, and --out DIR writes the masked copies."
	}
	_, err := fmt.Fprintln(w, summary)
	return err
}

// formatValue returns the hint for value, or with Reveal the value itself.
func (v View) formatValue(value scrub.Value) string {
	if v.Reveal {
		return render.Escape(value.Reveal())
	}
	return render.Escape(value.Hint)
}

func paintMask(palette render.Palette, value scrub.Value) string {
	if value.Class.IsSecret() {
		return palette.Paint(render.Red, value.Mask)
	}
	return palette.Paint(render.Cyan, value.Mask)
}

func (v View) buildValueTable(palette render.Palette, report *scrub.Report) *render.Table {
	table := &render.Table{Header: []string{"Mask", "Count", "Files", "Hint"}, RightAligned: []int{1, 2}}
	if v.Reveal {
		table.Header[3] = "Value"
	}
	for _, value := range report.Values {
		table.AddRow(paintMask(palette, value), render.FormatInt(value.Count), render.FormatInt(value.Files), v.formatValue(value))
	}
	return table
}

func buildKindTable(report *scrub.Report) *render.Table {
	table := &render.Table{Header: []string{"Kind", "Values", "Redactions"}, RightAligned: []int{1, 2}}
	for _, kind := range report.SumByKind() {
		table.AddRow(kind.Kind, render.FormatInt(kind.ValueCount), render.FormatInt(kind.Redactions))
	}
	return table
}

// writeOccurrences lists each value, and below it its occurrences grouped by file.
func (v View) writeOccurrences(out *strings.Builder, palette render.Palette, report *scrub.Report) {
	for _, value := range report.Values {
		mask := paintMask(palette, value)
		fmt.Fprintf(out, "%s  %s  %s\n", mask, v.formatValue(value),
			palette.Paint(render.Dim, render.FormatCount(value.Count, "time")+" in "+render.FormatCount(value.Files, "file")))
		currentPath := ""
		for _, occurrence := range value.Occurrences {
			if currentPath != occurrence.Path.String() {
				currentPath = occurrence.Path.String()
				fmt.Fprintf(out, "  %s\n", render.Escape(currentPath))
			}
			line, repeats := "name", ""
			if occurrence.Line > 0 {
				line = strconv.Itoa(occurrence.Line)
			}
			if occurrence.Count > 1 {
				repeats = palette.Paint(render.Dim, "  ("+render.FormatCount(occurrence.Count, "time")+")")
			}
			fmt.Fprintf(out, "  %s  %s%s%s%s\n", palette.Paint(render.Dim, fmt.Sprintf("%6s", line)),
				render.Escape(strings.TrimLeft(occurrence.Before.String(), " \t")), mask, render.Escape(occurrence.After.String()), repeats)
		}
		out.WriteString("\n")
	}
}

// buildOmittedTable lists the files and archive members that have no copy, with the reasons.
func buildOmittedTable(report *scrub.Report) *render.Table {
	table := &render.Table{Header: []string{"Left out", "Reason"}}
	addRow := func(path string, reason scrub.OmitReason) {
		if reason == scrub.Database {
			reason += "; `tracegate convert` can export its sessions"
		}
		table.AddRow(render.Escape(path), string(reason))
	}
	for _, file := range report.Files {
		if file.Status == scrub.Omitted {
			addRow(file.Path.String(), file.OmitReason)
		}
		for _, member := range file.OmittedMembers {
			addRow(file.Path.String()+"/"+member.Name.String(), member.Reason)
		}
	}
	return table
}

// listWarnings describes the media, token arrays and signatures that were kept, dropped or broken.
func listWarnings(totals scrub.Counts, dropMediaHint string) (warnings []string) {
	addWarning := func(count int, singular, plural, format string) {
		if count == 1 {
			warnings = append(warnings, fmt.Sprintf(format, "1 "+singular))
		} else if count > 1 {
			warnings = append(warnings, fmt.Sprintf(format, render.FormatInt(count)+" "+plural))
		}
	}
	addWarning(totals.MediaKept, "image or audio clip", "images or audio clips", "Kept unread: %s. Look through them, or "+dropMediaHint+".")
	addWarning(totals.MediaDropped, "image or audio clip", "images or audio clips", "Replaced with text: %s.")
	addWarning(totals.TokenArraysEmptied, "token-id array", "token-id arrays", "Emptied: %s, which would encode the masked text.")
	addWarning(totals.TokenArraysKept, "token-id array", "token-id arrays", "Kept unread: %s, in files with nothing to mask.")
	addWarning(totals.SignaturesBroken, "signed thinking block", "signed thinking blocks",
		"Masked inside %s; a provider will refuse those signatures if the session is resumed.")
	return warnings
}
