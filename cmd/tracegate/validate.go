package main

import (
	"fmt"

	"github.com/tracegate/tracegate/atif/validate"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	fileview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/file"
	"github.com/tracegate/tracegate/corpus"
)

type validateCommand struct {
	Format string      `enum:"text,json" default:"text" help:"The report's format: ${enum}."`
	Input  flags.Input `embed:""`
}

func (*validateCommand) Help() string {
	return `Checks ATIF v1.0 to v1.8 by Harbor's rules, and v2.0 by those of its draft. Files in other formats are skipped.
Exits 0 if all are valid, 1 for violations, and 2 if a file could not be read.

Examples:

	tracegate validate trajectory.json
	tracegate validate jobs run.atif.tar.zst --format json`
}

func (c *validateCommand) Run(app *cli.App) error {
	inputs, err := c.Input.BuildOptions(app, "validate")
	if err != nil {
		return err
	}
	report := fileview.NewValidateReport()
	progress := app.NewFileProgress("Validating", inputs.Selection)
	err = reportFiles(app, progress, c.Format, report, func(emit func(corpus.File[validate.Result]) error) error {
		return corpus.Validate(app.Ctx, inputs, emit)
	})
	switch {
	case err != nil:
		return err
	case report.Unreadable > 0:
		return cli.ErrReported
	case report.Invalid > 0:
		return cli.ErrFindings
	case report.Valid == 0:
		err := fmt.Errorf("no ATIF found among %s", render.FormatCount(report.Skipped, "file"))
		return hint.Wrap(err, "`tracegate convert` converts session logs to ATIF")
	}
	return nil
}
