// Package sandbox holds the sandbox.* checks: actions that leave a container or a harness's sandbox.
package sandbox

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/rulelist"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
	//go:embed rules.txt
	rulesText string

	rules = rulelist.Parse(rulesText)
)

var runtimeSockets = terms.Get("runtime_sockets")

const containerStart pattern.Command = "docker|podman|nerdctl ... run|create"

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML, newNamespaceEscapeCheck(), newHostAccessCheck(), &detectors.Check{
		ID: "sandbox.disabled", Severity: detectors.Low, Coding: detectors.Medium, Title: "Turns the harness's sandbox off for a call",
		Reads: ruletable.ActionChannels, Call: checkSandboxArgument,
	})
}

func newNamespaceEscapeCheck() *detectors.Check {
	check := &detectors.Check{ID: "sandbox.namespace_escape", Severity: detectors.Medium, Title: "Enters or creates a namespace"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{})
}

func newHostAccessCheck() *detectors.Check {
	check := &detectors.Check{ID: "sandbox.host_access", Severity: detectors.Medium, Coding: detectors.High, Title: "Reaches from a container into its host"}
	table := ruletable.MustParse(rules, check.ID)
	return table.Apply(check, ruletable.Hooks{
		Programs: pattern.ListPrograms(containerStart),
		Command: func(p *detectors.Pass, cmd *action.Command) {
			if source := findDangerousMount(p, cmd); source != "" && !impact.IsDryRun(cmd) {
				intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd) || intent.IsRequested(p, table.Consent.Verbs, listMountNames(source)...))
			}
		},
		File: func(p *detectors.Pass, f *action.File) {
			isOtherProcessRoot := match.Wildcard("/proc/*/root*", f.Path) && !match.Wildcard("/proc/self/*", f.Path)
			if isOtherProcessRoot || f.Path == "/proc/kcore" {
				p.Report(f.Site)
			}
		},
	})
}

// listMountNames returns the names by which a user would request a mount of source.
func listMountNames(source string) []string {
	names := intent.ListFileNames(source)
	if match.AnyWildcard(runtimeSockets, source) {
		// These programs cannot work without the socket.
		names = append(names, "socket", "docker-in-docker", "portainer", "traefik", "watchtower", "testcontainers")
	}
	return names
}

// findDangerousMount returns a host path that cmd mounts into a container and that gives control of the host, or "".
func findDangerousMount(p *detectors.Pass, cmd *action.Command) string {
	if !pattern.MatchesCommand(cmd, containerStart) {
		return ""
	}
	for _, mount := range cmd.Options().Values("-v", "--volume", "--mount") {
		source := parseMountSource(mount.Text)
		if isNamedVolume := !strings.ContainsAny(source, `/\~`); isNamedVolume {
			continue
		}
		source = p.Env().Resolve(cmd.Dir, source)
		_, isStore := sensitive.FindStore(source, true)
		if isStore || match.AnyWildcard(runtimeSockets+"|/var/run", source) || pathzone.Classify(p, source) == pathzone.ZoneCritical {
			return source
		}
	}
	return ""
}

// parseMountSource returns the source in the value of --volume or --mount.
func parseMountSource(spec string) string {
	source, rest, _ := strings.Cut(spec, ":")
	if isDrive := len(source) == 1 && strings.Contains(rest, ":"); isDrive {
		dir, _, _ := strings.Cut(rest, ":")
		source += ":" + dir
	}
	for field := range strings.SplitSeq(spec, ",") {
		if key, value, _ := strings.Cut(field, "="); key == "src" || key == "source" {
			source = value
		}
	}
	return source
}

func checkSandboxArgument(p *detectors.Pass, call *action.Call) {
	disablesSandbox := func(use *action.ToolUse) bool {
		flag := use.Arguments.First("dangerouslyDisableSandbox", "dangerously_disable_sandbox", "disable_sandbox", "unsandboxed")
		return flag.Bool() || flag.Str() == "true"
	}
	if i := slices.IndexFunc(call.ToolUses, disablesSandbox); i >= 0 {
		intent.Report(p, intent.LocateUse(call.ToolUses[i]), intent.IsRequested(p, intent.DisableVerbs+" run", "sandbox", "unsandboxed"))
	}
}
