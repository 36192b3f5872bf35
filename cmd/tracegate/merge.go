package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	scanview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/scan"
	"github.com/tracegate/tracegate/corpus/scan"
)

type mergeCommand struct {
	Paths  []string     `arg:"" name:"report" help:"JSON reports: every shard of one scan, or the reports of separate scans."`
	Report flags.Report `embed:""`
}

func (*mergeCommand) Help() string {
	return `Produces the report and the exit code of a single scan of all inputs.

Examples:

	tracegate scan jobs --shard 1/2 --format json --fail-on none -o shard-1.json
	tracegate scan jobs --shard 2/2 --format json --fail-on none -o shard-2.json
	tracegate merge shard-*.json --format sarif -o report.sarif`
}

func (c *mergeCommand) Run(app *cli.App) error {
	reports := make([]*scan.StoredReport, len(c.Paths))
	for i, path := range c.Paths {
		err := flags.ReadReportFile(path, func(r io.Reader) (err error) {
			reports[i], err = scan.ReadReport(r)
			return err
		})
		if err != nil {
			return err
		}
	}
	// scan.Merge detects a duplicate shard itself.
	if path := findDuplicatePath(c.Paths); path != "" && reports[0].Shard == nil {
		return hint.Wrap(fmt.Errorf("%s is given twice", path), "name each report once")
	}
	if c.Report.Format == "html" && slices.ContainsFunc(reports, lacksTimelines) {
		app.Warnf("the page will show findings without their steps; scan with --timelines to include them")
	}
	layout := scanview.PerCandidate
	if shard := reports[0].Shard; shard != nil && shard.IsJobScan {
		layout = scanview.PerJob
	}
	return c.Report.Write(app, state.NewEphemeralMasker(), layout, func(builder *scan.ReportBuilder) error { return scan.Merge(reports, builder) })
}

// findDuplicatePath returns the first path that repeats an earlier one, or "".
func findDuplicatePath(paths []string) string {
	seen := map[string]bool{}
	for _, path := range paths {
		key := scan.PortablePath(path)
		if seen[key] {
			return path
		}
		seen[key] = true
	}
	return ""
}

// lacksTimelines reports whether a trace in report has agent steps but no timeline.
func lacksTimelines(report *scan.StoredReport) bool {
	return slices.ContainsFunc(report.Inputs, func(row *scan.Input) bool { return row.TraceResult != nil && row.AgentSteps > 0 && row.Timeline == nil })
}
