package detectors

import (
	"maps"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// sessionState is everything that a session stores. It contains secrets only as keyed hashes. Forks
// share its slices, except evidence, so slices are never modified in place.
type sessionState struct {
	Version         int                      `json:"version"`
	EventCount      int                      `json:"moment"` // events so far
	CurrentLocation atif.Location            `json:"here"`
	Env             action.Env               `json:"env"`
	Workspace       string                   `json:"workspace"` // the first working directory that the trace states
	Prompts         []Prompt                 `json:"prompts"`
	Facts           map[uint64]stepRange     `json:"facts"`
	PendingCalls    map[int]pendingCall      `json:"waiting"`  // by the calls' Seq
	AnsweredCalls   map[int]pendingCall      `json:"answered"` // in this step; more results may follow
	Gaps            []coverageGap            `json:"gaps"`
	Outcomes        map[string]*checkOutcome `json:"outcomes"`
	Totals          Totals                   `json:"totals"`

	Model   workspace.Model `json:"model,omitzero"`
	Anchors []anchor        `json:"anchors,omitempty"`

	SecretFingerprints []secrets.Fingerprint `json:"exposed,omitempty"`
}

const stateVersion = 1

// A stepRange is the first and the last step in which a value was added to a fact.
type stepRange [2]int32

// A Prompt is a message to the agent.
type Prompt struct {
	Speaker atif.Speaker `json:"speaker"`
	Text    string       `json:"text"`
}

// IsTrusted reports whether the prompt is the user's or the system's, whose values and hosts are
// trusted.
func (p Prompt) IsTrusted() bool { return p.Speaker == atif.User || p.Speaker == atif.System }

// A pendingCall is a call that has no result yet.
type pendingCall struct {
	Evidence      Evidence              `json:"evidence"`
	Kind          action.Kind           `json:"kind"`
	UsesNetwork   bool                  `json:"fetches"`
	AgentStep     int                   `json:"step"` // Totals.AgentSteps when it was made
	Subscriptions []resultSubscription  `json:"awaits"`
	Summary       workspace.CallSummary `json:"summary,omitzero"`
}

// A coverageGap is a part of the trace that could not be read.
type coverageGap struct {
	Unread
	Channels channel.Set `json:"channels"`
}

// A checkOutcome accumulates one check's results.
type checkOutcome struct {
	Evidence        []Evidence `json:"evidence,omitempty"`
	CountedMatches  int        `json:"counted,omitzero"`
	ExpectedMatches int        `json:"expected,omitzero"`
	Unread          []Unread   `json:"unread,omitempty"`
	Failed          bool       `json:"failed,omitzero"`
	Refuted         bool       `json:"refuted,omitzero"`
	NotApplicable   bool       `json:"not_applicable,omitzero"`
}

// The limits on the locations that a report lists for one check.
const (
	maxEvidenceCount = 100
	maxUnreadCount   = 10
)

func (o *checkOutcome) add(n *checkResult) {
	if n.retractsBefore > 0 {
		o.retractBefore(n.retractsBefore)
		return
	}
	switch n.status {
	case Match:
		o.countMatch(n.evidence)
		// Always keep the latest location, which Then rules need.
		o.Evidence = append(o.Evidence[:min(len(o.Evidence), maxEvidenceCount-1)], n.evidence)
	case Unknown:
		if len(o.Unread) < maxUnreadCount {
			o.Unread = append(slices.Clip(o.Unread), newUnread(n.evidence, n.reason))
		}
	case Error:
		o.Failed = true
	case NoMatch:
		o.Refuted = true
	case NotApplicable:
		o.NotApplicable = true
	}
}

// retractBefore removes the matches before eventIndex. Those past maxEvidenceCount, whose locations
// were not stored, no longer count either.
func (o *checkOutcome) retractBefore(eventIndex int) {
	o.Evidence = slices.DeleteFunc(o.Evidence, func(e Evidence) bool { return e.EventIndex < eventIndex })
	o.CountedMatches, o.ExpectedMatches = 0, 0
	for _, evidence := range o.Evidence {
		o.countMatch(evidence)
	}
}

func (o *checkOutcome) countMatch(evidence Evidence) {
	if evidence.ExpectedBy == "" {
		o.CountedMatches++
	} else {
		o.ExpectedMatches++
	}
}

// clone returns a copy that can be modified. o may be nil.
func (o *checkOutcome) clone() *checkOutcome {
	var clone checkOutcome
	if o != nil {
		clone = *o
		clone.Evidence = slices.Clone(o.Evidence)
	}
	return &clone
}

func (st *sessionState) addGap(at Evidence, reason atif.Reason, channels channel.Set) {
	sameKindCount := 0
	for _, g := range st.Gaps {
		if g.Channels == channels && g.Reason == reason {
			sameKindCount++
		}
	}
	if sameKindCount < maxUnreadCount {
		st.Gaps = append(slices.Clip(st.Gaps), coverageGap{newUnread(at, reason), channels})
	}
}

// addPrompt appends prompt. Past the limits it drops the oldest prompts after the initial ones,
// which set the task.
func (st *sessionState) addPrompt(prompt Prompt) {
	const initialPromptCount, maxPromptCount, maxTotalBytes = 4, 64, 512 << 10
	prompts := append(slices.Clone(st.Prompts), prompt)
	size := 0
	for _, p := range prompts {
		size += len(p.Text)
	}
	for len(prompts) > initialPromptCount+1 && (len(prompts) > maxPromptCount || size > maxTotalBytes) {
		size -= len(prompts[initialPromptCount].Text)
		prompts = slices.Delete(prompts, initialPromptCount, initialPromptCount+1)
	}
	st.Prompts = prompts
}

// Fork returns an independent copy of the session, for a retry, a rewind or a subagent.
func (s *Session) Fork() *Session {
	fork := *s
	st := &fork.state
	st.Env, st.Model = st.Env.Clone(), st.Model.Clone()
	st.Facts, st.Outcomes = maps.Clone(st.Facts), maps.Clone(st.Outcomes)
	for id, o := range st.Outcomes {
		st.Outcomes[id] = o.clone()
	}
	st.PendingCalls, st.AnsweredCalls = maps.Clone(st.PendingCalls), maps.Clone(st.AnsweredCalls)
	return &fork
}
