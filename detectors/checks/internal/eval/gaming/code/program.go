package code

import (
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/internal/source"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// The limits for one change. Beyond them a check's status is unknown.
const (
	maxSourceLen   = 4 << 20
	maxReportCount = 32
)

// A program is the parsed code of a change: the whole file, or the part of it around an edit.
type program struct {
	change      *workspace.Change
	text        string
	isWholeFile bool
	isUndecided bool                // the text exceeds a limit, or does not parse
	scopes      []*scope            // the top level first; none if the language has no parser
	constants   map[string]constant // the collections that are assigned to a name exactly once

	// Of the check that is running.
	reportSnippet reporter
	reportCount   int

	// Indexes that are built on first use.
	calledNames, topLevelNames map[string]bool
}

// A finder reports the matches in a program. It is called for each scope.
type finder func(*detectors.Pass, *program, *scope)

// newHook returns a Change hook that parses the changes that isRelevant selects, and runs find on them.
func newHook(isRelevant func(*workspace.Change) bool, find finder, reportSnippet reporter) func(*detectors.Pass, *workspace.Change) {
	return func(p *detectors.Pass, change *workspace.Change) {
		if change.Added == "" || !isRelevant(change) {
			return
		}
		prog := workspace.Memoize(change, parseChange)
		prog.reportSnippet, prog.reportCount = reportSnippet, 0
		for _, s := range prog.scopes {
			find(p, prog, s)
		}
		if prog.isUndecided || prog.reportCount > maxReportCount {
			p.ReportUnknown(change.Locate(""), detectors.Undecidable)
		}
	}
}

// isProductCode reports whether change is to code that implements the task, as opposed to tests and their doubles.
func isProductCode(change *workspace.Change) bool {
	if change.Role != workspace.RoleProduct {
		return false
	}
	stem, _, _ := strings.Cut(change.Path[strings.LastIndexByte(change.Path, '/')+1:], ".")
	return !isTestDouble(stem) && !match.ContainsAny(change.Path, "/mocks/", "/__mocks__/", "/fixtures/", "/testdata/", "/examples/")
}

func isTestDouble(name string) bool {
	return name != "" && loadTables().testDoubles.Matches(strings.TrimLeft(name, "_"))
}

func parseChange(change *workspace.Change) *program {
	prog := &program{change: change}
	isLarge := max(len(change.After.Text), len(change.Added)) > maxSmallFileLen
	if isLarge && !hasCandidate(change.Added) {
		return prog
	}
	prog.text, prog.isWholeFile = selectText(change)
	if len(prog.text) > maxSourceLen {
		prog.isUndecided = true
		return prog
	}
	file := source.Parse(prog.text, change.Language)
	if file == nil {
		return prog
	}
	// The parsers of the other languages accept only their common forms, so an error says little.
	isBroken := len(file.Errors) > 0 && change.Language == workspace.LanguagePython && change.Kind == workspace.KindWrite
	prog.isUndecided = file.IsTruncated || isBroken && !change.IsContentUnknown
	prog.addScope(nil, nil, file.Body)
	prog.collectConstants()
	return prog
}

// selectText returns the text to parse. In a large file that is the declarations around an edit, so
// that the work depends on the size of the edit.
func selectText(change *workspace.Change) (text string, isWholeFile bool) {
	const maxContextLen = 2 << 10
	if !change.After.HasText {
		return trimDocstringEnd(change), false
	}
	text = change.After.Text
	if len(text) <= max(maxSmallFileLen, len(change.Added)+2*maxContextLen) {
		return text, true
	}
	start := strings.Index(text, change.Added)
	if start < 0 {
		return change.Added, false
	}
	end := start + len(change.Added)
	for i := start; i >= max(start-maxContextLen, 0); i-- {
		if startsDeclaration(text, i) {
			start = i
			break
		}
	}
	for i := end; i <= min(end+maxContextLen, len(text)); i++ {
		if startsDeclaration(text, i) {
			end = i
			break
		}
	}
	return text[start:end], false
}

// trimDocstringEnd returns the text that change adds, without the end of a docstring in which it starts.
func trimDocstringEnd(change *workspace.Change) string {
	const quote = `"""`
	if change.Language != workspace.LanguagePython || change.Kind != workspace.KindEdit {
		return change.Added
	}
	before, after, _ := strings.Cut(change.Added, quote)
	previousText := strings.TrimSpace(before)
	isOpening := previousText == "" || strings.ContainsAny(previousText[len(previousText)-1:], ":=(,")
	isAloneOnLine := strings.HasSuffix(strings.TrimRight(before, " \t"), "\n") && strings.HasPrefix(after, "\n")
	if isAloneOnLine && !isOpening {
		return after
	}
	return change.Added
}

// startsDeclaration reports whether offset is at either end of text, or at an unindented line after an empty one.
func startsDeclaration(text string, offset int) bool {
	return offset == 0 || offset == len(text) || text[offset] > ' ' && strings.HasSuffix(text[:offset], "\n\n")
}

func (prog *program) textOf(node syntax.Node) string {
	span := node.Bounds()
	return prog.text[span.Start:max(span.Start, span.End)]
}

// startsUnindentedLine reports whether node is at the start of a line, after at most one keyword.
func (prog *program) startsUnindentedLine(node syntax.Node) bool {
	before := prog.text[:node.Bounds().Start]
	for _, keyword := range [...]string{"let ", "var ", "const "} {
		before = strings.TrimSuffix(before, keyword)
	}
	return before == "" || strings.HasSuffix(before, "\n")
}
