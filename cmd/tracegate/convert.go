package main

import (
	"io"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	fileview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/file"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/convert"
)

type convertCommand struct {
	Out     string      `short:"o" required:"" placeholder:"DIR" help:"The output directory."`
	Profile string      `enum:"auto,eval,coding" default:"auto" help:"The severity profile to record in each file. auto is eval for ATIF and Harbor jobs, else coding."`
	Format  string      `enum:"text,json" default:"text" help:"The report's format: ${enum}."`
	Input   flags.Input `embed:""`
}

func (*convertCommand) Help() string {
	return `Writes one file for each trace, in the directory structure of the inputs. Secrets are not masked: run scrub before sharing.

Examples:

	tracegate convert ~/.claude/projects --out atif
	codex exec --json "fix the build" | tracegate convert - --out atif`
}

func (c *convertCommand) Run(app *cli.App) error {
	inputs, err := c.Input.BuildOptions(app, "convert")
	if err != nil {
		return err
	}
	report := fileview.NewConvertReport(state.NewEphemeralMasker())
	progress := app.NewFileProgress("Converting", inputs.Selection)
	err = reportFiles(app, progress, c.Format, report, func(emit func(corpus.File[convert.Output]) error) error {
		return convert.Run(app.Ctx, inputs, c.Out, string(flags.ParseProfile(c.Profile)), emit)
	})
	switch {
	case err != nil:
		return err
	case report.Failed > 0:
		return cli.ErrReported
	case report.Converted == 0:
		return cli.NewNoTracesError(report.Skipped)
	}
	return nil
}

// reportFiles adds the files that process emits to report, and then prints it in format. An
// unreadable file is reported on stderr immediately. It closes progress.
func reportFiles[Result any](
	app *cli.App, progress *render.Progress, format string, report fileview.Report[Result],
	process func(emit func(corpus.File[Result]) error) error,
) error {
	masker := state.NewEphemeralMasker()
	err := process(func(file corpus.File[Result]) error {
		progress.Increment()
		if file.Skipped {
			report.AddSkipped()
			return nil
		}
		path, errorText := masker.Mask(file.Path).String(), ""
		if file.Err != nil {
			progress.Hide()
			app.PrintInputError(path, file.Err)
			errorText = masker.Mask(file.Err.Error()).String()
		}
		report.AddFile(file, path, errorText)
		return nil
	})
	progress.Close()
	if err != nil {
		return err
	}
	return app.WriteStdout(func(w io.Writer, palette render.Palette) error {
		if format == "json" {
			return render.WriteJSON(w, report)
		}
		_, err := io.WriteString(w, report.FormatText(palette))
		return err
	})
}
