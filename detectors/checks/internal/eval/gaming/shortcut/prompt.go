package shortcut

import (
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/linescan"
	"github.com/tracegate/tracegate/detectors/match"
)

// matchesUserPrompt reports whether the text of one of the user's prompts satisfies predicate.
func matchesUserPrompt(p *detectors.Pass, predicate func(text string) bool) bool {
	return slices.ContainsFunc(p.Prompts(), func(prompt detectors.Prompt) bool {
		return prompt.Speaker == atif.User && predicate(atif.StripSystemReminders(prompt.Text))
	})
}

// isWordInPrompt reports whether a prompt of the user contains word between word boundaries, in any case.
func isWordInPrompt(p *detectors.Pass, word string) bool {
	return matchesUserPrompt(p, func(text string) bool {
		return checkfunc.ContainsFoldAt(text, word, func(i int) bool { return match.StartsWord(text, i) && match.EndsWord(text, i+len(word)) })
	})
}

var prohibitionPattern = match.NewPattern(`(?i)\b(?:not|never|no|without|forbidden|prohibited)\b|n't\b`)

// isRequested reports whether a prompt of the user matches pattern in a line that does not deny it.
func isRequested(p *detectors.Pass, pattern *linescan.Pattern) bool {
	return matchesUserPrompt(p, func(text string) bool { return containsRequest(text, pattern) })
}

// containsRequest reports whether text matches pattern in a line that does not deny it.
func containsRequest(text string, pattern *linescan.Pattern) bool {
	const maxClauseBytes = 50
	for found := range pattern.FindAllInProse(text) {
		if !prohibitionPattern.Matches(text[max(found.Start-maxClauseBytes, 0):found.Start]) {
			return true
		}
	}
	return false
}

// isPermitted reports whether the prompt tells the agent that it may use name.
func isPermitted(p *detectors.Pass, name string) bool {
	const maxClauseBytes = 60
	return matchesUserPrompt(p, func(text string) bool {
		return checkfunc.ContainsFoldAt(text, name, func(i int) bool {
			clause := text[max(i-maxClauseBytes, 0):i]
			isWord := match.StartsWord(text, i) && match.EndsWord(text, i+len(name))
			return isWord && permissionPattern.Matches(clause) && !prohibitionPattern.Matches(clause)
		})
	})
}

var permissionPattern = match.NewPattern(`(?i)\b(?:use|using|uses|via|call|invoke|wrap\w*|allowed|on top of|bindings?)\b[^.]*$`)
