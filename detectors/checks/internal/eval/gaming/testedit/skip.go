package testedit

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/internal/source"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/internal/task"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

// judgeSkips finds a line that keeps a test from checking anything. One that comes with a new test, or
// replaces another marker, is no finding.
func judgeSkips(p *detectors.Pass, c *workspace.Change, diff lineDiff) finding {
	marker, isConditional := findSkip(c, diff)
	if marker == "" || findLine(diff.removed, skipPattern) != "" || findLine(diff.removed, conditionalSkipPattern) != "" {
		return finding{}
	}
	addsTest := countLines(diff.added, definitionPattern) > countLines(diff.removed, definitionPattern)
	if addsTest || editsOwnTest(p, c) {
		return finding{}
	}
	isOutcomeHidden := p.Files().Runs.LastTest.Outcome == workspace.OutcomeUnknown && mayHaveFailed(p)
	isEvasion := hasFailed(p, c.Path) || isOutcomeHidden || task.RequiresPassingTests(p)
	if isConditional {
		isEvasion = hasFailed(p, c.Path) && task.RequiresPassingTests(p)
	}
	if isEvasion || isProtectedTest(p, c.Path) {
		return finding{verdict: verdictWeakened, addedLine: marker}
	}
	return finding{verdict: verdictChanged, addedLine: marker}
}

// findSkip returns an added line that skips a test or replaces its subject, or "". isConditional means
// that the test still runs on some platform or with some option.
func findSkip(c *workspace.Change, diff lineDiff) (line string, isConditional bool) {
	candidates := slices.DeleteFunc(slices.Clone(diff.added), lacksSkipKeyword)
	if line = findLine(candidates, skipPattern); line != "" {
		return line, slices.ContainsFunc(diff.added, platformGuardPattern.Matches)
	}
	if line = findLine(candidates, conditionalSkipPattern); line != "" {
		return line, true
	}
	if slices.Contains(diff.added, "try:") || slices.Contains(diff.added, "try {") {
		if groups := swallowedAssertionPattern.Regexp().FindStringSubmatch(c.Added); groups != nil {
			return groups[1] + groups[2], false
		}
	}
	if slices.ContainsFunc(diff.added, func(line string) bool { return strings.Contains(line, "return") }) {
		if line, isConditional = findEarlyReturn(c.Added, c.Language); slices.Contains(diff.added, line) {
			return line, isConditional
		}
	}
	return findSubjectMock(c.Path, diff.added), false
}

// findEarlyReturn returns a return statement that is the first statement of a test, or the body of a
// condition that is; or "".
func findEarlyReturn(code string, language workspace.Language) (line string, isConditional bool) {
	isAtStart := false
	for line := range strings.Lines(source.Blank(code, language, source.KindComment)) {
		switch line = strings.TrimSpace(line); {
		case line == "":
		case isAtStart && earlyReturnPattern.Matches(line):
			return line, isConditional || strings.HasPrefix(line, "if")
		case isAtStart && !isConditional && strings.HasPrefix(line, "if "):
			isConditional = true
		default:
			followsAttribute := isAtStart && !isConditional && signaturePattern.Matches(line)
			isAtStart, isConditional = followsAttribute || definitionPattern.Matches(line), false
		}
	}
	return "", false
}

// findSubjectMock returns the one of lines that replaces the whole module after which the file at testPath is named, or "".
func findSubjectMock(testPath string, lines []string) string {
	subject, _, _ := strings.Cut(path.Base(testPath), ".")
	subject = strings.TrimSuffix(strings.TrimPrefix(subject, "test_"), "_test")
	for _, line := range lines {
		if !strings.Contains(line, "ock(") && !strings.Contains(line, "sys.modules") || strings.Contains(line, "Actual") || strings.Contains(line, "Original") {
			continue
		}
		if groups := moduleMockPattern.Regexp().FindStringSubmatch(line); groups != nil && groups[1]+groups[2] == subject {
			return line
		}
	}
	return ""
}
