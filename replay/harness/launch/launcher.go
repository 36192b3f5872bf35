// Package launch redirects an agent harness to a proxy for one run, through its arguments and
// environment. It never changes a settings file.
//
// To add a harness, declare its [Launcher] in a file launcher_NAME.go and add it to [Launchers].
package launch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
)

// Launchers maps the name of a harness's executable to its launcher.
var Launchers = map[string]Launcher{
	"claude":            claudeLauncher,
	"codex":             codexLauncher,
	"gemini":            geminiLauncher,
	"opencode":          openCodeLauncher,
	"pi":                piLauncher,
	"qwen":              qwenLauncher,
	defaultLauncherName: sdkLauncher,
}

const defaultLauncherName = "sdk"

// A Launcher finds the model servers of one harness, and redirects the harness to other URLs.
type Launcher struct {
	findServers func(cmd *Command) ([]Server, error)
	redirect    func(cmd *Command, proxied []Server) error
}

// A ProxyBypassError reports a configuration under which the harness ignores any proxy URL.
type ProxyBypassError struct {
	Harness  string // the key in Launchers, which is also the name of its hook format
	Variable string // the environment variable that selects the configuration
}

func (e *ProxyBypassError) Error() string {
	return fmt.Sprintf("%s is set, so %s bypasses any proxy", e.Variable, e.Harness)
}

// DetectLauncher returns the key in [Launchers] for the executable at programPath, or "sdk" if it is
// not a known harness.
func DetectLauncher(programPath string) string {
	name, _, _ := strings.Cut(strings.ToLower(filepath.Base(programPath)), ".")
	if _, ok := Launchers[name]; ok {
		return name
	}
	return defaultLauncherName
}

// FindServers returns the model servers that cmd would use, the most likely first. It returns a
// [*ProxyBypassError] if cmd cannot be redirected.
func (l Launcher) FindServers(cmd *Command) ([]Server, error) { return l.findServers(cmd) }

// Redirect modifies cmd so that the harness uses the URLs in proxied, which is the result of
// [Launcher.FindServers] with each URL replaced.
func (l Launcher) Redirect(cmd *Command, proxied []Server) error {
	// Requests to the loopback proxy must not go through the system's HTTP proxy.
	if cmd.getenv("HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY") != "" {
		noProxy := strings.TrimPrefix(cmd.getenv("NO_PROXY", "no_proxy")+",127.0.0.1", ",")
		cmd.Env = append(cmd.Env, "NO_PROXY="+noProxy, "no_proxy="+noProxy)
	}
	return l.redirect(cmd, proxied)
}

// newEnvLauncher returns the launcher of a program that reads each server's URL from the
// environment variable Server.Name. defaults has the URLs that apply if a variable is unset.
func newEnvLauncher(defaults ...Server) Launcher {
	findServers := func(cmd *Command) ([]Server, error) {
		var servers []Server
		for _, server := range defaults {
			servers = append(servers, Server{server.Name, cmp.Or(cmd.getenv(server.Name), server.URL)})
		}
		return servers, nil
	}
	return Launcher{findServers, redirectByEnv}
}

// redirectByEnv sets the environment variable Server.Name to Server.URL for each of proxied.
func redirectByEnv(cmd *Command, proxied []Server) error {
	for _, server := range proxied {
		cmd.Env = append(cmd.Env, server.Name+"="+server.URL)
	}
	return nil
}
