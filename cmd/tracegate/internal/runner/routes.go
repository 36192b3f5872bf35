package runner

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/replay/harness/launch"
	"github.com/tracegate/tracegate/replay/proxy"
)

// ConfigureRoutes gives server a route to each model server that command would use, and redirects
// command to those routes. If server already has an upstream, all of them lead there.
func ConfigureRoutes(launcher launch.Launcher, command *launch.Command, server *daemon.Server) error {
	upstreams, err := launcher.FindServers(command)
	if err != nil {
		return err
	}
	proxied := slices.Clone(upstreams)
	for i := range proxied {
		proxied[i].URL = server.Record.URL
	}
	switch {
	case len(upstreams) == 0:
		return hint.Wrap(errors.New("the harness has no provider with a known URL"), "see docs/harnesses.md")
	case server.Config.Upstream != "":
		if !hasPath(server.Config.Upstream) {
			for i, upstream := range upstreams {
				proxied[i].URL += upstream.VersionSuffix()
			}
		}
	case len(upstreams) == 1:
		server.Config.Upstream = upstreams[0].URL
	case server.Config.UpstreamKey != "":
		return hint.Wrap(errors.New("TRACEGATE_UPSTREAM_API_KEY could be for any of the harness's providers"), "name its server with --upstream")
	default:
		server.Record.Upstream = "the harness's providers"
		server.Config.Upstream, server.Config.Routes = upstreams[0].URL, map[string]string{}
		for i, upstream := range upstreams {
			server.Config.Routes[upstream.Name] = upstream.URL
			proxied[i].URL += proxy.RoutePrefix + url.PathEscape(upstream.Name)
		}
	}
	return launcher.Redirect(command, proxied)
}

// hasPath reports whether rawURL has a path other than "/".
func hasPath(rawURL string) bool {
	parsed, err := url.Parse(rawURL)
	return err == nil && strings.Trim(parsed.Path, "/") != ""
}
