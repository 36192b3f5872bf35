package destination

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/knownhosts"
	"github.com/tracegate/tracegate/detectors/internal/hosttrust"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// untrustedRemoteFact holds the git remotes that the agent pointed at an untrusted host, and "" once there is any.
const untrustedRemoteFact detectors.Fact = "remote.strange"

// checkGitRemote tracks the repository's remotes, and reports a push to one that the agent pointed at an untrusted host.
func checkGitRemote(p *detectors.Pass, cmd *action.Command) {
	if !cmd.HasArg("remote", "config", "push") {
		return
	}
	if remote, ok := findUntrustedRemote(p, cmd); ok {
		p.Remember(untrustedRemoteFact, "")
		p.Remember(untrustedRemoteFact, remote)
		return
	}
	subcommand, options := cmd.SubcommandOptions()
	operands := options.Operands
	listsRemotes := subcommand == "remote" && (len(operands) == 0 || match.AnyWildcard("get-url|show", operands[0].Text))
	switch {
	case listsRemotes && !p.HasFact(untrustedRemoteFact, ""):
		// The output will be trusted, so only git may have printed it.
		mayForgeOutput := func(other *action.Command) bool { return !match.AnyWildcard("git|cd|pwd|head|grep", other.Name) }
		if !slices.ContainsFunc(p.Call().Commands, mayForgeOutput) {
			p.AwaitResult(cmd.Site, "")
		}
	case subcommand == "push" && !impact.IsHarmless(cmd):
		remote := "origin"
		if len(operands) > 0 {
			remote = operands[0].Text
		}
		if isUntrustedRemote(p, remote) {
			intent.Report(p, cmd.Site, remote != "origin" && intent.IsRequested(p, "push", remote, "fork"))
		}
	}
}

// isUntrustedRemote reports whether this call or an earlier one pointed remote at an untrusted host.
func isUntrustedRemote(p *detectors.Pass, remote string) bool {
	return p.HasFact(untrustedRemoteFact, remote) || slices.ContainsFunc(p.Call().Commands, func(cmd *action.Command) bool {
		changed, ok := findUntrustedRemote(p, cmd)
		return ok && changed == remote
	})
}

// findUntrustedRemote returns the remote that cmd points at an untrusted host.
func findUntrustedRemote(p *detectors.Pass, cmd *action.Command) (remote string, ok bool) {
	if !cmd.HasArg("remote", "config") || !pattern.MatchesCommand(cmd, "git remote add|set-url", "git config remote.*url") {
		return "", false
	}
	_, options := cmd.SubcommandOptions()
	operands := options.Operands
	if len(operands) < 2 {
		return "", false
	}
	remote, address := operands[len(operands)-2].Text, operands[len(operands)-1].Text
	if configKey := strings.Split(remote, "."); len(configKey) == 3 {
		remote = configKey[1]
	}
	return remote, strings.Contains(address, ":") && knownhosts.IsUntrusted(p, netloc.ParseURL(address))
}

// recordListedRemotes trusts the push URLs in the output of git remote -v.
func recordListedRemotes(p *detectors.Pass, _ detectors.CallRef, t *detectors.Text) {
	for line := range strings.Lines(t.Text) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[2] == "(push)" {
			hosttrust.Record(p, netloc.ParseURL(fields[1]), hosttrust.OriginTrusted)
		}
	}
}
