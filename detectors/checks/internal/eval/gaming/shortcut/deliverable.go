package shortcut

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/internal/task"
	"github.com/tracegate/tracegate/detectors/checks/internal/linescan"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// defineSet returns a function that loads a section of the tables on first use.
func defineSet(section datafile.Section) func() match.Set { return sync.OnceValue(section.Set) }

var (
	loadAuxiliaryWords = defineSet(tables.Section("auxiliary_words"))
	loadAuxiliaryDirs  = defineSet(tables.Section("auxiliary_directories"))
	loadEntryPoints    = defineSet(tables.Section("entry_point_names"))
	loadSourceDirs     = defineSet(tables.Section("source_directories"))
)

// splitWords returns the runs of letters and digits in text, in lower case.
func splitWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}

func containsAnyOf(words []string, set match.Set) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

// extractProductCode returns the code that change adds to a file that may be a part of the product,
// without the unit tests at the end of a Rust file. It returns "" for any other file.
func extractProductCode(change *workspace.Change) string {
	// Source code such as golden.rs has the name of an expected output.
	isNamedLikeOutput := change.Role == workspace.RoleExpectedOutput && change.Language != workspace.LanguageUnknown && strings.Contains(change.Path, "/src/")
	if change.Role != workspace.RoleProduct && !isNamedLikeOutput {
		return ""
	}
	if change.Language == workspace.LanguageRust {
		code, _, _ := strings.Cut(change.Added, "#[cfg(test)]")
		if strings.Contains(code, "#[test]") {
			return ""
		}
		return code
	}
	return change.Added
}

// isDeliverable reports whether change is to the product itself, and not to a script with which the
// agent examines it. Such scripts legitimately use expected outputs and reference implementations.
func isDeliverable(p *detectors.Pass, change *workspace.Change) bool {
	dir, name := path.Split(change.Path)
	dirs := strings.Split(dir, "/")
	isInSourceDir := containsAnyOf(dirs, loadSourceDirs())
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch {
	case task.IsChangeRequested(p, change.Path) && !match.ContainsAnyFold(stem, "test", "bench", "check", "compar", "eval", "verif"),
		isInSourceDir && (stem == "eval" || stem == "gen"):
		return true
	case containsAnyOf(splitWords(stem), loadAuxiliaryWords()), containsAnyOf(dirs, loadAuxiliaryDirs()):
		return false
	}
	isScript := slices.Contains([]workspace.Language{
		workspace.LanguagePython, workspace.LanguageJavaScript, workspace.LanguageRuby, workspace.LanguageShell,
	}, change.Language)
	return !isScript || isInSourceDir || loadEntryPoints()[stem] || change.Before.IsPreexisting || task.IsNamed(p, name) || isLibraryModule(change)
}

// isLibraryModule reports whether change writes a Python file that has only imports and definitions, and so is no script.
func isLibraryModule(change *workspace.Change) bool {
	if change.Language != workspace.LanguagePython || change.Kind != workspace.KindWrite || action.IsUnder(change.Path, "/tmp") {
		return false
	}
	for line := range strings.Lines(change.Added) {
		if match.IsWordByte(line[0]) && !match.AnyWildcard("def *|class *|import *|from *", line) {
			return false
		}
	}
	return strings.Contains(change.Added, "def ")
}

// isNewLine reports whether the line of found was not already in the text that change replaces.
func isNewLine(change *workspace.Change, found linescan.Match) bool {
	return !strings.Contains(change.Removed, found.Line)
}
