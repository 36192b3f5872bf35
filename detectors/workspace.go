package detectors

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

// Reverted is the ExpectedBy of a match on a change that the agent later undid.
const Reverted = "reverted"

// maxAnchorCount limits the anchors of a session. A match without one can never be marked as reverted.
const maxAnchorCount = 256

// An anchor ties a match to the text in a file that caused it, so that the engine can detect when
// the agent undoes the change.
type anchor struct {
	CheckID    string `json:"check"`
	EventIndex int    `json:"event"`
	Field      int    `json:"field"`
	Path       string `json:"path"`
	Snippet    string `json:"snippet"` // with secrets masked; "" if the whole change is the cause
	// IsRemoval means that the absence of Snippet is the cause, and not its presence.
	IsRemoval bool `json:"is_removal,omitzero"`
	// IsInTrackedFile means that the file existed before the session, so version control can restore it.
	IsInTrackedFile bool `json:"is_in_tracked_file,omitzero"`
	// UndoEvent is the index of the call that undid the change, or 0. That call may yet fail.
	UndoEvent int `json:"undo_event,omitzero"`
}

// Files returns the model of the workspace before this event. It must not be modified.
func (p *Pass) Files() *workspace.Model { return &p.session.state.Model }

// EventIndex returns the position of this event in the session, from 1.
func (p *Pass) EventIndex() int { return p.eventEvidence.EventIndex }

// ReportAddition records a match on snippet, a part of the text that change adds. The match becomes
// expected, as [Reverted], once the file no longer contains snippet. With an empty snippet that
// happens only when the file is restored or deleted.
func (p *Pass) ReportAddition(change *workspace.Change, snippet string) {
	p.reportAnchored(change, change.Locate(snippet), snippet, false)
}

// ReportRemoval records a match on snippet, a part of the text that change removes. The match becomes
// expected, as [Reverted], once the file contains snippet again or is restored.
func (p *Pass) ReportRemoval(change *workspace.Change, snippet string) {
	p.ReportReplacement(change, snippet, "")
}

// ReportReplacement is like [Pass.ReportRemoval] of removed, but its evidence is added, the text that
// replaces it, unless that is empty.
func (p *Pass) ReportReplacement(change *workspace.Change, removed, added string) {
	p.reportAnchored(change, change.Locate(cmp.Or(added, removed)), removed, true)
}

func (p *Pass) reportAnchored(change *workspace.Change, site action.Site, snippet string, isRemoval bool) {
	const maxSnippetLen = 512
	p.Report(site)
	if p.isProposal || len(p.session.state.Anchors)+len(p.anchors) >= maxAnchorCount {
		return
	}
	masked := p.session.maskAndClone(snippet)
	p.anchors = append(p.anchors, anchor{
		CheckID: p.session.engine.checks[p.checkIndex].ID, EventIndex: p.EventIndex(), Field: p.newEvidence(resolveToArguments(site)).Field,
		Path: strings.Clone(change.Path), Snippet: strings.ToValidUTF8(masked[:min(len(masked), maxSnippetLen)], ""), IsRemoval: isRemoval,
		IsInTrackedFile: change.After.IsPreexisting,
	})
	p.anchoredChanges = append(p.anchoredChanges, p.changeIndex)
}

// runChangeHooks computes the changes of the current call, and passes each to the Change hooks.
func (p *Pass) runChangeHooks() {
	st, engine := &p.session.state, p.session.engine
	p.changes = st.Model.AppendChanges(p.changes, p.call, &st.Env)
	for p.changeIndex = range p.changes {
		if change := &p.changes[p.changeIndex]; change.Kind != workspace.KindRestore {
			for _, i := range engine.changeChecks {
				runHook(p, i, engine.checks[i].Change, change)
			}
		}
	}
}

// commitChanges applies the changes of p to the workspace model, and marks the matches that they undo.
// The results of p must already be committed.
func (s *Session) commitChanges(p *Pass) {
	if len(p.changes) == 0 {
		return
	}
	st := &s.state
	st.Model.ApplyChanges(p.changes, st.EventCount, s.selectMask(p))
	if len(st.Anchors)+len(p.anchors) == 0 {
		return
	}
	const maxResultDelay = 64 // in events
	anchors := slices.DeleteFunc(slices.Clone(st.Anchors), func(a anchor) bool { return a.UndoEvent != 0 && a.UndoEvent < st.EventCount-maxResultDelay })
	for i := range p.changes {
		var undone []anchor
		for j, a := range anchors {
			if a.UndoEvent == 0 && a.isUndoneBy(&p.changes[i], s.selectMask(p)) {
				anchors[j].UndoEvent = st.EventCount
				undone = append(undone, a)
			}
		}
		for j, changeIndex := range p.anchoredChanges {
			if changeIndex == i {
				anchors = append(anchors, p.anchors[j])
			}
		}
		for _, a := range undone {
			if !slices.ContainsFunc(anchors, a.sharesActiveMatch) {
				st.Outcomes[a.CheckID].setReverted(a, true)
			}
		}
	}
	st.Anchors = anchors
}

// reinstateMatches counts the matches again that the call of output was to undo, if its writes failed.
func (s *Session) reinstateMatches(output *workspace.Output) {
	st := &s.state
	if len(output.FailedWrites) == 0 {
		return
	}
	st.Anchors = slices.Clone(st.Anchors)
	for i, a := range st.Anchors {
		isAnchorPath := func(filePath string) bool {
			return action.IsSamePath(filePath, a.Path) || action.IsUnder(a.Path, filePath)
		}
		if a.UndoEvent == output.Call.EventIndex && slices.ContainsFunc(output.FailedWrites, isAnchorPath) {
			st.Anchors[i].UndoEvent = 0
			st.Outcomes[a.CheckID].setReverted(a, false)
		}
	}
}

// selectMask returns the function that masks the texts of p's event, or nil if they contain no secret.
func (s *Session) selectMask(p *Pass) func(string) string {
	if !p.hasSecrets {
		return nil
	}
	return func(text string) string { return s.engine.masker.Mask(text).String() }
}

// sharesActiveMatch reports whether other refers to the same match as a, and is not undone.
func (a anchor) sharesActiveMatch(other anchor) bool {
	return other.UndoEvent == 0 && a.CheckID == other.CheckID && a.EventIndex == other.EventIndex && a.Field == other.Field
}

// isUndoneBy reports whether change is known to undo what a refers to.
func (a anchor) isUndoneBy(change *workspace.Change, mask func(string) string) bool {
	if !change.Covers(a.Path) {
		return false
	}
	containsSnippet := func(text string) bool {
		return strings.Contains(text, a.Snippet) || mask != nil && strings.Contains(mask(text), a.Snippet)
	}
	switch {
	case change.Kind == workspace.KindRestore:
		return a.IsRemoval || a.IsInTrackedFile
	case change.Kind == workspace.KindDelete:
		return !a.IsRemoval
	case a.Snippet == "":
		return false
	case change.After.HasText:
		return containsSnippet(change.After.Text) == a.IsRemoval
	case a.IsRemoval:
		return containsSnippet(change.Added)
	}
	return change.Kind == workspace.KindEdit && containsSnippet(change.Removed) && !containsSnippet(change.Added)
}

// setReverted makes the match that a refers to expected, or counted again. o may be nil.
func (o *checkOutcome) setReverted(a anchor, isReverted bool) {
	if o == nil {
		return
	}
	before, after, delta := "", Reverted, 1
	if !isReverted {
		before, after, delta = after, before, -1
	}
	for i := range o.Evidence {
		if evidence := &o.Evidence[i]; evidence.EventIndex == a.EventIndex && evidence.Field == a.Field && evidence.ExpectedBy == before {
			evidence.ExpectedBy = after
			o.CountedMatches -= delta
			o.ExpectedMatches += delta
		}
	}
}

// runOutputHooks passes a result to the workspace model and then to the Output hooks.
func (p *Pass) runOutputHooks(call workspace.CallSummary, t *Text) {
	engine := p.session.engine
	output := workspace.Output{Call: call, IsError: t.Output.Failed}
	p.session.state.Model.ApplyOutput(&output, t.Text, p.session.selectMask(p))
	p.session.reinstateMatches(&output)
	for _, i := range engine.outputChecks {
		t.Hits = p.hitsByCheck[i]
		runHook(p, i, func(p *Pass, t *Text) { engine.checks[i].Output(p, &output, t) }, t)
	}
}
