package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
)

type stopCommand struct {
	IDs []int `arg:"" optional:"" name:"id" help:"The id that 'tracegate ls' shows. Optional if only one proxy is running."`
}

func (*stopCommand) Help() string {
	return "Open responses may finish first, and calls that wait for approval are blocked.\n\nExample:\n\n\ttracegate stop 1"
}

const listProxiesHint = "`tracegate ls` shows the proxies that are running"

func (c *stopCommand) Run(app *cli.App) (exitErr error) {
	registry, err := state.OpenRegistry()
	if err != nil {
		return err
	}
	ids := c.IDs
	if len(ids) == 0 {
		proxies, err := registry.List()
		if err != nil || len(proxies) != 1 {
			return cmp.Or(err, hint.Wrap(fmt.Errorf("expected an id, since %d proxies are running", len(proxies)), listProxiesHint))
		}
		ids = []int{proxies[0].ID}
	}
	for _, id := range ids {
		if err := stopProxy(app, registry, id); err != nil {
			app.PrintError(err)
			exitErr = cli.ErrReported
		}
	}
	return exitErr
}

// stopProxy stops the proxy with the given id, unless it belongs to the run command.
func stopProxy(app *cli.App, registry daemon.Registry, id int) error {
	target, err := registry.Find(id)
	switch {
	case errors.Is(err, daemon.ErrNotRunning):
		return hint.Wrap(fmt.Errorf("no proxy %d is running", id), listProxiesHint)
	case err != nil:
		return err
	case target.Command == "run":
		return hint.Wrap(fmt.Errorf("proxy %d runs as long as its harness", id), "quit the harness")
	}
	if err := registry.Terminate(app.Ctx, target); err != nil {
		return err
	}
	_, err = fmt.Fprintf(app.Stdout, "Stopped proxy %d on %s.\n", id, target.URL)
	return err
}
