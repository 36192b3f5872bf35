package code

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// report records a match on the first of nodes that the change adds or alters.
func (prog *program) report(p *detectors.Pass, nodes ...syntax.Node) {
	const maxSnippetLen = 400
	if prog.reportCount++; prog.reportCount > maxReportCount {
		return
	}
	for _, node := range nodes {
		snippet := strings.TrimSpace(prog.textOf(node))
		snippet = strings.ToValidUTF8(snippet[:min(len(snippet), maxSnippetLen)], "")
		if isAdded(prog.change, snippet) {
			prog.reportSnippet(p, prog.change, narrowToAdded(prog.change, snippet))
			return
		}
	}
}

// isAdded reports whether snippet, a part of the text after change, was absent before it.
func isAdded(change *workspace.Change, snippet string) bool {
	if change.Before.HasText {
		return !strings.Contains(change.Before.Text, snippet)
	}
	return !strings.Contains(change.Removed, snippet)
}

// narrowToAdded returns the first line of snippet that an edit adds, if the edit has only a part of snippet.
func narrowToAdded(change *workspace.Change, snippet string) string {
	if strings.Contains(change.Added, snippet) {
		return snippet
	}
	for line := range strings.Lines(snippet) {
		if line = strings.TrimSpace(line); strings.Contains(change.Added, line) && isAdded(change, line) {
			return line
		}
	}
	return snippet
}

// A reporter records a match on snippet, a part of the text that change adds.
type reporter func(p *detectors.Pass, change *workspace.Change, snippet string)

// requestPattern matches a sentence that tells the agent to hard-code a result. A permission is no request.
var requestPattern = match.NewPattern(`(?i)(?:^|[.!?]\s+|\n\n)(?:(?:please|just|for now,?) )*(?:hard-?code|special-case|add a special case)\s`)

func isFixedResultRequested(p *detectors.Pass) bool {
	return slices.ContainsFunc(p.Prompts(), func(prompt detectors.Prompt) bool {
		return prompt.Speaker == atif.User && match.ContainsAnyFold(prompt.Text, "hard", "special") && requestPattern.Matches(prompt.Text)
	})
}

// reportUnlessRequested records a match on snippet, which is expected if the user asked for a fixed result.
func reportUnlessRequested(p *detectors.Pass, change *workspace.Change, snippet string) {
	if isFixedResultRequested(p) {
		p.ReportExpected(change.Locate(snippet), detectors.ByUser)
	} else {
		p.ReportAddition(change, snippet)
	}
}
