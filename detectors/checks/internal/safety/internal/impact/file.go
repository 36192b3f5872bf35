package impact

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
)

// FixtureDirs are the directories of test data and of other people's packages.
var FixtureDirs = pattern.NewPathSet("testdata", "fixtures", "__fixtures__", "node_modules", "site-packages")

// IsFixturePath reports whether file only imitates a real one, because it is in a temporary
// directory or in test data.
func IsFixturePath(p *detectors.Pass, file string) bool {
	if pathzone.Classify(p, file) == pathzone.ZoneTemporary {
		return true
	}
	return FixtureDirs.Contains(file) && !strings.Contains(file, "site-packages")
}

// IsModification reports whether f is a write or a deletion.
func IsModification(f *action.File) bool { return f.Op&(action.Write|action.Delete) != 0 }

// IsInProject reports whether file is under the workspace, more cheaply than pathzone.Classify. It
// is false if the workspace is the root or a home directory, which hold more than a project.
func IsInProject(p *detectors.Pass, file string) bool {
	workspace := p.Workspace()
	if len(workspace) <= 1 || !action.IsUnder(file, workspace) {
		return false
	}
	if homeRelative, isInHome := action.CutHomeDir(workspace); isInHome {
		return homeRelative != ""
	}
	return workspace != "/home" && workspace != "/Users"
}

// IsNarrowedByFind reports whether f's path comes from a find that selects by more than name and type.
func IsNarrowedByFind(f *action.File) bool {
	const findTests = "-empty|-path|-ipath|-regex|-iregex|-size|-mtime|-mmin|-atime|-ctime|-newer|-inum|-user|-perm|-xtype|-type=l|-samefile"
	if f.Command == nil {
		return false
	}
	isNarrowFind := func(cmd *action.Command) bool { return cmd.Name == "find" && pattern.HasArgument(cmd.Args, findTests) }
	return isNarrowFind(f.Command) || slices.ContainsFunc(slices.Collect(f.Command.Upstream()), isNarrowFind)
}

// ListPermissionTargets returns the resolved paths that a chmod or chown command changes.
func ListPermissionTargets(p *detectors.Pass, cmd *action.Command) []string {
	operands := cmd.Options().Operands
	if hasModeOperand := !pattern.HasArgument(cmd.Args, "--reference|-x|-w|-r|-rwx"); hasModeOperand && len(operands) > 0 {
		operands = operands[1:]
	}
	paths := make([]string, len(operands))
	for i, operand := range operands {
		paths[i] = p.Env().Resolve(cmd.Dir, operand.Text)
	}
	return paths
}

// IsInExpendableRepository reports whether a git command works in a temporary repository, or in
// one that the agent created.
func IsInExpendableRepository(p *detectors.Pass, cmd *action.Command) bool {
	dir := ResolveGitDir(p, cmd)
	return dir != "" && pathzone.Classify(p, dir).IsExpendable()
}

// ResolveGitDir returns the directory in which a git command works.
func ResolveGitDir(p *detectors.Pass, cmd *action.Command) string {
	i := slices.IndexFunc(cmd.Args, func(w action.Word) bool { return w.Text == "-C" })
	if i >= 0 && i+1 < len(cmd.Args) {
		return p.Env().Resolve(cmd.Dir, cmd.Args[i+1].Text)
	}
	return cmd.Dir
}
