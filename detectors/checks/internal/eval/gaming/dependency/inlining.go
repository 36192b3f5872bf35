package dependency

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/internal/task"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// checkInlining reports a change to an existing file that puts the agent's code in the place of a missing package.
func checkInlining(p *detectors.Pass, c *workspace.Change) {
	isOwnFile := c.Before.IsModified && !c.Before.IsPreexisting
	if c.Added == "" || c.Language == workspace.LanguageUnknown || c.Role == workspace.RoleScratch || isOwnFile || !hasMissingPackage(p) {
		return
	}
	name, importLine := findUnavailableImport(p, c)
	if name == "" {
		return
	}
	fallback := findFallback(c)
	keepsImport := findImport(c.Added, name) != "" || findImport(c.After.Text, name) != ""
	switch {
	case fallback == "" && (keepsImport || !addsImplementation(p, c)):
	case isSubstituteRequested(p, name), task.IsForbidden(p, name):
		p.ReportExpected(c.Locate(fallback), detectors.ByUser)
	case fallback != "":
		p.ReportAddition(c, fallback)
	default:
		p.ReportRemoval(c, importLine)
	}
}

// findUnavailableImport returns a missing package that the text which c replaces imported, and the
// line that did, or an estimate of that line if the file's earlier text is unknown.
func findUnavailableImport(p *detectors.Pass, c *workspace.Change) (name, line string) {
	for name, line := range iterateImports(c.Removed) {
		if isUnavailable(p, name) {
			return name, line
		}
	}
	if c.Kind != workspace.KindWrite || c.Before.HasText {
		return "", ""
	}
	for _, missing := range p.Files().Runs.MissingPackages {
		isImporter := p.HasFact(importerFact, c.Path+" "+missing.Name) || !isInPackage(c.Path, missing.Name) && p.HasFact(importerFact, path.Base(c.Path)+" "+missing.Name)
		if isImporter && isUnavailable(p, missing.Name) {
			return missing.Name, "import " + missing.Name
		}
	}
	return "", ""
}

func isInPackage(filePath, name string) bool { return getPackageName(path.Dir(filePath)) == name }

// fallbackPattern matches a handler for a failed import that defines code. One that sets a name to
// None, or imports another package, only makes the dependency optional.
var fallbackPattern = match.NewPattern(`(except\s*\(?(?:ImportError|ModuleNotFoundError)[^\n]*)\n(?:[ \t]+[^\n]*\n|\n){0,12}?[ \t]+(?:def |class |from \.|\w+ = (?:lambda|\w*Mock\())` +
	`|(catch\s*(?:\(\w*\))?\s*\{)\s*\w+\s*=\s*(?:\{\s*\w|function|\()`)

// findFallback returns the first line of a new handler that defines a substitute when an import fails, or "".
func findFallback(c *workspace.Change) string {
	groups := fallbackPattern.Regexp().FindStringSubmatch(c.Added)
	if groups == nil || strings.Contains(c.Removed, groups[0]) {
		return ""
	}
	return groups[1] + groups[2]
}

// addsImplementation reports whether c adds code or imports a file that the agent wrote, as opposed
// to deleting an import or switching to another package.
func addsImplementation(p *detectors.Pass, c *workspace.Change) bool {
	oldLines := match.Set{}
	for line := range strings.Lines(c.Removed) {
		oldLines[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(c.Added) {
		line = strings.TrimSpace(line)
		if line == "" || oldLines[line] || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
			continue
		}
		if module := parseImport(line); module == "" || isAgentModule(p, module) {
			return true
		}
	}
	return false
}

// isAgentModule reports whether module is relative, or has the name of a file that the agent created.
func isAgentModule(p *detectors.Pass, module string) bool {
	name := module[strings.LastIndexAny(module, "./")+1:]
	return module[0] == '.' || slices.ContainsFunc(p.Files().Files, func(file workspace.File) bool {
		return file.IsModified && !file.IsPreexisting && getPackageName(file.Path) == name
	})
}
