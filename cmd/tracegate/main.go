// Command tracegate scans what AI agents did, makes the record safe to share,
// and stops the next bad tool call.
//
// This package has only flags and wiring: one file for each command, listed in [grammar].
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/gctune"
)

const version = "0.1.0"

// grammar is the command line, as kong reads it. Commands appear in the help in this order.
type grammar struct {
	Version kong.VersionFlag `help:"Print the version."`
	Config  string           `placeholder:"FILE" help:"Read settings from this YAML file instead of the project's .tracegate.yaml."`

	Scan     scanCommand     `cmd:"" group:"Review traces" help:"Check trajectories and session logs, and report the evidence."`
	Show     showCommand     `cmd:"" group:"Review traces" help:"Read a trace in the terminal, with its evidence highlighted."`
	Merge    mergeCommand    `cmd:"" group:"Review traces" help:"Merge the reports of a scan's shards."`
	Checks   checksCommand   `cmd:"" group:"Review traces" help:"List the checks, or explain one."`
	Convert  convertCommand  `cmd:"" group:"Review traces" help:"Write session logs and other traces as ATIF v1.8."`
	Validate validateCommand `cmd:"" group:"Review traces" help:"Check that files are valid ATIF."`

	Scrub   scrubCommand   `cmd:"" group:"Share traces" help:"Find secrets and personal data, and write copies in which they are masked."`
	Publish publishCommand `cmd:"" group:"Share traces" help:"Scrub traces, and upload the copies to the Hugging Face Hub as a dataset."`

	Check   checkCommand   `cmd:"" group:"Gate tool calls" help:"Decide on tool calls that are given as JSON on stdin."`
	Hook    hookCommand    `cmd:"" group:"Gate tool calls" help:"Run as a harness's pre-tool hook (${hookNames}), or install the hook."`
	Replay  replayCommand  `cmd:"" group:"Gate tool calls" help:"Show what the gate would have done to recorded calls."`
	Inspect inspectCommand `cmd:"" group:"Gate tool calls" help:"List the journal, or show one entry in full."`
	Allow   allowCommand   `cmd:"" group:"Gate tool calls" help:"Allow a wrongly stopped call from now on."`
	Run     runCommand     `cmd:"" group:"Gate tool calls" help:"Run a harness behind the gate."`
	Serve   serveCommand   `cmd:"" group:"Gate tool calls" help:"Serve the gate as a proxy in front of a model server."`
	Start   startCommand   `cmd:"" group:"Gate tool calls" help:"Start the proxy in the background."`
	Ls      lsCommand      `cmd:"" group:"Gate tool calls" help:"List the proxies that are running."`
	Stop    stopCommand    `cmd:"" group:"Gate tool calls" help:"Stop a proxy."`
	Approve approveCommand `cmd:"" group:"Gate tool calls" help:"Approve a waiting call, or list the waiting calls."`
	Deny    denyCommand    `cmd:"" group:"Gate tool calls" help:"Deny a waiting call."`
	Sign    signCommand    `cmd:"" group:"Gate tool calls" help:"Sign a payload for another agent."`
	Verify  verifyCommand  `cmd:"" group:"Gate tool calls" help:"Print a signed payload only if it is authentic and not replayed."`

	Bench benchCommand `cmd:"" group:"Choose a judge" help:"Score judges on labelled tool calls, or run the gate's failure scenarios."`

	Completion completionCommand `cmd:"" group:"Set up" help:"Print a script that completes commands and flags in your shell."`
}

func main() {
	gctune.Configure()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C terminates the process
	app := &cli.App{
		Ctx: ctx, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Version: version, Args: normalizeArgs(os.Args[1:]),
	}
	os.Exit(app.HandleResult(dispatchCommand(app)))
}

// dispatchCommand parses app.Args, applies the settings, and runs the selected command.
func dispatchCommand(app *cli.App) error {
	parsed, err := parseArgs(app.Args)
	if err != nil {
		return err
	}
	if app.Settings, err = applySettings(parsed, ""); err != nil {
		if command, isHook := selectedCommand[hookCommand](parsed); isHook {
			return command.failClosed(app, err)
		}
		return err
	}
	for _, warning := range app.Settings.Warnings {
		app.Warnf("%s", warning)
	}
	cli.InferFormat(parsed)
	if err := cmp.Or(validateRequiredFlags(parsed), app.ValidateOutputs(parsed)); err != nil {
		return err
	}
	return parsed.Run(app)
}
