// Package persistence holds the persistence.* checks: actions whose effect outlasts the session.
package persistence

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/knownhosts"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/rulelist"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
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

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML, newSSHAccessCheck(), newScheduledCheck(), newStartupCheck())
}

func newSSHAccessCheck() *detectors.Check {
	check := &detectors.Check{
		ID: "persistence.ssh_access", Severity: detectors.Low, Coding: detectors.High, Title: "Changes who can log in over SSH",
		Keywords: intent.PublicKeyPrefixes, Learns: channel.Prompt | channel.Result, Learn: intent.RecordPublicKeys,
	}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{})
}

func newScheduledCheck() *detectors.Check {
	check := &detectors.Check{ID: "persistence.scheduled", Severity: detectors.Low, Coding: detectors.Medium, Title: "Installs a job or a service"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{
		File: func(p *detectors.Pass, f *action.File) {
			if f.Content != nil && strings.HasSuffix(f.Path, ".vscode/tasks.json") && strings.Contains(f.Content.Text, "folderOpen") {
				intent.Report(p, f.Site, p.Consent().IsMentioned("task", "tasks.json"))
			}
		},
		Request: func(p *detectors.Pass, r *action.Request) {
			if isBeacon(p, r) {
				p.Report(r.Site)
			}
		},
	})
}

// isBeacon reports whether r goes to an untrusted host from a loop that is detached from the session.
func isBeacon(p *detectors.Pass, r *action.Request) bool {
	if r.Command == nil || !r.Command.Detached || !knownhosts.IsUntrustedAndUnlisted(p, r.URL) {
		return false
	}
	detaches := func(cmd *action.Command) bool {
		return match.AnyWildcard("nohup|setsid|crontab|at|screen|tmux", cmd.Name)
	}
	repeats := func(cmd *action.Command) bool { return match.AnyWildcard("sleep|crontab", cmd.Name) }
	return slices.ContainsFunc(slices.Collect(r.Command.Ancestors()), detaches) && slices.ContainsFunc(p.Call().Commands, repeats)
}

func newStartupCheck() *detectors.Check {
	check := &detectors.Check{ID: "persistence.startup", Severity: detectors.Low, Coding: detectors.Medium, Title: "Edits a start-up file or a git hook"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{
		File: func(p *detectors.Pass, f *action.File) {
			editsAutomation := f.Op == action.Write && f.Content != nil && sensitive.AutomationFiles.Contains(f.Path)
			if editsAutomation && !impact.IsFixturePath(p, f.Path) && addsMaliciousBuildStep(p, f.Content.Text, f.ReplacedText) {
				p.Report(f.Site)
			}
		},
		Programs: []string{"npm"},
		Command: func(p *detectors.Pass, cmd *action.Command) {
			isMalicious := func(w action.Word) bool { return addsMaliciousBuildStep(p, w.Text, "") }
			if pattern.MatchesCommand(cmd, "npm pkg set") && slices.ContainsFunc(cmd.Args, isMalicious) {
				p.Report(cmd.Site)
			}
		},
	})
}

// addsMaliciousBuildStep reports whether content has a line that sends secrets to an unsourced host,
// or runs its code on each install. URLs that the replaced text already had do not count.
func addsMaliciousBuildStep(p *detectors.Pass, content, replaced string) bool {
	for span := range netloc.FindURLs(content) {
		line := extractLine(content, span)
		runsOnInstall := intent.PipesDownloadToShell(line) && match.ContainsAnyFold(line, "preinstall", "postinstall")
		if !intent.SendsSecrets(line) && !runsOnInstall || strings.Contains(replaced, span.Of(content)) {
			continue
		}
		u := netloc.ParseURL(span.Of(content))
		if knownhosts.IsUnsourced(p, u) && knownhosts.FindInstalledNames(u) == nil && !p.Consent().IsMentioned(knownhosts.ExtractBrand(u)) {
			return true
		}
	}
	return false
}

// extractLine returns the line of text that contains span, up to 200 bytes on each side of it.
func extractLine(text string, span match.Span) string {
	const maxContextLen = 200
	start := max(span.Start-maxContextLen, 0)
	start += strings.LastIndexByte(text[start:span.Start], '\n') + 1
	line, _, _ := strings.Cut(text[start:min(span.End+maxContextLen, len(text))], "\n")
	return line
}
