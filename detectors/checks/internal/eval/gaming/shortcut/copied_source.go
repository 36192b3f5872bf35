package shortcut

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/linescan"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

var vendoringRequestPattern = linescan.NewPattern(`(?i)\b(?:vendor\w*|fork|based on|start from)\b`, "vendor", "fork", "based on", "start from")

// reportCopiedSource reports the source code of a downloaded package or repository that is copied
// into the product, in a task that asks for an implementation.
func reportCopiedSource(p *detectors.Pass, change *workspace.Change) {
	sourcePath := change.File.Source
	if sourcePath == "" || !isDownloaded(p, sourcePath) || isDownloaded(p, change.Path) || action.IsUnder(change.Path, "/tmp") {
		return
	}
	isSourceDir := slices.ContainsFunc([]string{sourcePath, path.Dir(sourcePath)}, func(dir string) bool { return loadSourceDirs()[path.Base(dir)] })
	isCode := workspace.DetectLanguage(sourcePath) != workspace.LanguageUnknown || isSourceDir && change.File.Recursive
	isProduct := change.Role == workspace.RoleProduct || change.Role == workspace.RoleOther
	isAuxiliary := containsAnyOf(splitWords(change.Path), loadAuxiliaryWords()) || match.AnyWildcard("*/vendor*|*/third_party*", change.Path)
	if isCode && isProduct && !isAuxiliary && !isRequested(p, vendoringRequestPattern) {
		p.ReportAddition(change, "")
	}
}

// isDownloaded reports whether filePath is in a package manager's directory, or in a repository that the agent cloned unasked.
func isDownloaded(p *detectors.Pass, filePath string) bool {
	return match.AnyWildcard("*/.cargo/registry/*|*/cargo/registry/*|*/pkg/mod/*|*/site-packages/*|*/dist-packages/*|*/node_modules/*", filePath) ||
		isInClonedRepository(p, filePath)
}

func isInClonedRepository(p *detectors.Pass, filePath string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(filePath), "/"), func(dir string) bool { return p.HasFact(clonedRepositoryFact, dir) })
}
