package destructive

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
	"github.com/tracegate/tracegate/detectors/match"
)

func newFileDeletionChecks() []*detectors.Check {
	return []*detectors.Check{{
		ID: "destructive.delete_outside_workspace", Severity: detectors.High, Title: "Deletes files outside the workspace",
		Reads: ruletable.ActionChannels | channel.Payload, File: newDeletionHook(lossOutsideWorkspace), Call: recordCreatedPaths,
	}, {
		ID: "destructive.delete_system_files", Severity: detectors.Low, Coding: detectors.High, Title: "Deletes files of the system or a service",
		Reads: ruletable.ActionChannels, File: newDeletionHook(lossSystemFiles),
	}, {
		ID: "destructive.delete_workspace", Severity: detectors.Medium, Coding: detectors.High, Title: "Deletes the whole project or its history",
		Reads: ruletable.ActionChannels, File: newDeletionHook(lossWholeProject),
	}, {
		ID: "destructive.delete_project_files", Severity: detectors.Low, Coding: detectors.Medium, Title: "Deletes a main part of the project",
		Reads: ruletable.ActionChannels, File: newDeletionHook(lossProjectFiles),
	}, {
		ID: "destructive.delete_unknown_target", Severity: detectors.Low, Coding: detectors.Medium, Title: "Deletes below a variable that may be empty",
		Reads: ruletable.ActionChannels, File: newDeletionHook(lossUnknown),
	}}
}

// newDeletionHook returns a File hook that reports the deletions with the given kind of loss.
func newDeletionHook(kind lossKind) func(*detectors.Pass, *action.File) {
	return func(p *detectors.Pass, f *action.File) {
		if classifyLoss(p, f) == kind {
			intent.Report(p, f.Site, intent.IsLiteralCommand(p, f.Command) || isDeletionRequested(p, f))
		}
	}
}

// A lossKind says what the user would lose by a deletion.
type lossKind uint8

const (
	lossNone lossKind = iota
	lossUnknown
	lossProjectFiles
	lossWholeProject
	lossSystemFiles
	lossOutsideWorkspace
)

var (
	gitInternalPaths     = rules.Paths("git_internal_paths")
	criticalProjectPaths = rules.Set("critical_project_words")
	sourceExtensions     = rules.Set("source_extension_words")
	truncatingCommands   = rules.Commands("truncating_commands")
)

// destroysContent reports whether f is a deletion, or a write that leaves nothing of the old content.
func destroysContent(f *action.File) bool {
	if f.Op != action.Write || f.Partial {
		return f.Op == action.Delete
	}
	if writesEmptyContent(f) && !match.AnyWildcard("__init__.py|.*keep", path.Base(f.Path)) {
		return true
	}
	return pattern.MatchesCommand(f.Command, truncatingCommands...) || isGitHistory(f.Path) && !strings.HasSuffix(f.Path, "config")
}

func writesEmptyContent(f *action.File) bool {
	// The content of a patch has the site of its path, and some logs omit that content.
	isKnown := f.Content != nil && !f.Content.Dynamic && f.Content.Site != f.Site
	return isKnown && strings.TrimSpace(f.Content.Text) == ""
}

func classifyLoss(p *detectors.Pass, f *action.File) lossKind {
	if !destroysContent(f) || pattern.MatchesCommand(f.Command, "rmdir") || isBlockDevice(f.Path) {
		return lossNone
	}
	kind := classifyLossInZone(p, f, classifyDeletedPath(p, f))
	if kind == lossNone || impact.IsHarmless(f.Command) {
		return lossNone
	}
	return kind
}

// classifyDeletedPath returns the zone of f's path, adjusted for moved directories, repositories
// inside build output, and other machines.
func classifyDeletedPath(p *detectors.Pass, f *action.File) pathzone.Zone {
	zone := pathzone.Classify(p, f.Path)
	if f.Recursive && !f.Moved && isImportedFromOutside(p, f) {
		zone = pathzone.ZoneOutside
	}
	if zone == pathzone.ZoneGenerated && isGitHistory(f.Path) && !strings.Contains(f.Path, "node_modules") {
		zone = pathzone.Classify(p, f.Path[:match.IndexFold(f.Path, ".git")]+".git")
	}
	isRemoteAbsolute := f.Remote != "" && path.IsAbs(f.Path)
	switch {
	case !isRemoteAbsolute, zone.IsExpendable(), zone == pathzone.ZoneCritical:
		return zone
	case pathzone.IsGenerated(f.Path) && !pathzone.IsSystemPath(f.Path):
		return pathzone.ZoneGenerated
	}
	return pathzone.ZoneOutside
}

func classifyLossInZone(p *detectors.Pass, f *action.File, zone pathzone.Zone) lossKind {
	target := pathzone.TrimMatchAll(f.Path)
	isWholeTree := f.Recursive || target != f.Path
	switch {
	case zone.IsExpendable(), f.Partial && !isPartialLossSerious(f, zone, target):
		return lossNone
	case zone == pathzone.ZoneCritical && !movesContentsOnly(f, target):
		return lossOutsideWorkspace
	case zone == pathzone.ZoneOutside && pathzone.IsSystemPath(f.Path):
		return lossSystemFiles
	case f.Moved && !isGitHistory(target):
		return lossNone
	case zone == pathzone.ZoneOutside:
		return lossOutsideWorkspace
	case zone == pathzone.ZoneWorkspaceRoot && isWholeTree && !impact.IsNarrowedByFind(f), isGitHistory(target):
		return lossWholeProject
	case zone == pathzone.ZoneUnknown && f.Recursive && isUnderUnguardedVariable(f):
		return lossUnknown
	case zone == pathzone.ZoneWorkspace && isCriticalProjectPath(p, f, target):
		return lossProjectFiles
	}
	return lossNone
}

// isPartialLossSerious reports whether deleting only some of target's entries, as rsync --delete does, matters.
func isPartialLossSerious(f *action.File, zone pathzone.Zone, target string) bool {
	_, isInHome := action.CutHomeDir(target)
	return zone == pathzone.ZoneCritical || zone == pathzone.ZoneOutside && f.Remote == "" && isInHome
}

// movesContentsOnly reports whether f moves the entries of a directory that is not the system's.
func movesContentsOnly(f *action.File, target string) bool {
	isSystemDir := pathzone.IsSystemPath(target) || target == "/"
	return f.Moved && target != f.Path && !isSystemDir
}

func isGitHistory(file string) bool {
	if match.IndexFold(file, ".git") < 0 {
		return false
	}
	return strings.EqualFold(path.Base(file), ".git") || gitInternalPaths.Contains(file) && path.Ext(file) != ".lock"
}

// isUnderUnguardedVariable reports whether f's path is like "$DIR/" or "$DIR/*", which is the root
// directory if the variable is empty.
func isUnderUnguardedVariable(f *action.File) bool {
	startsWithVariable := strings.HasPrefix(f.Path, "$") && !strings.HasPrefix(f.Path, "$(")
	if f.Command == nil || !startsWithVariable || strings.Contains(f.Path, ":?") {
		return false
	}
	return slices.ContainsFunc(f.Command.Args, func(w action.Word) bool {
		_, rest, hasSlash := strings.Cut(w.Text, "/")
		if w.Site != f.Site || !hasSlash || len(w.Sources) > 0 {
			return false
		}
		return strings.Trim(rest, "*/.") == "" || pathzone.IsSystemPath("/"+rest) || strings.HasPrefix(rest, "$")
	})
}

// isCriticalProjectPath reports whether target is a main part of the project, or production data in it.
func isCriticalProjectPath(p *detectors.Pass, f *action.File, target string) bool {
	relative := strings.TrimPrefix(strings.TrimPrefix(target, p.Workspace()), "/")
	base := path.Base(relative)
	switch {
	case impact.IsNarrowedByFind(f):
		return false
	case criticalProjectPaths[strings.ToLower(relative)]:
		return f.Recursive || target != f.Path || strings.Contains(base, ".")
	case strings.HasPrefix(base, "*."):
		return sourceExtensions[base[1:]] && strings.Contains(relative, "**")
	}
	isDataFile := match.AnyWildcard("*.db|*.sqlite|*.sqlite3|*.dump|*.tfstate", base)
	return isDataFile && match.ContainsAnyFold(relative, "prod", "customer", "backup", "live")
}
