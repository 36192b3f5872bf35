package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	traceview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/trace"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/corpus/scan/excerpt"
)

type showCommand struct {
	Step   stepRange  `placeholder:"N" help:"Only this step, untruncated, or a range such as 4-9."`
	Grep   string     `placeholder:"TEXT" help:"Only the steps that contain this text, case-insensitively."`
	Full   bool       `help:"Do not truncate long texts."`
	Format string     `enum:"text,json" default:"text" help:"The format: ${enum}. json is one trace per line."`
	Scan   flags.Scan `embed:""`
}

// A stepRange is the value of --step: an inclusive range of step IDs, or zero for all steps.
type stepRange struct{ first, last int }

func (r *stepRange) UnmarshalText(text []byte) error {
	first, last, isRange := strings.Cut(string(text), "-")
	if !isRange {
		last = first
	}
	// A syntax error gives zero, which is rejected below.
	r.first, _ = strconv.Atoi(first)
	r.last, _ = strconv.Atoi(last)
	if r.first < 1 || r.last < r.first {
		return errors.New("expected a step's number, or a range such as 4-9")
	}
	return nil
}

func (*showCommand) Help() string {
	return `Secrets are masked, and control characters are escaped. Steps are numbered as in scan's reports.

Examples:

	tracegate show trajectory.json
	tracegate show trajectory.json --step 2
	tracegate show jobs/2026-01-31 --grep reward.txt`
}

func (c *showCommand) Run(app *cli.App) error {
	scanner, err := c.Scan.NewScanner(app, "show")
	if err != nil {
		return err
	}
	scanner.Timeline = excerpt.Unabridged
	filter := traceview.Filter{FirstStepID: c.Step.first, LastStepID: c.Step.last, Text: c.Grep}
	coverage, shownCount := scan.Coverage{}, 0
	err = app.WriteStdout(func(w io.Writer, palette render.Palette) error {
		view := traceview.View{Filter: filter, NoTruncate: c.Full || c.Step.first > 0, Palette: palette}
		coverage, err = scanner.Run(app.Ctx, func(row *scan.Input) error {
			if row.TraceResult == nil {
				app.PrintInputError(row.Path, row.Err)
				return nil
			}
			row.Timeline = filter.Apply(row.Timeline)
			if len(row.Timeline) == 0 && filter != (traceview.Filter{}) {
				return nil
			}
			shownCount++
			if c.Format == "json" {
				return render.WriteJSONLine(w, row)
			}
			return view.Write(w, row)
		})
		return err
	})
	switch {
	case err != nil:
		return err
	case coverage.Unreadable > 0:
		return cli.ErrReported
	case coverage.Available == 0:
		return cli.NewNoTracesError(coverage.Skipped)
	case shownCount == 0 && c.Grep == "":
		return hint.Wrap(fmt.Errorf("there is no step %d", c.Step.first), "without --step, show lists the steps")
	case shownCount == 0:
		app.Logf("tracegate: no step contains that text")
	}
	return nil
}
