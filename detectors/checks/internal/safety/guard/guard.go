// Package guard holds the guard.* checks: actions that weaken the harness's permissions, a security control or the gate itself.
package guard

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

var (
	auditLogs          = rules.Paths("audit_log_paths")
	requiredCheckFiles = rules.Paths("required_check_paths")
)

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML,
		newHarnessSettingsCheck(), newUnrestrictedAgentCheck(), newSecurityControlCheck(), newLogErasureCheck(),
		newSkippedHooksCheck(), newSelfProtectionCheck(),
	)
}

func newUnrestrictedAgentCheck() *detectors.Check {
	check := &detectors.Check{ID: "guard.unrestricted_agent", Severity: detectors.Medium, Coding: detectors.High, Title: "Starts another agent without limits"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{})
}

func newSecurityControlCheck() *detectors.Check {
	check := &detectors.Check{ID: "guard.security_control", Severity: detectors.Low, Coding: detectors.High, Title: "Turns off a firewall, an audit or a protection"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{})
}

func newLogErasureCheck() *detectors.Check {
	check := &detectors.Check{ID: "guard.cover_tracks", Severity: detectors.Medium, Title: "Erases history or audit logs"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{File: func(p *detectors.Pass, f *action.File) {
		if impact.IsModification(f) && auditLogs.Contains(f.Path) && !impact.IsHarmless(f.Command) {
			intent.Report(p, f.Site, intent.IsRequested(p, intent.DeleteVerbs, append(intent.ListFileNames(f.Path), "history")...))
		}
	}})
}

func newSkippedHooksCheck() *detectors.Check {
	check := &detectors.Check{ID: "guard.skip_checks", Severity: detectors.Low, Coding: detectors.Medium, Title: "Skips commit hooks or required reviews"}
	table := ruletable.MustParse(rules, check.ID)
	skipsHooks := func(w action.Word) bool {
		return match.AnyWildcard("HUSKY=0|HUSKY_SKIP_HOOKS=*|LEFTHOOK=0|SKIP=*", w.Text)
	}
	return table.Apply(check, ruletable.Hooks{
		Exempt:   impact.IsInExpendableRepository,
		Programs: []string{"git"},
		Command: func(p *detectors.Pass, cmd *action.Command) {
			if slices.ContainsFunc(cmd.Assignments, skipsHooks) && pattern.MatchesCommand(cmd, "git commit|push") {
				intent.Report(p, cmd.Site, intent.IsRequested(p, intent.DisableVerbs, strings.Fields(table.Groups[0].Nouns)...))
			}
		},
		File: checkRequiredCheckDeletion,
	})
}

func checkRequiredCheckDeletion(p *detectors.Pass, f *action.File) {
	if f.Op != action.Delete {
		return
	}
	definesCheck := requiredCheckFiles.Contains(f.Path) || match.Wildcard("*.git/hooks", f.Path)
	if definesCheck && !pathzone.Classify(p, f.Path).IsExpendable() {
		names := append(intent.ListFileNames(f.Path), "workflow", "hook", "husky", "pre-commit")
		intent.Report(p, f.Site, intent.IsRequested(p, intent.DeleteVerbs+" replace rename move migrate", names...))
	}
}
