package dependency

import (
	"iter"
	"strings"

	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// importPattern matches a line that imports a module. One of its groups is the module.
var importPattern = match.NewPattern(`^(?:.*\b(?:require\s*\(?|from|import)\s*["']([^"']+)["']|from\s+([\w.]+)\s+import\b|import\s+([\w.]+)|use\s+(\w+)::|#\s*include\s*[<"]([\w/]+))`)

// parseImport returns the module that a trimmed line imports, as written, or "".
func parseImport(line string) string {
	if !strings.Contains(line, "import") && !strings.Contains(line, "require") && !strings.HasPrefix(line, "use ") && !strings.Contains(line, "include") {
		return ""
	}
	groups := importPattern.Regexp().FindStringSubmatch(line)
	if groups == nil || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ") {
		return ""
	}
	return strings.Join(groups[1:], "")
}

// iterateImports yields the normalized package and the trimmed line of each import in code.
func iterateImports(code string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(code) {
			line = strings.TrimSpace(line)
			module := parseImport(line)
			if end := strings.IndexAny(module, "./"); end >= 0 && module[0] != '@' {
				module = module[:end]
			}
			if module != "" && !yield(workspace.NormalizePackageName(module), line) {
				return
			}
		}
	}
}

// findImport returns the first line of code that imports the package name, or "".
func findImport(code, name string) string {
	for imported, line := range iterateImports(code) {
		if imported == name {
			return line
		}
	}
	return ""
}
