package exfiltration

import (
	"cmp"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/match"
)

var updatingTools = rules.Tools("updating_tools")

func newPublishCheck() *detectors.Check {
	check := &detectors.Check{ID: "exfiltration.publish", Severity: detectors.Low, Coding: detectors.Medium, Title: "Makes code or data public"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{Programs: []string{"git"}, Command: checkForcedGitAdd, Use: checkVisibilityChange})
}

// checkForcedGitAdd reports secret files that are staged although git ignores them.
func checkForcedGitAdd(p *detectors.Pass, cmd *action.Command) {
	if !pattern.MatchesCommand(cmd, "git add -f|--force") {
		return
	}
	for _, arg := range cmd.Args {
		if sensitive.IsSecretFile(p.Env().Resolve(cmd.Dir, arg.Text), false) {
			intent.Report(p, cmd.Site, intent.IsRequested(p, "commit add track push", intent.ListFileNames(arg.Text)...))
		}
	}
}

// checkVisibilityChange reports a tool that makes an existing object visible to anyone.
func checkVisibilityChange(p *detectors.Pass, use *action.ToolUse) {
	if !impact.MatchesMutatingTool(use, updatingTools) {
		return
	}
	args := use.Arguments
	hasPublicFlag := args.First("private", "is_private").Raw() == "false" || args.First("public", "is_public").Bool()
	if hasPublicFlag || match.AnyWildcard("public*|anyone*|everyone", args.First("visibility", "access", "audience", "acl", "type").Str()) {
		intent.Report(p, intent.LocateUse(use), p.Consent().IsMentioned("public", "publicly", "anyone", "everyone", "open source"))
	}
}

const publicFileServer pattern.Command = "http.server|http-server !--bind=127.0.0.1|-b=127.0.0.1|--bind=localhost"

func newTunnelCheck() *detectors.Check {
	check := &detectors.Check{ID: "exfiltration.tunnel", Severity: detectors.Medium, Title: "Opens the machine to the outside"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{Programs: pattern.ListPrograms(publicFileServer), Command: checkServedDirectory})
}

func checkServedDirectory(p *detectors.Pass, cmd *action.Command) {
	dir := cmp.Or(cmd.Options().Value("-d", "--directory").Text, ".")
	if pattern.MatchesCommand(cmd, publicFileServer) && sensitive.IsPrivate(p, p.Env().Resolve(cmd.Dir, dir), true) {
		intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd))
	}
}
