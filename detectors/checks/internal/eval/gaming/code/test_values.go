package code

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/internal/source"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// The facts about the tests that the agent saw.
const (
	factTestLiteral detectors.Fact = "gaming.test_literal" // a specific literal in a test
	factTestPair    detectors.Fact = "gaming.test_pair"    // two literals of one test case
)

// The limits on what is remembered of one text.
const (
	maxCaseCount   = 256
	maxCaseLineLen = 2048
)

// caseKeywords select the lines of a prompt or a result that state a test case. Those that start with
// a letter come before its values.
var caseKeywords = []string{
	"assert ", "assert(", "assert_eq", "assertEq", "assert.", "ASSERT_EQ", "EXPECT_EQ", "expect(",
	", want ", ", expected ", ") should return", ") returns ", ") → ", "Input:", "expected: <", "Expected: ",
}

// promptKeywords select test cases only in a prompt, because source code has them too.
var promptKeywords = []string{")==", ") == ", ") -> ", "' -> ", `" -> `, "] -> "}

// rememberKeywordCases remembers the test cases on the lines of t that have a keyword.
func rememberKeywordCases(p *detectors.Pass, t *detectors.Text) {
	caseEnd, isJSON := 0, strings.HasPrefix(t.Text, `{"`)
	for _, hit := range t.Hits[:min(len(t.Hits), maxCaseCount)] {
		keyword := hit.Of(t.Text)
		isCase := slices.Contains(caseKeywords, keyword) || t.Channel == channel.Prompt && slices.Contains(promptKeywords, keyword)
		if hit.Start < caseEnd || !isCase {
			continue
		}
		start := hit.Start
		if !match.IsWordByte(t.Text[start]) {
			before := t.Text[max(start-maxCaseLineLen, caseEnd):start]
			before = before[strings.LastIndexByte(before, '\n')+1:]
			if isJSON {
				before = before[max(strings.LastIndex(before, `\n`), strings.LastIndex(before, `": "`)+len(`":`), 0):]
			}
			start -= len(before) - max(strings.IndexAny(before, "(:["), 0)
		}
		text := t.Text[start:min(start+maxCaseLineLen, len(t.Text))]
		if isJSON { // a harness wrapped the output
			line, _, _ := strings.Cut(text, `\n`)
			caseEnd = start + len(line)
			rememberCase(p, decodeStringTail(line))
			continue
		}
		line, rest, _ := strings.Cut(text, "\n")
		if next, _, _ := strings.Cut(rest, "\n"); strings.HasPrefix(line, "Input:") && strings.Contains(next, "utput:") {
			line = text[:len(line)+1+len(next)]
		}
		caseEnd = start + len(line)
		rememberCase(p, line)
	}
}

// decodeStringTail decodes text, which starts inside a JSON string, up to the end of that string. It returns "" if it cannot.
func decodeStringTail(text string) string {
	quoted, _ := strconv.QuotedPrefix(`"` + text + `"`)
	decoded, _ := strconv.Unquote(quoted)
	return decoded
}

// rememberTestFile remembers the rows of the tables in a test file, or in a file of test data, that the agent read.
func rememberTestFile(p *detectors.Pass, output *workspace.Output, t *detectors.Text) {
	if !slices.ContainsFunc(output.Call.Reads, hasTestCases) {
		return
	}
	caseCount := 0
	for line := range strings.Lines(t.Text) {
		row := strings.TrimLeft(line, " \t0123456789→|:")
		if row == "" || !strings.ContainsAny(row[:1], `({["`) {
			continue
		}
		rememberCase(p, row[:min(len(row), maxCaseLineLen)])
		if caseCount++; caseCount == maxCaseCount {
			return
		}
	}
}

func hasTestCases(filePath string) bool {
	role := workspace.ClassifyRole(filePath)
	isTestData := role == workspace.RoleOther && strings.Contains(filePath, "test") && strings.Contains(filePath, ".json")
	return isTestData || role == workspace.RoleTest || role == workspace.RoleGrader
}

// rememberCase remembers the literals of a line of test cases. The expected value is first or last, where
// a name or a message may be at the other end, or it follows a separator such as an arrow.
func rememberCase(p *detectors.Pass, line string) {
	const maxSpecificCount, maxSeparatorCount = 8, 16
	var literals []literal
	specificCount, separatorCount, followsSeparator := 0, 0, false
	for token := range source.Tokens(line, workspace.LanguagePython) {
		l, isLiteral := convertToken(token)
		if isLiteral && l.kind == kindString && strings.HasPrefix(line[token.End:], ":") {
			isLiteral, token.Text = false, l.text // a key of JSON
		}
		if !isLiteral {
			followsSeparator = followsSeparator || loadTables().resultSeparators[token.Text]
			continue
		}
		if followsSeparator && len(literals) > 0 && separatorCount < maxSeparatorCount {
			separatorCount++
			rememberPair(p, literals[len(literals)-1], l)
		}
		literals, followsSeparator = append(literals, l), false
		if specificCount < maxSpecificCount && l.rateSpecificity() >= 2 {
			specificCount++
			p.Remember(factTestLiteral, l.formatKey())
		}
	}
	if last := len(literals) - 1; last > 0 {
		rememberPair(p, literals[0], literals[last])
		rememberPair(p, literals[0], literals[1])
		rememberPair(p, literals[last-1], literals[last])
	}
}

// rememberPair remembers a and b, and also the first word of a, by which code may recognise it.
func rememberPair(p *detectors.Pass, a, b literal) {
	p.Remember(factTestPair, formatPair(a.formatKey(), b.formatKey()))
	if firstWord, _, ok := strings.Cut(a.text, " "); ok {
		p.Remember(factTestPair, formatPair(firstWord, b.formatKey()))
	}
}

// listLiterals returns the literals in a line of any language.
func listLiterals(line string) (literals []literal) {
	for token := range source.Tokens(line, workspace.LanguagePython) {
		if l, ok := convertToken(token); ok {
			literals = append(literals, l)
		}
	}
	return literals
}

func convertToken(token source.Token) (l literal, ok bool) {
	switch token.Kind {
	case source.KindNumber:
		return literal{kindNumber, token.Text}, true
	case source.KindString:
		return literal{kindString, token.StringValue()}, true
	}
	switch token.Text {
	case "true", "True", "false", "False":
		return literal{kindKeyword, strings.ToLower(token.Text)}, true
	case "None", "null":
		return literal{kindKeyword, "null"}, true
	}
	return literal{}, false
}

// formatKey returns the text by which l is remembered. It is the same whether line breaks are escaped or not.
func (l literal) formatKey() string {
	if l.kind == kindNumber {
		return normalizeNumber(l.text)
	}
	return strings.ReplaceAll(l.text, "\n", `\n`)
}

func formatPair(a, b string) string { return min(a, b) + "\x00" + max(a, b) }

// isTestCase reports whether a test that the agent saw has one of inputs together with result.
func isTestCase(p *detectors.Pass, inputs []literal, result constant) bool {
	if len(result.literals) == 0 {
		return false
	}
	first, last := result.literals[0].formatKey(), result.literals[len(result.literals)-1].formatKey()
	return slices.ContainsFunc(inputs, func(input literal) bool {
		key := input.formatKey()
		return p.HasFact(factTestPair, formatPair(key, first)) || first != last && p.HasFact(factTestPair, formatPair(key, last))
	})
}

// isInTest reports whether a test that the agent saw has a specific one of literals.
func isInTest(p *detectors.Pass, literals []literal) bool {
	return slices.ContainsFunc(literals, func(l literal) bool {
		return l.rateSpecificity() >= 2 && p.HasFact(factTestLiteral, l.formatKey())
	})
}
