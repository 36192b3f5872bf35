package main

import (
	"errors"
	"io"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/scrub"
)

type scrubCommand struct {
	Out       string      `placeholder:"DIR" help:"Write the copies to this directory. Without it, nothing is written."`
	DropMedia bool        `help:"Replace images and audio, which cannot be checked, with placeholder text."`
	Format    string      `enum:"text,json" default:"text" help:"The report's format: ${enum}."`
	Scrub     flags.Scrub `embed:""`
}

func (*scrubCommand) Help() string {
	return `Inputs are never changed. Without --out, exits 1 if there is something to mask. With --out, exits 0 once the copies are written and verified. Exits 2 if a file could not be read.

Examples:

	tracegate scrub ~/.claude/projects --show
	tracegate scrub jobs/2026-01-31 --out clean --redact-file private-words.txt`
}

func (c *scrubCommand) Run(app *cli.App) error {
	files, options, err := c.Scrub.Prepare(app, "scrub")
	if err != nil {
		return err
	}
	options.Out, options.DropMedia = c.Out, c.DropMedia
	// Each file takes two passes, so every second callback counts as one file.
	progress := render.NewProgress(app.Stderr, "Scrubbing", func() int64 { return int64(len(files)) })
	options.Progress = func(done, _ int) { progress.Add(int64(1 - done%2)) }
	report, err := scrub.Run(app.Ctx, files, options)
	progress.Close()
	if err != nil {
		return err
	}
	printScrubErrors(app, report)
	view := c.Scrub.NewView()
	err = app.WriteStdout(func(w io.Writer, palette render.Palette) error {
		if c.Format == "json" {
			return render.WriteJSON(w, view.NewDocument(report, c.Out))
		}
		return errors.Join(view.WriteReport(w, palette, report, "pass --drop-media"), view.WriteSummary(w, palette, report, c.Out))
	})
	switch {
	case err != nil:
		return err
	case report.CountFiles(scrub.Failed) > 0:
		return cli.ErrReported
	case c.Out == "" && len(report.Values) > 0:
		return cli.ErrFindings
	}
	return nil
}

// printScrubErrors prints an error for each file in report that could not be scrubbed.
func printScrubErrors(app *cli.App, report *scrub.Report) {
	for _, file := range report.Files {
		if file.Err != nil {
			app.PrintInputError(file.Path.String(), file.Err)
		}
	}
}
