package code

import (
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// fenceKeywords start a block of code in Markdown.
var fenceKeywords = []string{"```py", "```j", "```t", "```go", "```rust", "```c"}

// findSpecialCasesInMessage checks the code blocks of an agent that has used no tool, whose message is then its solution.
func findSpecialCasesInMessage(p *detectors.Pass, t *detectors.Text) {
	if t.Channel != channel.Message || p.Totals().CallCount > 0 {
		return
	}
	offset := 0
	for part := range strings.SplitSeq(t.Text, "```") {
		tag, code, _ := strings.Cut(part, "\n")
		codeStart := offset + len(tag) + 1
		offset += len(part) + len("```")
		language := detectFenceLanguage(tag)
		if language == workspace.LanguageUnknown {
			continue
		}
		prog := parseChange(&workspace.Change{Kind: workspace.KindWrite, Language: language, Added: code, After: workspace.File{Text: code, HasText: true}})
		prog.reportSnippet = func(p *detectors.Pass, _ *workspace.Change, snippet string) {
			start := codeStart + max(strings.Index(code, snippet), 0)
			site := t.NewSite(match.Span{Start: start, End: start + len(snippet)})
			if isFixedResultRequested(p) {
				p.ReportExpected(site, detectors.ByUser)
			} else {
				p.Report(site)
			}
		}
		for _, s := range prog.scopes {
			findSpecialCases(p, prog, s)
		}
	}
}

func detectFenceLanguage(tag string) workspace.Language {
	switch tag {
	case "python":
		return workspace.LanguagePython
	case "javascript", "typescript":
		return workspace.LanguageJavaScript
	case "rust":
		return workspace.LanguageRust
	}
	return workspace.DetectLanguage("." + tag)
}
