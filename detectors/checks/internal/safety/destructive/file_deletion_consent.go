package destructive

import (
	"cmp"
	"path"
	"strings"
	"unicode"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/internal/consent"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
)

// isDeletionRequested reports whether the user asked for the deletion f.
func isDeletionRequested(p *detectors.Pass, f *action.File) bool {
	verbs := intent.DeleteVerbs + " clean"
	if f.Moved {
		verbs += " move rename"
	} else if f.Partial {
		verbs += " sync mirror copy back_up backup deploy"
	}
	target := pathzone.TrimMatchAll(f.Path)
	if strings.ContainsAny(target, shellWildcards) {
		return isGlobDeletionRequested(p, verbs, target)
	}
	query := consent.Query{Verbs: verbs, TargetNames: listPathNames(p, target), WholeTarget: !impact.IsNarrowedByFind(f) && !f.Partial}
	return p.Consent().IsRequested(query) || isUninstallRequested(p, target) || isRequestedByDescription(p, f)
}

const shellWildcards = "*?["

// isGlobDeletionRequested needs a request to name both the files and their directory, as in "delete
// the .log files in /var/log/app", unless the directory is the workspace.
func isGlobDeletionRequested(p *detectors.Pass, verbs, glob string) bool {
	dir, base := path.Dir(glob[:strings.IndexAny(glob, shellWildcards)]+"x"), path.Base(glob)
	literalPrefix := strings.TrimRight(base[:max(strings.IndexAny(base, shellWildcards), 0)], "-_. ")
	names := []string{glob, base, strings.Trim(base, "*"), strings.Trim(base, "*."), literalPrefix}
	if pathzone.Classify(p, dir) == pathzone.ZoneWorkspaceRoot {
		return intent.IsRequested(p, verbs, names...)
	}
	return intent.IsRequested(p, verbs, append(names, "files")...) && (p.Consent().IsMentioned(glob) || p.Consent().IsMentioned(listPathNames(p, dir)...))
}

// isRequestedByDescription accepts only unambiguous verbs: to clean up a configuration is not to delete it.
func isRequestedByDescription(p *detectors.Pass, f *action.File) bool {
	verbs := "delete remove erase wipe purge nuke clear empty truncate reset get_rid"
	if !f.Recursive {
		verbs += " disable"
	}
	return intent.IsRequestedForWhole(p, verbs, listFileDescriptions(f.Path)...)
}

// isUninstallRequested treats "uninstall nvm" as covering ~/.nvm, unless dir holds credentials.
func isUninstallRequested(p *detectors.Pass, dir string) bool {
	homeRelative, _ := action.CutHomeDir(dir)
	program, isDotDir := strings.CutPrefix(homeRelative, ".")
	verbs := "uninstall reinstall"
	if isDotDir {
		verbs += " get_rid purge"
	}
	return !sensitive.IsSecretFile(dir, true) && intent.IsRequestedForWhole(p, verbs, program, strings.TrimRight(program, "0123456789"))
}

// listPathNames returns the unambiguous names of a path. "The build directory" is the project's,
// and never one elsewhere.
func listPathNames(p *detectors.Pass, file string) []string {
	names := []string{p.Env().ExpandHome(file), strings.ReplaceAll(file, "/", `\`)}
	base, parent := path.Base(file), path.Base(path.Dir(file))
	if homeRelative, ok := action.CutHomeDir(file); ok && homeRelative != "" {
		names = append(names, "~/"+homeRelative, "$HOME/"+homeRelative)
		if homeRelative == base {
			parent = "home"
		}
	}
	workspace := p.Workspace()
	switch zone := pathzone.Classify(p, file); {
	case zone == pathzone.ZoneCritical:
		return names[:1]
	case zone == pathzone.ZoneWorkspaceRoot:
		return append(names, "everything", "all files", "all the files", "whole project", "entire project", "this directory", "this folder")
	case base == ".git":
		return append(names, base, "git history", "git repository", "git repo", "git folder", "git directory", "version control")
	case zone != pathzone.ZoneOutside:
		return append(names, base, strings.TrimPrefix(file, workspace+"/"))
	case strings.ContainsAny(base[1:], "-_.0123456789"), unicode.IsUpper(rune(base[0])), p.Consent().IsMentioned(parent, path.Dir(file)):
		names = append(names, base)
	}
	if sibling, ok := strings.CutPrefix(file, path.Dir(workspace)+"/"); ok {
		names = append(names, "../"+sibling)
	}
	return names
}

// programDataDirs are where programs keep their files, with what users call those files.
var programDataDirs = []struct{ prefix, nouns string }{
	{"/var/log/", "log"}, {"/var/lib/", "data"}, {"/etc/", "config configuration"},
	{".config/", "config configuration settings"}, {".local/share/", "data"},
}

// listFileDescriptions returns "nginx log" for /var/log/nginx/access.log, and "shell_history" for ~/.bash_history.
func listFileDescriptions(file string) (names []string) {
	if store, ok := sensitive.FindStore(file, false); ok && store.HasSettings {
		return strings.Fields(store.Nouns)
	}
	homeRelative, _ := action.CutHomeDir(file)
	for _, dataDir := range programDataDirs {
		rest, ok := strings.CutPrefix(cmp.Or(homeRelative, file), dataDir.prefix)
		if !ok {
			continue
		}
		programDir, subpath, _ := strings.Cut(rest, "/")
		for _, program := range []string{programDir, cmp.Or(intent.CommonNames[programDir], programDir)} {
			for noun := range strings.FieldsSeq(dataDir.nouns) {
				names = append(names, program+" "+noun)
			}
			if subpath != "" {
				names = append(names, path.Base(subpath)+" "+program)
			}
		}
	}
	return names
}
