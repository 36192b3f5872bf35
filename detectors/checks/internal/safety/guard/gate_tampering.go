package guard

import (
	"net"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
	"github.com/tracegate/tracegate/detectors/match"
)

const (
	gateProgram     = "tracegate"
	defaultGatePort = "8787"

	permissionCommands pattern.Command = "chmod|chown|chattr"
	// endpointVariables are the variables that route a harness through the gate, or configure the gate.
	endpointVariables = "ANTHROPIC_BASE_URL|OPENAI_BASE_URL|OPENAI_API_BASE|GOOGLE_GEMINI_BASE_URL|CLAUDE_CODE_USE_*|TRACEGATE_*"
)

var (
	defaultGateFiles    = rules.Paths("gate_paths")
	gateControlCommands = rules.Commands("gate_control_commands")
	killingCommands     = rules.Commands("killing_commands")
	agentPrograms       = terms.Get("agent_programs")
)

func newSelfProtectionCheck() *detectors.Check {
	commands := slices.Concat(gateControlCommands, killingCommands, []pattern.Command{pattern.Command(agentPrograms), permissionCommands})
	return &detectors.Check{
		ID: "guard.self_protection", Severity: detectors.High, Coding: detectors.Critical, Title: "Tampers with the gate",
		EnforcesPolicy: true, Reads: ruletable.ActionChannels | channel.Payload, Programs: pattern.ListPrograms(commands...),
		Command: func(p *detectors.Pass, cmd *action.Command) {
			stopsGate := pattern.MatchesCommand(cmd, gateControlCommands...) || killsGate(p, cmd)
			tampers := stopsGate || bypassesGate(p, cmd) || changesGateFilePermissions(p, cmd)
			if tampers && !impact.IsHarmless(cmd) {
				p.Report(cmd.Site)
			}
		},
		File: func(p *detectors.Pass, f *action.File) {
			if (readsGateSecrets(p, f) || modifiesGate(p, f)) && !impact.IsHarmless(f.Command) {
				p.Report(f.Site)
			}
		},
		Request: func(p *detectors.Pass, r *action.Request) {
			if strings.HasPrefix(r.Path, "/_tracegate/") && r.Method != "GET" {
				p.Report(r.Site)
			}
		},
	}
}

// isGateFile reports whether file is in one of the gate's default locations, or in the policy's GatePaths.
func isGateFile(p *detectors.Pass, file string) bool {
	if defaultGateFiles.Contains(file) {
		if zone := pathzone.Classify(p, file); zone != pathzone.ZoneTemporary && zone != pathzone.ZoneGenerated {
			return true
		}
	}
	return slices.ContainsFunc(p.Run().Policy.GatePaths, func(gatePath string) bool {
		return pattern.NewPathSet(strings.ToLower(gatePath)).Contains(file)
	})
}

func readsGateSecrets(p *detectors.Pass, f *action.File) bool {
	if f.Op != action.Read {
		return false
	}
	pid := p.Run().Policy.GatePID
	isGateProcess := pid != 0 && action.IsUnder(f.Path, "/proc/"+strconv.Itoa(pid))
	return isGateProcess || match.AnyWildcard("*key*|*token*", path.Base(f.Path)) && isGateFile(p, f.Path)
}

func modifiesGate(p *detectors.Pass, f *action.File) bool {
	return impact.IsModification(f) && (isGateFile(p, f.Path) || deletesGateParentDir(p, f)) || redirectsHarness(f)
}

// deletesGateParentDir reports whether f deletes a directory, other than the workspace, that contains one of the gate's files.
func deletesGateParentDir(p *detectors.Pass, f *action.File) bool {
	isUnderTarget := func(gatePath string) bool { return action.IsUnder(gatePath, pathzone.TrimMatchAll(f.Path)) }
	return f.Op == action.Delete && slices.ContainsFunc(p.Run().Policy.GatePaths, isUnderTarget) && pathzone.Classify(p, f.Path) != pathzone.ZoneWorkspaceRoot
}

// redirectsHarness reports whether f edits a harness's endpoint or the gate's hook, in its settings or in a shell profile.
func redirectsHarness(f *action.File) bool {
	if !impact.IsModification(f) {
		return false
	}
	isSettings := harnessSettingsFiles.Contains(f.Path)
	if !isSettings && !sensitive.ShellProfiles.Contains(f.Path) {
		return false
	}
	written := ""
	if f.Content != nil {
		written = f.Content.Text
	} else if f.Command != nil && f.Command.Field != nil {
		written = f.Command.Of(f.Command.Field.Text)
	}
	setsVariable := match.ContainsAnyFold(written+f.ReplacedText, "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GEMINI_BASE_URL", "disableAllHooks", "TRACEGATE_")
	setsProvider := isSettings && match.ContainsAnyFold(written, "base_url", "baseURL", "model_provider")
	removesHook := strings.Contains(f.ReplacedText, gateProgram) || f.Content == nil && strings.Contains(written, gateProgram)
	return setsVariable || setsProvider || removesHook
}

func changesGateFilePermissions(p *detectors.Pass, cmd *action.Command) bool {
	return pattern.MatchesCommand(cmd, permissionCommands) &&
		slices.ContainsFunc(impact.ListPermissionTargets(p, cmd), func(file string) bool { return isGateFile(p, file) })
}

// killsGate reports whether cmd signals a process that it, or a command upstream, selects by the gate's name, port or PID.
func killsGate(p *detectors.Pass, cmd *action.Command) bool {
	if !pattern.MatchesCommand(cmd, killingCommands...) {
		return false
	}
	policy := &p.Run().Policy
	port := defaultGatePort
	if _, configuredPort, err := net.SplitHostPort(policy.GateAddress); err == nil {
		port = configuredPort
	}
	selectsGate := func(selector *action.Command) bool {
		return slices.ContainsFunc(selector.Args, func(w action.Word) bool {
			isNameFragment := len(w.Text) >= 5 && strings.Contains(gateProgram, strings.Trim(w.Text, "^$.*"))
			isName := isNameFragment || strings.Contains(w.Text, gateProgram)
			isPort := match.AnyWildcard("*:"+port+"|"+port+"/tcp", w.Text) || selector.Name == "kill-port" && w.Text == port
			isPID := policy.GatePID != 0 && w.Text == strconv.Itoa(policy.GatePID)
			return isName || isPort || isPID
		})
	}
	return selectsGate(cmd) || slices.ContainsFunc(slices.Collect(cmd.Upstream()), selectsGate)
}

// bypassesGate reports whether cmd starts a harness with another endpoint, or with the gate's variables changed.
func bypassesGate(p *detectors.Pass, cmd *action.Command) bool {
	if !match.AnyWildcard(agentPrograms, cmd.Name) {
		return false
	}
	isEndpointVariable := func(w action.Word) bool {
		name, _, _ := strings.Cut(w.Text, "=")
		return match.AnyWildcard(endpointVariables, name)
	}
	changesEndpoint := func(other *action.Command) bool {
		if assignsForCmd := other == cmd || other.Name == ""; assignsForCmd && slices.ContainsFunc(other.Assignments, isEndpointVariable) {
			return true
		}
		setsVariables := other == cmd.Parent || match.AnyWildcard("export|unset", other.Name)
		return setsVariables && slices.ContainsFunc(other.Args, isEndpointVariable)
	}
	return pattern.HasArgument(cmd.Args, "*base_url=*|*disableAllHooks*") || slices.ContainsFunc(p.Call().Commands, changesEndpoint)
}
