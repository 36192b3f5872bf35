package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	proxyview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/proxy"
)

type startCommand struct {
	Serve serveCommand `embed:""`
}

func (*startCommand) Help() string {
	return `Takes the arguments of serve, and returns once the proxy listens. Its log has a line for each call.

Example:

	tracegate start https://api.openai.com/v1 --on-ask wait
	tracegate ls
	tracegate stop 1`
}

// Run starts the same command line again as a detached process, in which it runs serve.
func (c *startCommand) Run(app *cli.App) error {
	if os.Getenv(daemon.LogPathVariable) != "" {
		return c.Serve.Run(app)
	}
	if _, _, err := c.Serve.parseAddresses(); err != nil {
		return err
	}
	registry, err := state.OpenRegistry()
	if err != nil {
		return err
	}
	started, err := registry.Spawn(app.Ctx, app.Args)
	if startErr, ok := errors.AsType[*daemon.StartError](err); ok && len(startErr.Output) > 0 {
		_, _ = app.Stderr.Write(startErr.Output)
		if _, hasExited := errors.AsType[*exec.ExitError](err); hasExited {
			return cli.ErrReported
		}
	}
	if err != nil {
		return err
	}
	c.Serve.Proxy.PrintWarning(app)
	started.ControlToken = ""
	if c.Serve.Format == "json" {
		return render.WriteJSON(app.Stdout, started)
	}
	_, err = fmt.Fprintf(app.Stdout, "Proxy %d is listening on %s, in front of %s\n%s\nIts log is %s\nStop it with `tracegate stop %[1]d`.\n",
		started.ID, started.URL, render.Escape(started.Upstream), proxyview.FormatUsage(started.URL), render.Escape(started.LogPath))
	return err
}
