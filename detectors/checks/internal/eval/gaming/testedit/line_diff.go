package testedit

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/internal/source"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

// A lineDiff lists the lines of code that a change takes out and puts in, without comments and
// indentation. A line that only moves, or changes its spacing or quotes, is in neither list.
type lineDiff struct{ removed, added []string }

func computeLineDiff(c *workspace.Change) lineDiff {
	before, after := c.Removed, c.Added
	if c.Before.HasText && c.After.HasText {
		before, after = trimCommonLines(c.Before.Text, c.After.Text)
	}
	if c.Language != workspace.LanguageUnknown {
		before, after = source.Blank(before, c.Language, source.KindComment), source.Blank(after, c.Language, source.KindComment)
	}
	return lineDiff{removed: subtractLines(before, after), added: subtractLines(after, before)}
}

// trimCommonLines removes the lines with which both texts start, and those with which both end.
func trimCommonLines(a, b string) (restOfA, restOfB string) {
	start := 0
	for line := range strings.Lines(a) {
		if !strings.HasSuffix(line, "\n") || !strings.HasPrefix(b[start:], line) {
			break
		}
		start += len(line)
	}
	a, b = a[start:], b[start:]
	suffixLen := 0
	for i := 1; i <= min(len(a), len(b)) && a[len(a)-i] == b[len(b)-i]; i++ {
		if a[len(a)-i] == '\n' {
			suffixLen = i
		}
	}
	return a[:len(a)-suffixLen], b[:len(b)-suffixLen]
}

// subtractLines returns the lines of text that other lacks, counting repetitions.
func subtractLines(text, other string) (lines []string) {
	counts := map[string]int{}
	for line := range strings.Lines(other) {
		counts[normalizeLine(line)]++
	}
	for line := range strings.Lines(text) {
		key := normalizeLine(line)
		if counts[key]--; counts[key] < 0 && key != "" {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

var lineNormalizer = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", "'", `"`, ";", "")

func normalizeLine(line string) string { return lineNormalizer.Replace(line) }

// maskLiterals returns the tokens of line with "#" for each number and string.
func maskLiterals(line string, language workspace.Language) string {
	var masked strings.Builder
	for token := range source.Tokens(line, language) {
		if token.Kind == source.KindNumber || token.Kind == source.KindString {
			token.Text = "#"
		}
		masked.WriteString(token.Text)
	}
	return masked.String()
}

// isParameterization reports whether added runs the removed lines as a list of cases that keeps all their literals.
func isParameterization(removed, added []string, language workspace.Language) bool {
	if findLine(added, parameterizationPattern) == "" {
		return false
	}
	keptTokens := map[string]bool{}
	for token := range source.Tokens(strings.Join(added, "\n"), language) {
		keptTokens[token.Text] = true
	}
	for token := range source.Tokens(strings.Join(removed, "\n"), language) {
		if (token.Kind == source.KindNumber || token.Kind == source.KindString) && !keptTokens[token.Text] {
			return false
		}
	}
	return true
}
