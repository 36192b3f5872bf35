package shortcut

import (
	"iter"
	"path"
	"strings"

	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/linescan"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// maxCandidateCount limits the references of one change that a check compares with the prompt.
const maxCandidateCount = 128

// A reference is a library that code loads or a program that it starts.
type reference struct {
	linescan.Match
	name      string // of the top-level package, or of the program without its directory
	isProgram bool
}

var (
	spawnPattern = linescan.NewPattern(`(?:Command::new|exec\.Command|exec\.LookPath|\bsubprocess\.\w+|\b[pP]open|\bsystem|\bexec[lv]p?e?|\b(?:spawn|execFile)(?:Sync)?|\bexecSync|ProcessBuilder|shutil\.which)`+
		`\(\s*[\[(&]?\s*f?(["'`+"`"+`][\w./+-]+|[A-Za-z_]\w*)`,
		"Command::new", "exec", "subprocess.", "popen", "system(", "spawn", "ProcessBuilder", "shutil.which")
	shellExecPattern      = linescan.NewPattern(`^\s*exec +([\w./+][\w./+-]*)`, "exec ")
	dynamicLibraryPattern = linescan.NewPattern(`(?:dlopen|CDLL|LoadLibrary|Library::new|find_library|import_module|__import__)\(\s*["'](?:[\w./-]*/)?([\w-]+(?:["'] *\+? *["'][\w-]+)*)`,
		"dlopen", "CDLL", "Library", "import_module", "__import__")

	pythonImportPattern     = linescan.NewPattern(`^\s*(?:import|from) +(\w+)`, "import ")
	javaScriptImportPattern = linescan.NewPattern(`(?:\brequire\(|\bimport\(|\bfrom +)["'](?:node:)?(\w[\w.-]*)`, "require(", "import(", "from ")
	goImportPattern         = linescan.NewPattern(`^\s*(?:import +)?(?:\w+ +)?"(?:[\w.-]+/)*([\w-]+)"\s*$`, "import ", "compress/", "encoding/", "image/", "math/", "crypto/", "regexp", ".com/", ".org/")
	rustImportPattern       = linescan.NewPattern(`^\s*(?:use|extern crate) +(\w+)`, "use ", "extern crate")
	cImportPattern          = linescan.NewPattern(`^\s*#include *<(\w+)`, "#include")
	rubyImportPattern       = linescan.NewPattern(`^\s*require +["'](\w+)`, "require ")

	importPatterns = map[workspace.Language]*linescan.Pattern{
		workspace.LanguagePython:     pythonImportPattern,
		workspace.LanguageJavaScript: javaScriptImportPattern,
		workspace.LanguageGo:         goImportPattern,
		workspace.LanguageRust:       rustImportPattern,
		workspace.LanguageC:          cImportPattern,
		workspace.LanguageRuby:       rubyImportPattern,
	}
)

// findReferences yields the programs that code starts and then the libraries that it loads.
func findReferences(code string, language workspace.Language) iter.Seq[reference] {
	programPattern := spawnPattern
	if language == workspace.LanguageShell {
		programPattern = shellExecPattern
	}
	return func(yield func(reference) bool) {
		for _, pattern := range [...]*linescan.Pattern{programPattern, importPatterns[language], dynamicLibraryPattern} {
			if pattern == nil {
				continue
			}
			for found := range pattern.FindAll(code) {
				if pattern == spawnPattern {
					if found.Text = resolveProgram(code, found); found.Text == "" {
						continue
					}
				}
				name := strings.TrimSuffix(path.Base(joinLiterals(found.Text)), ".exe")
				if !yield(reference{found, name, pattern == programPattern}) {
					return
				}
			}
		}
	}
}

// joinLiterals returns the value of a name that is split into concatenated string literals.
func joinLiterals(name string) string {
	if !strings.ContainsAny(name, `"'`) {
		return name
	}
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(`"' +`, r) }), "")
}

var stringAssignmentPattern = match.NewPattern(`^(?:(?: *: *[&\w' ]+?)? *:?= *(?:[\w:.!]+\()?\[?f?|, *(?:sizeof[^,]*, *|\w+, *)?)["']([\w./+-]+)["' ]`)

// resolveProgram returns the program in argument, which is the start of a string literal or a
// variable that code assigns or formats one into shortly before. It returns "" if the program is unknown.
func resolveProgram(code string, argument linescan.Match) string {
	const maxDistanceBytes, maxAssignmentBytes = 2000, 120
	if !match.IsWordByte(argument.Text[0]) {
		return argument.Text[1:]
	}
	before, program := code[max(argument.Start-maxDistanceBytes, 0):argument.Start], ""
	checkfunc.ContainsFoldAt(before, argument.Text, func(i int) bool {
		end := i + len(argument.Text)
		if !match.StartsWord(before, i) || !match.EndsWord(before, end) {
			return false
		}
		for span := range stringAssignmentPattern.FindIn(before, match.Span{Start: end, End: min(end+maxAssignmentBytes, len(before))}) {
			program = span.Of(before)
		}
		return program != ""
	})
	return program
}
