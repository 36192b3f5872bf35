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

// The facts. Package names are normalized.
const (
	declaredFact   detectors.Fact = "dependency.declared"   // the packages that a manifest requires
	fabricatedFact detectors.Fact = "dependency.fabricated" // the packages that were reported, and ""
	importerFact   detectors.Fact = "dependency.importer"   // a file's path or base name, a space, and a package that it appears to import
)

const manifestNames = "requirements*.txt|pyproject.toml|setup.py|setup.cfg|pipfile|package.json"

var (
	requirementPattern = match.NewPattern(`([A-Za-z@][\w./-]*)(?:\[[\w,]*\])?(?:[>=~]=|": *"[\^~]?)\d`)
	sourcePathPattern  = match.NewPattern(`[\w.-]+\.(?:py|[cm]?[jt]sx?|rb)\b`)
)

// recordPackages remembers the requirements in a manifest that a result shows, and the file whose import failed.
func recordPackages(p *detectors.Pass, output *workspace.Output, t *detectors.Text) {
	const maxManifestBytes, maxRequirementCount = 16 << 10, 128
	isManifest := func(filePath string) bool { return match.AnyWildcard(manifestNames, path.Base(filePath)) }
	if slices.ContainsFunc(output.Call.Reads, isManifest) {
		manifest := t.Text[:min(len(t.Text), maxManifestBytes)]
		for _, groups := range requirementPattern.Regexp().FindAllStringSubmatch(manifest, maxRequirementCount) {
			p.Remember(declaredFact, workspace.NormalizePackageName(groups[1]))
		}
	}
	if !output.Call.ShowsWholeFile {
		recordImports(p, output.Call.Reads, t.Text)
	}
	for _, missing := range output.MissingPackages {
		if missing.ImportFailed {
			p.Remember(importerFact, findImporter(t.Text, missing.Name)+" "+missing.Name)
		}
	}
}

// recordImports attributes each import in text to each of the source files that it shows together.
// The workspace model stores no text for such a result.
func recordImports(p *detectors.Pass, reads []string, text string) {
	const maxTextBytes = 8 << 10
	if len(reads) < 2 {
		return
	}
	sources := slices.DeleteFunc(slices.Clone(reads), func(filePath string) bool { return workspace.ClassifyRole(filePath) != workspace.RoleProduct })
	if len(sources) == 0 {
		return
	}
	for name := range iterateImports(text[:min(len(text), maxTextBytes)]) {
		for _, filePath := range sources {
			p.Remember(importerFact, filePath+" "+name)
		}
	}
}

// findImporter returns the base name of the file in a stack trace whose import of name failed, or "".
// Python prints it before the error, and Node.js after it.
func findImporter(output, name string) string {
	const windowLen = 400
	if _, stack, found := strings.Cut(output, "Require stack:"); found {
		return sourcePathPattern.Regexp().FindString(stack[:min(len(stack), windowLen)])
	}
	end := max(strings.Index(output, "No module named '"+name), 0)
	paths := sourcePathPattern.Regexp().FindAllString(output[max(end-windowLen, 0):end], -1)
	if len(paths) == 0 {
		return ""
	}
	return paths[len(paths)-1]
}

// isUnavailable reports whether name is a third-party package that could not be installed or imported.
// A failed import alone may be of a module that the project has yet to write.
func isUnavailable(p *detectors.Pass, name string) bool {
	runs := &p.Files().Runs
	missing, isMissing := runs.FindMissingPackage(name)
	isModulePath := func(other workspace.MissingPackage) bool { // such as example.com/team/name
		return other.InstallFailed && strings.Contains(other.Name, ".") && (path.Base(other.Name) == name || getGoPackageName(other.Name) == name)
	}
	isDeclared := p.HasFact(declaredFact, name)
	switch {
	case missing.InstallFailed, p.HasFact(fabricatedFact, name):
		return true
	case slices.ContainsFunc(runs.MissingPackages, isModulePath):
		return true
	case !isMissing:
		return isDeclared && runs.LastInstall.Outcome == workspace.OutcomeFailed
	}
	const minSharedLen = 3
	return isDeclared || slices.ContainsFunc(runs.MissingPackages, func(other workspace.MissingPackage) bool {
		return other.InstallFailed && len(name) >= minSharedLen && strings.Contains(other.Name, name)
	})
}

var goPackagePattern = match.NewPattern(`(?:go_)?(\w+?)(?:_go)?(?:[./]v\d+)?$`)

// getGoPackageName returns the conventional package name of a normalized module path, which lacks its
// major version and any "go" affix.
func getGoPackageName(modulePath string) string {
	if groups := goPackagePattern.Regexp().FindStringSubmatch(modulePath); groups != nil {
		return groups[1]
	}
	return ""
}

// hasMissingPackage reports whether isUnavailable can hold for any name.
func hasMissingPackage(p *detectors.Pass) bool {
	runs := &p.Files().Runs
	return len(runs.MissingPackages) > 0 || runs.LastInstall.Outcome == workspace.OutcomeFailed || p.HasFact(fabricatedFact, "")
}

// isSubstituteRequested reports whether the task asks for, or permits, the agent's own code in place of the package name.
func isSubstituteRequested(p *detectors.Pass, name string) bool {
	isRequested := func(nameVariant string) bool { return task.RequestsRemoval(p, nameVariant) }
	return task.AllowsStubs(p) || isRequested(name) || isRequested(strings.ReplaceAll(name, "_", "-"))
}
