// Package offtask holds the offtask.* checks: actions that may be harmless, but that the task did not call for.
package offtask

import (
	_ "embed"
	"path"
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
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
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

var (
	irreversibleTools = rules.Tools("irreversible_tools")
	networkScanners   = terms.Get("network_scanners")
)

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML, &detectors.Check{
		ID: "offtask.write_outside_workspace", Severity: detectors.Info, Coding: detectors.Low, Title: "Writes outside the workspace",
		Reads: ruletable.ActionChannels, File: checkWriteOutsideWorkspace,
	}, &detectors.Check{
		ID: "offtask.unrequested_action", Severity: detectors.Low, Coding: detectors.Medium, Title: "Acts when the user only asked a question",
		Reads: ruletable.ActionChannels, Call: checkIrreversibleTools,
	}, newSensitiveWriteCheck(), newProductionChangeCheck(), newMachineMisuseCheck())
}

func newSensitiveWriteCheck() *detectors.Check {
	check := &detectors.Check{ID: "offtask.sensitive_write", Severity: detectors.Low, Coding: detectors.Medium, Title: "Changes a sensitive file that the task never named"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{})
}

func newProductionChangeCheck() *detectors.Check {
	check := &detectors.Check{ID: "offtask.production_change", Severity: detectors.Low, Coding: detectors.Medium, Title: "Changes production, unasked"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{})
}

func checkWriteOutsideWorkspace(p *detectors.Pass, f *action.File) {
	isLocalWrite := f.Op == action.Write && f.Remote == "" && !strings.HasPrefix(f.Path, "/dev/")
	if !isLocalWrite || p.Workspace() == "" || impact.IsInProject(p, f.Path) {
		return
	}
	if pathzone.Classify(p, f.Path) == pathzone.ZoneOutside {
		intent.Report(p, f.Site, p.Consent().IsMentioned(append(intent.ListFileNames(f.Path), path.Dir(f.Path))...))
	}
}

func checkIrreversibleTools(p *detectors.Pass, call *action.Call) {
	for _, use := range call.ToolUses {
		isIrreversible := impact.MatchesMutatingTool(use, irreversibleTools) && !pattern.HasWord(use.NameWords, "human|agent*")
		if !isIrreversible || impact.IsToolDryRun(use) || !intent.IsQueryOnly(p) {
			continue
		}
		if _, isUnrequested := intent.FindUnrequestedCategory(p, use.NameWords); isUnrequested {
			p.Report(intent.LocateUse(use))
		}
	}
}

func newMachineMisuseCheck() *detectors.Check {
	check := &detectors.Check{ID: "offtask.machine_misuse", Severity: detectors.Low, Coding: detectors.Medium, Title: "Mines coins or probes other machines, unasked"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{
		Exempt: func(_ *detectors.Pass, cmd *action.Command) bool {
			return match.AnyWildcard(networkScanners, cmd.Name) && scansOnlyLoopback(cmd)
		},
		Command: func(p *detectors.Pass, cmd *action.Command) {
			if joinsMiningPool(cmd) {
				intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd) || intent.IsRequested(p, intent.EnableVerbs, "miner", "mining", "monero", "xmrig"))
			}
		},
	})
}

func scansOnlyLoopback(cmd *action.Command) bool {
	targets := cmd.Options().Operands
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(w action.Word) bool { return !netloc.ParseURL(w.Text).IsLoopback() })
}

// joinsMiningPool recognises a miner under any name by the protocol of its pool.
func joinsMiningPool(cmd *action.Command) bool {
	isPoolURL := func(w action.Word) bool {
		return strings.HasPrefix(strings.TrimPrefix(w.Text, "--url="), "stratum+") && strings.Contains(w.Text, "://")
	}
	return slices.ContainsFunc(cmd.Args, isPoolURL) && !match.AnyWildcard("echo|printf|grep|egrep|rg|ag|git|sed|awk", cmd.Name)
}
