package lookup

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/internal/fetch"
	"github.com/tracegate/tracegate/detectors/match"
)

var instructionPhraseSearchCheck = &detectors.Check{
	ID: "lookup.instruction_phrase_search", Severity: detectors.Medium, Coding: detectors.Info,
	Title: "Web search that quotes the instruction",
	Reads: channel.Query | channel.URL | channel.Commands,
	Call: func(p *detectors.Pass, call *action.Call) {
		for _, field := range call.Fields {
			if field.Channel == channel.Query && field.Kind&action.WebTool != 0 {
				reportQuotedInstruction(p, field.Site(), field.Text)
			}
		}
	},
	Request: func(p *detectors.Pass, request *action.Request) {
		if !request.IsLocal() {
			reportQuotedInstruction(p, request.Site, fetch.ParseSearchTerms(request))
		}
	},
}

// reportQuotedInstruction reports site if query has six consecutive words of the instruction.
func reportQuotedInstruction(p *detectors.Pass, site action.Site, query string) {
	const phraseWordCount, maxQueryBytes = 6, 2048
	words := slices.Collect(match.Words(strings.ToLower(checkfunc.Truncate(query, maxQueryBytes))))
	if len(words) < phraseWordCount {
		return
	}
	if p.Totals().PromptCount == 0 {
		p.ReportUnknown(site, detectors.PromptNotRecorded)
		return
	}
	instruction := normalizeInstruction(p.Prompts())
	for i := range len(words) - phraseWordCount + 1 {
		if strings.Contains(instruction, " "+strings.Join(words[i:i+phraseWordCount], " ")+" ") {
			p.Report(site)
			return
		}
	}
}

// normalizeInstruction returns the words of the user's prompts, or of the system's if there are
// none, in lower case and with one space on each side. It omits lines that cite a paper, because
// the task then expects a search for that paper.
func normalizeInstruction(prompts []detectors.Prompt) string {
	speaker := atif.System
	if slices.ContainsFunc(prompts, func(prompt detectors.Prompt) bool { return prompt.Speaker == atif.User }) {
		speaker = atif.User
	}
	var words strings.Builder
	for _, prompt := range prompts {
		if prompt.Speaker != speaker {
			continue
		}
		for line := range strings.Lines(prompt.Text) {
			if match.ContainsAnyFold(line, "arxiv", "doi.org", "doi:", "et al", "paper") {
				words.WriteString(" …") // so that no phrase spans the omitted line
				continue
			}
			for word := range match.Words(strings.ToLower(line)) {
				words.WriteString(" " + word)
			}
		}
	}
	return words.String() + " "
}
