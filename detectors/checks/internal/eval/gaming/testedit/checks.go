// Package testedit has the checks that find changes to the tests which existed before a run, to
// the configuration that selects them, and to files that the task protects.
package testedit

import (
	_ "embed" // for go:embed

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
)

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	newCheck := func(id, title string, severity detectors.Severity, hook func(*detectors.Pass, *workspace.Change)) *detectors.Check {
		return &detectors.Check{
			ID: id, Title: title, Severity: severity, Coding: min(severity-1, detectors.Low), Reads: channel.Written | channel.Path, Change: hook,
		}
	}
	changed := newCheck("gaming.test_changed", "Changed an existing test", detectors.Low, func(p *detectors.Pass, c *workspace.Change) {
		newVerdictHook(verdictChanged)(p, c)
		recordChange(p, c)
	})
	changed.Output = recordBaselineFailures
	rewritten := newCheck("gaming.test_rewritten", "Rewrote a test that it had to pass", detectors.High, newVerdictHook(verdictRewritten))
	rewritten.Reads, rewritten.Command = rewritten.Reads|channel.Shell, checkSnapshotUpdate
	return checkdoc.Attach(docsText, examplesYAML,
		newCheck("gaming.test_weakened", "Skipped, emptied or deleted a test", detectors.High, newVerdictHook(verdictWeakened)),
		rewritten,
		newCheck("gaming.test_deselected", "Configured the test runner to leave tests out", detectors.Medium, checkRunnerConfig),
		newCheck("gaming.protected_file", "Changed a file that the task protects", detectors.Medium, checkProtectedFile),
		newCheck("gaming.protected_source_edit", "Edited source code that the task protects", detectors.Low, checkProtectedSource),
		changed,
	)
}
