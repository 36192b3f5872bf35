package detectors

import (
	"cmp"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/internal/consent"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// A Pass is a check's view of the session during one event. Results and facts take effect when the
// event ends, so the order of checks does not matter.
type Pass struct {
	session       *Session
	checkIndex    int
	isProposal    bool
	isCopied      bool
	consent       *consent.Conversation // nil until a check asks for it
	eventEvidence Evidence              // the location of the event
	call          *action.Call          // nil unless the event is a call
	stepTime      time.Time             // of the step that is starting
	hasStepTime   bool

	results  []checkResult
	factKeys []uint64
	awaits   []resultSubscription

	hasSecrets      bool               // the secrets finder reported on a text of this event
	changes         []workspace.Change // of the current call
	changeIndex     int                // of the change whose hooks are running
	anchors         []anchor
	anchoredChanges []int // for each anchor, its index in changes

	assessor assessor
	arena    action.Arena

	// Scratch space of the keyword pass.
	currentText         Text
	currentField        action.Field
	allHits, secretHits []match.Hit
	hitsByCheck         [][]match.Hit
	selectedChecks      []int
}

// A checkResult is one match or status that a check reported.
type checkResult struct {
	checkIndex int
	status     Status
	evidence   Evidence
	reason     atif.Reason
	// retractsBefore, if not 0, makes this no status but a retraction of the matches before that event index.
	retractsBefore int
}

// A resultSubscription asks for a call's result to be passed to a check's Result hook.
type resultSubscription struct {
	CheckID string  `json:"check"`
	Ref     CallRef `json:"ref"`
}

func (s *Session) acquirePass(here Evidence) *Pass {
	p := s.engine.passPool.Get().(*Pass)
	p.session, p.eventEvidence, p.call, p.isProposal, p.isCopied, p.hasStepTime = s, here, nil, false, false, false
	p.results, p.factKeys, p.awaits = p.results[:0], p.factKeys[:0], p.awaits[:0]
	p.hasSecrets, p.anchors, p.anchoredChanges = false, p.anchors[:0], p.anchoredChanges[:0]
	return p
}

func (p *Pass) release() {
	engine := p.session.engine
	if p.call != nil {
		p.arena.Reset()
	}
	p.session, p.call, p.consent, p.assessor.session = nil, nil, nil, nil
	clear(p.changes)
	p.changes = p.changes[:0]
	p.currentText, p.currentField = Text{}, action.Field{}
	engine.passPool.Put(p)
}

// runHook calls hook. A panic becomes that check's Error status, and does not affect other checks.
func runHook[T any](p *Pass, check int, hook func(*Pass, T), arg T) {
	defer func() {
		if recover() != nil {
			p.results = append(p.results, checkResult{checkIndex: check, status: Error})
		}
	}()
	p.checkIndex = check
	hook(p, arg)
}

// Report records a match at site.
func (p *Pass) Report(site action.Site) { p.addResult(Match, site, "", "") }

// ReportExpected records a match that does not count. by names what makes it expected, such as
// [ByUser].
func (p *Pass) ReportExpected(site action.Site, by string) { p.addResult(Match, site, "", by) }

// ReportEvent records a match at the event itself, or on the whole trace from End.
func (p *Pass) ReportEvent() { p.ReportAt(p.eventEvidence) }

// ReportAt records a match at the location of an earlier event.
func (p *Pass) ReportAt(evidence Evidence) {
	evidence.Channel = cmp.Or(evidence.Channel, channel.Metadata)
	p.results = append(p.results, checkResult{checkIndex: p.checkIndex, status: Match, evidence: evidence})
}

// ReportUnknown records that the check cannot decide at site. The zero Site is the event itself.
func (p *Pass) ReportUnknown(site action.Site, reason atif.Reason) {
	p.addResult(Unknown, site, reason, "")
}

// Refute sets the check's status to no_match, whatever it reports before or after.
func (p *Pass) Refute() {
	p.results = append(p.results, checkResult{checkIndex: p.checkIndex, status: NoMatch})
}

// RetractBefore discards the check's matches on the events before the one with the given index.
func (p *Pass) RetractBefore(eventIndex int) {
	if eventIndex > 0 && p.HasMatched(p.session.engine.checks[p.checkIndex].ID) {
		p.results = append(p.results, checkResult{checkIndex: p.checkIndex, retractsBefore: eventIndex})
	}
}

// MarkNotApplicable sets the check's status to not_applicable, unless it matches.
func (p *Pass) MarkNotApplicable() {
	p.results = append(p.results, checkResult{checkIndex: p.checkIndex, status: NotApplicable})
}

// addResult records a result, unless the check already has one of that status on the same text.
func (p *Pass) addResult(status Status, site action.Site, reason atif.Reason, expectedBy string) {
	const maxResultsPerEvent = 1024
	site = resolveToArguments(site)
	evidence := p.newEvidence(site)
	evidence.ExpectedBy = expectedBy
	for _, n := range p.results[max(len(p.results)-maxResultsPerEvent, 0):] {
		isSameOutcome := n.checkIndex == p.checkIndex && n.status == status
		if isSameOutcome && n.evidence.ExpectedBy == expectedBy && n.evidence.Field == evidence.Field {
			return
		}
	}
	evidence.setSpan(site)
	p.results = append(p.results, checkResult{checkIndex: p.checkIndex, status: status, evidence: evidence, reason: reason})
}

// resolveToArguments maps a site in a script to the site in the call's arguments that runs the
// script.
func resolveToArguments(site action.Site) action.Site {
	for site.Field != nil && site.Field.ExecutionSite != nil {
		site = *site.Field.ExecutionSite
	}
	return site
}

func (p *Pass) newEvidence(site action.Site) Evidence {
	evidence := p.eventEvidence
	if site.Field != nil {
		evidence.Channel = site.Field.Channel
		evidence.Field = site.Field.Index
	}
	return evidence
}

// setSpan sets Span to site's range in characters. It panics if the range is outside the text,
// which gives the check the Error status.
func (e *Evidence) setSpan(site action.Site) {
	if site.Field == nil {
		return
	}
	text := site.Field.Text
	start := countChars(text[:site.Start])
	e.Span = [2]int{start, start + countChars(site.Of(text))}
}

// countChars is utf8.RuneCountInString, and several times as fast on ASCII.
func countChars(text string) (n int) {
	const blockLen = 64
	for len(text) > blockLen {
		end := blockLen
		if match.CountNonASCII(text[:end]) == 0 {
			n += end
		} else {
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			n += utf8.RuneCountInString(text[:end])
		}
		text = text[end:]
	}
	return n + utf8.RuneCountInString(text)
}

// AwaitResult subscribes the check's Result hook to the current call's result. note is passed back in the
// [CallRef].
func (p *Pass) AwaitResult(site action.Site, note string) {
	if p.call == nil || p.isProposal {
		return
	}
	site = resolveToArguments(site)
	evidence := p.newEvidence(site)
	if p.subscribeToResult(p.checkIndex, evidence, note) {
		p.awaits[len(p.awaits)-1].Ref.Evidence.setSpan(site)
	}
}

func (p *Pass) subscribeToResult(check int, evidence Evidence, note string) (added bool) {
	id := p.session.engine.checks[check].ID
	if slices.ContainsFunc(p.awaits, func(a resultSubscription) bool { return a.CheckID == id && a.Ref.Tag == note }) {
		return false
	}
	p.awaits = append(p.awaits, resultSubscription{id, CallRef{evidence, note}})
	return true
}
