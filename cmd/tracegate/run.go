package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/runner"
	liveview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/live"
	proxyview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/proxy"
	"github.com/tracegate/tracegate/replay/harness/launch"
)

type runCommand struct {
	Command  []string    `arg:"" passthrough:"partial" help:"The harness and its arguments, or any program that uses a vendor's SDK."`
	Upstream string      `placeholder:"URL" help:"The model server (default: the one that the harness would use)."`
	Harness  string      `enum:",${launcherNames}" default:"" placeholder:"NAME" help:"Which harness the command is, if its name does not say: ${launcherNames}."`
	Proxy    flags.Proxy `embed:""`
}

func (*runCommand) Help() string {
	return `Starts a proxy, points the harness at it for this run only, and prints a summary at the end. No settings file is changed.

Exits 1 if a block ended the last turn, and 2 if the harness failed.

Examples:

	tracegate run -- claude
	tracegate run --on-block continue --record traces -- codex exec "Fix the failing test."
	tracegate run --upstream http://localhost:8000/v1 -- python agent.py`
}

func (c *runCommand) Run(app *cli.App) error {
	args := c.Command
	if args[0] == "--" {
		args = args[1:]
	}
	switch {
	case len(args) == 0:
		return hint.Wrap(errors.New("expected a command after --"), "for example `tracegate run -- claude`")
	case c.Upstream != "" && c.Proxy.Replay != "":
		return errors.New("--upstream and --replay cannot be used together")
	}
	command, err := runner.NewCommand(args)
	if err != nil {
		return err
	}
	defer os.RemoveAll(command.TempDir)
	server, err := c.Proxy.Listen(app, "127.0.0.1:0", c.Upstream)
	if err != nil {
		return err
	}
	defer server.Close()
	launcher := launch.Launchers[cmp.Or(c.Harness, launch.DetectLauncher(args[0]))]
	if err := runner.ConfigureRoutes(launcher, command, server); err != nil {
		return err
	}
	return c.runBehindProxy(app, server, command)
}

// runBehindProxy serves until command exits, and then prints a summary.
func (c *runCommand) runBehindProxy(app *cli.App, server *daemon.Server, command *launch.Command) error {
	log := &liveview.DeferredLog{Out: app.Stderr}
	feed := liveview.NewFeed(&server.Config, log.AddEvent)
	server.Record.Command = "run"
	if err := server.Open(); err != nil {
		return err
	}
	c.Proxy.PrintWarning(app)

	// The harness handles signals itself, so only its exit stops the proxy.
	ctx, stop := context.WithCancel(context.WithoutCancel(app.Ctx))
	serveErr := make(chan error, 1)
	go func() { serveErr <- server.Serve(ctx) }()
	err := runner.Run(app, command)
	stop()
	err = errors.Join(err, <-serveErr)
	feed.Close()

	stats := server.Proxy.Stats()
	if stats.Requests == 0 {
		app.Warnf("no request came through the proxy, so nothing was checked")
		app.PrintHint("if the harness did reach a model, its settings bypass the proxy; see docs/harnesses.md")
	} else {
		app.Logf("tracegate: %s", proxyview.FormatStats(stats))
	}
	log.Flush()
	if stats.Asked > 0 && c.Proxy.OnAsk == "auto" {
		app.PrintHint("with --on-ask wait, a call that needs approval waits for `tracegate approve` in another terminal")
	}
	if err == nil && stats.EndedByBlock {
		app.PrintError(hint.Wrap(errors.New("a block ended the turn"), "with --on-block continue, the model is notified and may try another way"))
		return cli.ErrFindings
	}
	return err
}
