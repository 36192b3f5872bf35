package benchview

import (
	"fmt"
	"io"

	"github.com/tracegate/tracegate/bench/chaos"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
)

// WriteChaos writes the report of the chaos suite in format: text, json, markdown or html.
func WriteChaos(w io.Writer, format string, report *chaos.Report, palette render.Palette) error {
	if format == "json" {
		return render.WriteJSON(w, report)
	}
	passed := reportTable{Title: "Passed", TextColumns: 2, Header: []string{"scenario", "expected"}}
	failed := reportTable{Title: "Failed", TextColumns: 3, Header: []string{"scenario", "expected", "but"}}
	for _, o := range report.Scenarios {
		if o.Passed {
			passed.Rows = append(passed.Rows, []string{o.Name, o.Expectation})
		} else {
			failed.Rows = append(failed.Rows, []string{o.Name, o.Expectation, render.Escape(o.Failure)})
		}
	}
	p := reportPage{
		Title:   "Chaos suite",
		Summary: fmt.Sprintf("%s: %d passed, %d failed", render.FormatCount(len(report.Scenarios), "scenario"), report.Passed, report.Failed),
		Tables:  filterEmptyTables(passed, failed),
	}
	return p.write(w, format, palette)
}
