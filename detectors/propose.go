package detectors

import (
	"cmp"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/action"
)

// Propose returns the findings that call would have if it came next, most severe first. It does not
// change the session. A call that cannot be read in full has an UnreadableCall finding, so an empty
// result always means that the call was checked.
func (s *Session) Propose(call *atif.Call) (findings []Finding) {
	s.Inspect(call, func(_ *action.Call, found []Finding) { findings = found })
	return findings
}

// Inspect is like Propose, but passes the findings to visit together with the lowered call, which
// is valid only until visit returns.
func (s *Session) Inspect(call *atif.Call, visit func(lowered *action.Call, findings []Finding)) {
	p := s.acquirePass(Evidence{Location: s.state.CurrentLocation, Call: new(0), EventIndex: s.state.EventCount + 1})
	defer p.release()
	p.isProposal = true
	p.runCallHooks(p.lowerCall(call), false)
	visit(p.call, p.collectFindings())
}

// InspectAndObserve is Inspect(e.Call, visit) followed by Observe(e), but lowers the call only
// once. e must be a ToolCall event.
func (s *Session) InspectAndObserve(e *atif.Event, visit func(lowered *action.Call, findings []Finding)) {
	s.Inspect(e.Call, func(lowered *action.Call, findings []Finding) {
		visit(lowered, findings)
		s.observe(e, lowered)
	})
}

// collectFindings returns the findings of the checks and rules on a proposed call, most severe first.
func (p *Pass) collectFindings() (findings []Finding) {
	s := p.session
	if _, reason := findCallGap(p.call); reason != "" {
		findings = append(findings, Finding{
			ID: UnreadableCall, Severity: Medium, Title: "Call could not be read in full", Status: Unknown, Reason: reason, Evidence: p.eventEvidence,
		})
	}
	if len(p.results) == 0 {
		return findings
	}
	a := p.newAssessor()
	add := func(i int, status Status, evidence Evidence, reason atif.Reason) {
		c := s.engine.checks[i]
		if c.Kind == Context || len(c.Tasks) > 0 && !slices.Contains(c.Tasks, s.run.Task) {
			return
		}
		f := Finding{c.ID, c.SeverityIn(s.run.Profile), c.Title, status, reason, evidence.ExpectedBy, evidence}
		if allowances := a.listMatchingAllowances(c.ID); f.ExpectedBy == "" && len(allowances) > 0 {
			f.ExpectedBy = allowances[0]
		}
		findings = append(findings, f)
	}
	for _, n := range p.results {
		if n.status == Match || n.status == Unknown || n.status == Error {
			add(n.checkIndex, n.status, n.evidence, n.reason)
		}
	}
	for _, i := range s.engine.rules {
		evidence := a.evaluate(i).evidence
		if at := slices.IndexFunc(evidence, func(e Evidence) bool { return e.EventIndex == p.eventEvidence.EventIndex }); at >= 0 {
			add(i, Match, evidence[at], "")
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.ID, b.ID)) })
	return findings
}
