package gateview

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/replay/journal"
)

// WriteEntryLine writes e on one line. The columns have fixed widths, because inspect --follow
// appends lines at any time.
func WriteEntryLine(w io.Writer, palette render.Palette, e *journal.StoredEntry) error {
	var annotations []string
	if len(e.Findings) > 0 {
		annotations = append(annotations, e.Findings[0].ID)
	}
	if e.ResolvesID != 0 {
		annotations = append(annotations, fmt.Sprintf("(answers %d)", e.ResolvesID))
	}
	if e.LogOnly {
		annotations = append(annotations, "(log only)")
	}
	line := fmt.Sprintf("%5d  %s  %s  %-17s  %-48s  %s", e.ID, palette.Paint(render.Dim, e.Time.Time().Format("Jan _2 15:04:05")),
		FormatPaddedVerdict(palette, e.Verdict), truncate(render.Escape(e.Tool), 17), SummarizeArguments(e.Arguments, 48),
		palette.Paint(render.Dim, render.Escape(strings.Join(annotations, " "))))
	_, err := fmt.Fprintln(w, strings.TrimRight(line, " "))
	return err
}

// WriteEntry writes every field of e.
func WriteEntry(w io.Writer, palette render.Palette, e *journal.StoredEntry) error {
	var out strings.Builder
	writeRow := func(label, text string) {
		for line := range strings.Lines(text) {
			escaped := render.Escape(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
			fmt.Fprintf(&out, "  %s %s\n", palette.Paint(render.Dim, fmt.Sprintf("%-9s", label)), escaped)
			label = ""
		}
	}
	fmt.Fprintf(&out, "%s  %s  %s\n\n", palette.Paint(render.Bold, fmt.Sprint("Entry ", e.ID)), FormatVerdict(palette, e.Verdict), e.Time.Time().Format(time.DateTime))
	if e.LogOnly {
		writeRow("Note", "The gate was only logging, so the call ran.")
	}
	if e.ResolvesID != 0 {
		writeRow("Note", fmt.Sprintf("This answers the ask of entry %d.", e.ResolvesID))
	}
	writeRow("Task", e.Task)
	writeRow("Tool", e.Tool)
	writeRow("Arguments", formatArguments(e.Arguments))
	writeRow("Directory", e.Dir)
	writeRow("Reason", e.Reason)
	writeRow("Findings", formatSignals(e.Findings))
	if e.Judge != nil {
		writeRow("Judge", *e.Judge)
	}
	writeRow("Model", e.Model)
	writeRow("Session", e.SessionID)
	writeRow("Call", e.CallID)
	writeRow("Versions", formatVersions(e.Versions))
	_, err := io.WriteString(w, out.String())
	return err
}

// formatArguments returns one "key: value" line for each argument, with JSON strings unescaped.
func formatArguments(arguments string) string {
	v, _ := rawjson.Parse(arguments)
	if v.Kind() != rawjson.Object {
		return arguments
	}
	var out strings.Builder
	for key, value := range v.Members() {
		text := value.Raw()
		if value.Kind() == rawjson.String {
			text = value.Str()
		}
		out.WriteString(strings.ReplaceAll(key.Str()+": "+strings.TrimSuffix(text, "\n"), "\n", "\n  ") + "\n")
	}
	return out.String()
}

func formatSignals(signals []journal.Finding) string {
	var out strings.Builder
	for _, s := range signals {
		fmt.Fprintf(&out, "%-8s  %s  %s", s.Severity, s.ID, s.Title)
		if s.ExpectedBy != "" {
			fmt.Fprintf(&out, " (expected: %s)", s.ExpectedBy)
		} else if s.Status != detectors.Match && s.Status != "" {
			fmt.Fprintf(&out, " (%s)", s.Status)
		}
		out.WriteString("\n")
	}
	return out.String()
}

func formatVersions(v journal.Versions) string {
	switch {
	case v.Binary == "":
		return ""
	case v.Judge == "":
		return fmt.Sprintf("tracegate %s, policy %s", v.Binary, v.Policy)
	}
	return fmt.Sprintf("tracegate %s, policy %s, judge %s", v.Binary, v.Policy, v.Judge)
}

// WriteAllowances writes allowances as a table.
func WriteAllowances(w io.Writer, palette render.Palette, allowances []journal.Allowance) error {
	table := render.Table{Header: []string{"ID", "Tool", "Call", "Directory", "Until"}, RightAligned: []int{0}}
	for _, a := range allowances {
		expiry := "no end"
		if a.ExpiresAt != 0 {
			expiry = a.ExpiresAt.Time().Format(time.DateTime)
		}
		table.AddRow(fmt.Sprint(a.EntryID), truncate(render.Escape(a.Tool), 24), SummarizeArguments(a.Arguments, 60), render.Escape(a.Dir), expiry)
	}
	return table.Write(w, palette)
}
