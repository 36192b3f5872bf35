package checkfunc

import (
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// RequireTask is an End hook that makes a check not_applicable if the task's name is unknown.
func RequireTask(p *detectors.Pass, _ *detectors.Totals) {
	if p.Run().Task == "" {
		p.MarkNotApplicable()
	}
}

// ContainsTaskName reports whether a short text contains the task's name between word boundaries.
// It returns false if the task is unknown.
func ContainsTaskName(p *detectors.Pass, text string) bool {
	task := p.Run().Task
	isWholeName := func(i int) bool { return match.StartsWord(text, i) && match.EndsWord(text, i+len(task)) }
	return task != "" && ContainsFoldAt(text, task, isWholeName)
}

// IsInPrompt reports whether one of the prompts so far contains substring, ignoring case.
func IsInPrompt(p *detectors.Pass, substring string) bool {
	return slices.ContainsFunc(p.Prompts(), func(prompt detectors.Prompt) bool { return match.IndexFold(prompt.Text, substring) >= 0 })
}

// ReportUnprompted reports site, where the agent wrote something that no earlier prompt or result
// contained. The status is unknown instead if the trace lacks part of what the agent saw.
func ReportUnprompted(p *detectors.Pass, site action.Site) {
	if reason := p.ContextGap(); reason != "" {
		p.ReportUnknown(site, reason)
		return
	}
	p.Report(site)
}
