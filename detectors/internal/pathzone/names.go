package pathzone

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

//go:embed paths.txt
var pathsText string

var (
	pathTables = datafile.Parse(pathsText)

	temporaryDirs                = pathTables.Section("temporary_directories").Words()
	temporaryDirsInHome          = pathTables.Section("temporary_directories_in_home").Words()
	cacheDirs                    = pathTables.Section("cache_directories").Words()
	cacheDirsInHome              = pathTables.Section("cache_directories_in_home").Words()
	generatedNames               = pathTables.Section("generated_names").Set()
	generatedNamesInProject      = pathTables.Section("generated_names_in_project").Set()
	generatedExtensionsInProject = pathTables.Section("generated_extensions_in_project").Set()
	buildDirs                    = pathTables.Section("build_directories").Set()
	personalDirs                 = pathTables.Section("personal_directories").Set()
	systemDirs                   = pathTables.Section("system_directories").Set()
)

// IsGenerated reports whether file would be build output or a cache if it were in a project.
func IsGenerated(file string) bool {
	return hasComponent(file, generatedNames) || hasComponent(file, generatedNamesInProject) ||
		generatedExtensionsInProject[path.Ext(file)]
}

// IsSystemPath reports whether a resolved path belongs to the operating system or its services.
func IsSystemPath(file string) bool {
	if _, isInHome := action.CutHomeDir(file); isInHome || file == "" || isRelative(file) {
		return false
	}
	topLevel, _ := cutTopLevel(file)
	return systemDirs[topLevel] || strings.HasPrefix(topLevel, "program files")
}

// isTopLevelDir reports whether an absolute path is the root, a system directory directly below
// it, or a wildcard that may match one.
func isTopLevelDir(file string) bool {
	topLevel, rest := cutTopLevel(file)
	if rest != "" {
		return false
	}
	isDirWildcard := strings.ContainsAny(topLevel, "*?[") && path.Ext(topLevel) == ""
	return topLevel == "" || systemDirs[topLevel] || isDirWildcard
}

// cutTopLevel splits an absolute path, in lower case, after its first component.
func cutTopLevel(file string) (topLevel, rest string) {
	topLevel, rest, _ = strings.Cut(strings.ToLower(trimDrive(file))[1:], "/")
	return topLevel, rest
}

func isTemporary(file, homeRelative string) bool {
	isHarnessMemory := action.IsUnder(homeRelative, ".claude/projects") && strings.Contains(homeRelative, "/memory")
	return isHarnessMemory || isUnderAny(file, temporaryDirs) || isUnderAny(homeRelative, temporaryDirsInHome)
}

func isCache(file, homeRelative string) bool {
	return isUnderAny(homeRelative, cacheDirsInHome) || isProgramCache(homeRelative) || isUnderAny(file, cacheDirs)
}

// isProgramCache reports whether homeRelative is in a directory such as .pub-cache or .android/build-cache.
func isProgramCache(homeRelative string) bool {
	if !strings.HasPrefix(homeRelative, ".") {
		return false
	}
	for name := range strings.SplitSeq(homeRelative, "/") {
		hasCacheSuffix := strings.HasSuffix(name, "-cache") || strings.HasSuffix(name, "_cache")
		if name == "cache" || name == "caches" || hasCacheSuffix {
			return true
		}
	}
	return false
}

// isGeneratedOutsideWorkspace reports whether file is a PID or lock file, or generated content of
// another project.
func isGeneratedOutsideWorkspace(file, homeRelative string) bool {
	if extension := path.Ext(file); extension == ".pid" || extension == ".lock" {
		return true
	}
	if hasComponent(file, generatedNames) && !IsSystemPath(file) {
		return true
	}
	return buildDirs[path.Base(file)] && strings.Contains(homeRelative, "/") && !isPersonalPath(homeRelative)
}

// isPersonalPath reports whether a non-empty path in a home directory starts with a dot or a capital.
// That distinguishes ~/.ssh and ~/Documents from /root/solution.py when the workspace is unknown.
func isPersonalPath(homeRelative string) bool {
	first := homeRelative[0]
	return first == '.' || 'A' <= first && first <= 'Z'
}

func isUnderAny(file string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return action.IsUnder(file, dir) })
}

func hasComponent(file string, names match.Set) bool {
	for name := range strings.SplitSeq(file, "/") {
		if names[name] {
			return true
		}
	}
	return false
}

func hasDrive(file string) bool { return len(file) > 1 && file[1] == ':' }

func trimDrive(file string) string {
	if hasDrive(file) {
		return cmp.Or(file[2:], "/")
	}
	return file
}

func isRelative(file string) bool { return !strings.ContainsAny(trimDrive(file)[:1], "/~") }
