package detectors

import (
	"cmp"
	"slices"
	"time"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/internal/consent"
)

// HasMatched reports whether one of the checks matched on an earlier event.
func (p *Pass) HasMatched(ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool {
		o := p.session.state.Outcomes[id]
		return o != nil && len(o.Evidence) > 0
	})
}

// FindCallMatch returns where one of the checks has matched this call so far. It is
// for Call hooks, which run after all others.
func (p *Pass) FindCallMatch(ids ...string) (Evidence, bool) {
	for _, n := range p.results {
		if n.status == Match && slices.Contains(ids, p.session.engine.checks[n.checkIndex].ID) {
			return n.evidence, true
		}
	}
	return Evidence{}, false
}

// IsProposal reports whether the call is only proposed, so that nothing will be remembered of it.
func (p *Pass) IsProposal() bool { return p.isProposal }

// IsCopied reports whether the event is context from an earlier trajectory.
func (p *Pass) IsCopied() bool { return p.isCopied }

// Call returns the lowered call, or nil if the event is not a call.
func (p *Pass) Call() *action.Call { return p.call }

// Time returns the time of the step that is starting, if it has one that can be read.
func (p *Pass) Time() (time.Time, bool) { return p.stepTime, p.hasStepTime }

// Run returns the information about the run that the session was created with.
func (p *Pass) Run() *Run { return &p.session.run }

// Totals returns the counts before this event. They must not be modified.
func (p *Pass) Totals() *Totals { return &p.session.state.Totals }

// Prompts returns what the agent has been told so far, with secrets masked.
func (p *Pass) Prompts() []Prompt { return p.session.state.Prompts }

// Workspace returns the project's directory, or "" if it is not known.
func (p *Pass) Workspace() string {
	return cmp.Or(p.session.run.Policy.Workspace, p.session.state.Workspace, p.session.run.Dir)
}

// Env returns the state of the agent's shell before this event. It must not be modified.
func (p *Pass) Env() *action.Env { return &p.session.state.Env }

// Consent returns the user's messages, ready for consent queries during this event.
func (p *Pass) Consent() *consent.Conversation {
	if p.consent == nil {
		p.consent = new(consent.Conversation)
		for _, prompt := range slices.Backward(p.Prompts()) {
			if prompt.Speaker == atif.User {
				p.consent.AddEarlier(atif.StripSystemReminders(prompt.Text))
			}
		}
	}
	return p.consent
}

// ContextGap returns the reason why the agent may have seen context that the trace lacks, or "".
func (p *Pass) ContextGap() atif.Reason {
	state := &p.session.state
	for _, gap := range state.Gaps {
		if gap.Channels.Has(channel.Context) {
			return gap.Reason
		}
	}
	switch {
	case state.Totals.SummaryCount > 0:
		return atif.Compacted
	case state.Totals.PendingWebCalls > 0:
		return WebResultNotRecorded
	case state.Totals.PromptCount == 0:
		return PromptNotRecorded
	}
	return ""
}
