package main

import (
	"io"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	proxyview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/proxy"
)

type lsCommand struct {
	Format string `enum:"text,json" default:"text" help:"The list's format: ${enum}."`
}

func (*lsCommand) Help() string { return "Example:\n\n\ttracegate ls --format json" }

func (c *lsCommand) Run(app *cli.App) error {
	proxies, err := listProxies(app)
	if err != nil {
		return err
	}
	statuses := make([]proxyview.Status, len(proxies))
	for i, p := range proxies {
		if stats, err := p.FetchStats(app.Ctx); err == nil {
			statuses[i].Stats = &stats
		}
		p.ControlToken = ""
		statuses[i].Proxy = p
	}
	if c.Format == "json" {
		return render.WriteJSON(app.Stdout, statuses)
	}
	if len(statuses) == 0 {
		app.Logf("No proxy is running. `tracegate start URL` starts one.")
		return nil
	}
	return app.WriteStdout(func(w io.Writer, palette render.Palette) error { return proxyview.WriteTable(w, palette, statuses) })
}

// listProxies returns the running proxies. An unreadable record is an error only if no record is
// readable, and a warning otherwise.
func listProxies(app *cli.App) ([]daemon.Proxy, error) {
	registry, err := state.OpenRegistry()
	if err != nil {
		return nil, err
	}
	proxies, err := registry.List()
	if err != nil && len(proxies) > 0 {
		app.Warnf("%v", err)
		return proxies, nil
	}
	return proxies, err
}
