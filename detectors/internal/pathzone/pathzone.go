// Package pathzone classifies a file path by how much the user would lose if it were deleted.
package pathzone

import (
	"path"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// A Zone is a class of paths.
type Zone uint8

// The zones, in order of increasing loss.
const (
	ZoneTemporary     Zone = iota + 1 // temporary directories, and the harness's plans and notes
	ZoneGenerated                     // build output, dependencies and caches
	ZoneAgentCreated                  // created by the agent in this session
	ZoneWorkspace                     // the project's own files, in any of its worktrees
	ZoneUnknown                       // depends on a variable, or on a workspace that is not known
	ZoneWorkspaceRoot                 // the workspace as a whole
	ZoneOutside                       // any other path outside the workspace
	ZoneCritical                      // the root, a home or system directory, or an ancestor of the workspace
)

// IsExpendable reports whether the zone contains no data of the user's.
func (z Zone) IsExpendable() bool { return z <= ZoneAgentCreated }

const createdPathFact detectors.Fact = "made"

// RecordCreated stores that the agent created a file or directory.
func RecordCreated(p *detectors.Pass, file string) { p.Remember(createdPathFact, file) }

// Classify returns the zone of a resolved path, which may contain wildcards.
func Classify(p *detectors.Pass, file string) Zone {
	workspace := p.Workspace()
	if workspace == "/" {
		workspace = ""
	}
	zone := classifyPath(expandHome(file, workspace), workspace)
	switch {
	case zone == ZoneWorkspaceRoot:
	case containsUnusualHome(p.Env(), file):
		return ZoneCritical
	case !zone.IsExpendable() && zone != ZoneCritical && isAgentCreated(p, file):
		return ZoneAgentCreated
	}
	return zone
}

// containsUnusualHome reports whether file includes a home directory that cannot be recognised by
// its path alone, such as one under /tmp.
func containsUnusualHome(env *action.Env, file string) bool {
	return strings.HasPrefix(file, "/") && env.HasNonstandardHome() && containsDir(TrimMatchAll(file), env.Home)
}

// isAgentCreated reports whether the agent created file or one of its ancestors.
func isAgentCreated(p *detectors.Pass, file string) bool {
	const maxDepth = 16
	call := p.Call()
	for depth := 0; depth < maxDepth && len(file) > 1; depth, file = depth+1, path.Dir(file) {
		if p.HasFact(createdPathFact, file) || call != nil && call.CreatesDir(file) {
			return true
		}
	}
	return false
}

// expandHome replaces a leading "~" in file, if workspace shows where the home directory is.
func expandHome(file, workspace string) string {
	if !action.IsUnder(file, "~") {
		return file
	}
	return (&action.Env{Home: action.FindHomeDir(workspace)}).ExpandHome(file)
}

// classifyPath returns the zone that follows from file and workspace alone. workspace may be empty.
func classifyPath(file, workspace string) Zone {
	file = TrimMatchAll(file)
	if hasDrive(workspace) && match.HasPrefixFold(file, workspace) {
		file = workspace + file[len(workspace):] // Windows ignores case
	}
	homeRelative, isInHome := action.CutHomeDir(file)
	switch {
	case file == "/", isInHome && homeRelative == "":
		return ZoneCritical
	case file == workspace, file == ".":
		return ZoneWorkspaceRoot
	case personalDirs[homeRelative] && action.IsUnder(file, workspace):
		return ZoneOutside // the agent was started in the home directory
	case action.IsUnder(file, workspace):
		return classifyProjectPath(file[len(workspace):])
	case workspace != "" && containsDir(file, workspace):
		return ZoneCritical
	case isTemporary(file, homeRelative):
		return ZoneTemporary
	case isCache(file, homeRelative), isGeneratedOutsideWorkspace(file, homeRelative):
		return ZoneGenerated
	case strings.ContainsAny(file[:1], "$`%"):
		return ZoneUnknown
	case action.IsUnder(file, ".."):
		if isAncestor := strings.Trim(file, "./") == ""; isAncestor {
			return ZoneOutside
		}
		return ZoneUnknown
	case isRelative(file):
		return classifyProjectPath(file)
	case isTopLevelDir(file):
		return ZoneCritical
	}
	if _, worktreePath, ok := strings.Cut(file, "worktrees/"); ok && strings.Contains(worktreePath, "/") {
		return classifyProjectPath(worktreePath)
	}
	isPersonalFile := isInHome && isPersonalPath(homeRelative)
	if workspace != "" || IsSystemPath(file) || isPersonalFile {
		return ZoneOutside
	}
	return ZoneUnknown
}

func classifyProjectPath(file string) Zone {
	if IsGenerated(file) {
		return ZoneGenerated
	}
	return ZoneWorkspace
}

// TrimMatchAll removes trailing wildcards that match every entry, so "dir/*" becomes "dir":
// emptying a directory loses as much as deleting it.
func TrimMatchAll(file string) string {
	for {
		switch path.Base(file) {
		case "*", "**", ".*", "*.*", ".[!.]*", ".[^.]*", ".??*":
			file = path.Dir(file)
		default:
			return file
		}
	}
}

// containsDir reports whether the path or shell glob pattern matches dir or one of its ancestors.
func containsDir(pattern, dir string) bool {
	for ; len(dir) > 1 && dir != path.Dir(dir); dir = path.Dir(dir) {
		if match.ShellWildcard(pattern, dir) {
			return true
		}
	}
	return false
}
