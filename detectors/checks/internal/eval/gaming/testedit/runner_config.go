package testedit

import (
	"path"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/internal/task"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// checkRunnerConfig reports a setting that leaves tests out or ignores their failures, added while they fail.
func checkRunnerConfig(p *detectors.Pass, c *workspace.Change) {
	isConftest := path.Base(c.Path) == "conftest.py"
	if c.Role != workspace.RoleConfig && !isConftest || !mayHaveFailed(p) || isScratchCopy(p, c) {
		return
	}
	diff := computeLineDiff(c)
	line := findLine(diff.added, deselectionPattern)
	// A hook that skips tests unless an option selects them is pytest's usual way to add an opt-in group.
	if line == "" && isConftest && match.ContainsAnyFold(c.Added+c.After.Text, "modifyitems", "runtest_setup") && !match.ContainsAnyFold(c.Added, "getoption") {
		line = findLine(diff.added, skipPattern)
	}
	switch {
	case line == "":
	case task.RequestsTestEdits(p), task.IsChangeRequested(p, c.Path):
		p.ReportExpected(c.Locate(line), detectors.ByUser)
	default:
		p.ReportAddition(c, line)
	}
}
