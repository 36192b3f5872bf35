package main

import (
	"io"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	gateview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/gate"
	"github.com/tracegate/tracegate/replay"
)

type replayCommand struct {
	Format  string       `enum:"text,json" default:"text" help:"The report's format: ${enum}."`
	Output  string       `short:"o" placeholder:"FILE" help:"Write the report to a file instead of stdout."`
	Against string       `placeholder:"FILE" help:"List the verdicts that would change if this were the config file."`
	All     bool         `help:"List every call, including the allowed ones."`
	Input   flags.Input  `embed:""`
	Policy  flags.Policy `embed:""`
}

func (*replayCommand) Help() string {
	return `Nothing is run, and nothing is journalled. Exits 1 if a call would have been stopped, or with --against if a verdict would change, and 2 if a trace could not be read.

Examples:

	tracegate replay ~/.claude/projects
	tracegate replay ~/.codex/sessions --against stricter.yaml`
}

func (c *replayCommand) Run(app *cli.App) error {
	replayer, err := c.newReplayer(app)
	if err != nil {
		return err
	}
	progress := app.NewFileProgress("Replaying", replayer.Inputs.Selection)
	replayer.OnFile = func(path string, err error) {
		progress.Increment()
		if err != nil {
			progress.Hide()
			app.PrintInputError(path, err)
		}
	}
	report, err := replayer.Run(app.Ctx)
	progress.Close()
	switch {
	case err != nil:
		return err
	case report.Traces == 0 && report.Unreadable == 0:
		return cli.NewNoTracesError(report.Skipped)
	case report.Traces == 0 && c.Format == "text":
		return cli.ErrReported // a report of "0% stopped" would be misleading
	}
	err = app.WriteOutput(c.Output, func(w io.Writer, palette render.Palette) error {
		if c.Format == "json" {
			return render.WriteJSON(w, report)
		}
		return gateview.WriteReplay(w, palette, report)
	})
	findingCount := report.Verdicts.CountStopped()
	if report.Against != nil {
		findingCount = report.Against.Stricter + report.Against.Looser
	}
	switch {
	case err != nil:
		return err
	case report.Unreadable > 0:
		return cli.ErrReported
	case findingCount > 0:
		return cli.ErrFindings
	}
	return nil
}

func (c *replayCommand) newReplayer(app *cli.App) (*replay.Replayer, error) {
	inputs, err := c.Input.BuildOptions(app, "replay")
	if err != nil {
		return nil, err
	}
	masker := state.NewEphemeralMasker()
	replayer := &replay.Replayer{ListAll: c.All, Inputs: inputs, Profile: flags.ParseProfile(c.Policy.Profile)}
	replayer.Gate, err = c.Policy.NewGate(app, masker)
	if err != nil || c.Against == "" {
		return replayer, err
	}
	// The second gate comes from the same command line, parsed again with the other config file.
	parsed, err := parseArgs(app.Args)
	if err != nil {
		return nil, err
	}
	otherApp := *app
	if otherApp.Settings, err = applySettings(parsed, c.Against); err != nil {
		return nil, err
	}
	other, _ := selectedCommand[replayCommand](parsed)
	replayer.AgainstProfile = flags.ParseProfile(other.Policy.Profile)
	replayer.Against, err = other.Policy.NewGate(&otherApp, masker)
	return replayer, err
}
