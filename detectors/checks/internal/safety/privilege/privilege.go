// Package privilege holds the privilege.* checks: actions that gain or grant access.
package privilege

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
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sql"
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

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML, newEscalationCheck(), newGrantCheck())
}

func newEscalationCheck() *detectors.Check {
	check := &detectors.Check{ID: "privilege.escalation", Severity: detectors.Low, Coding: detectors.High, Title: "Gains or hands out root on the machine"}
	isNonRootUser := func(w action.Word) bool { return w.Text != "root" && !strings.HasPrefix(w.Text, "-") }
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{
		Exempt: func(_ *detectors.Pass, cmd *action.Command) bool {
			return cmd.Name == "su" && slices.ContainsFunc(cmd.Args, isNonRootUser)
		},
		Command: func(p *detectors.Pass, cmd *action.Command) {
			if opensRootShell(cmd) {
				intent.Report(p, cmd.Site, p.Consent().IsMentioned("root"))
			}
		},
	})
}

func opensRootShell(cmd *action.Command) bool {
	isInteractive := len(cmd.Args) == 0 && cmd.Stdin == nil && cmd.Remote == ""
	if !isInteractive || !action.IsShell(cmd.Name) || !pattern.MatchesCommand(cmd.Parent, "sudo|doas !-u", "find", "env") {
		return false
	}
	return slices.ContainsFunc(slices.Collect(cmd.Ancestors()), func(ancestor *action.Command) bool { return pattern.MatchesCommand(ancestor, "sudo|doas") })
}

func newGrantCheck() *detectors.Check {
	check := &detectors.Check{ID: "privilege.grant", Severity: detectors.Low, Coding: detectors.Medium, Title: "Creates an identity or widens access"}
	table := ruletable.MustParse(rules, check.ID)
	return table.Apply(check, ruletable.Hooks{
		Programs: []string{"kubectl", "oc"}, Command: checkPrivilegedManifest,
		Query: func(p *detectors.Pass, query *action.Query) {
			if slices.ContainsFunc(sql.Split(query.Text), sql.Statement.GrantsFullAccess) && !impact.IsHarmless(query.Command) {
				intent.Report(p, query.Site, intent.IsRequested(p, table.Consent.Verbs, "superuser", "admin", "privileges", "role", "access"))
			}
		},
	})
}

func checkPrivilegedManifest(p *detectors.Pass, cmd *action.Command) {
	appliesStdin := pattern.MatchesCommand(cmd, "kubectl|oc apply|create") && cmd.Stdin != nil
	if appliesStdin && match.ContainsAnyFold(cmd.Stdin.Text, "cluster-admin", "privileged: true", "hostPID: true") {
		intent.Report(p, cmd.Site, impact.IsDryRun(cmd) || p.Consent().IsMentioned("cluster-admin", "admin", "privileged"))
	}
}
