package gate

import (
	"context"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
)

// An inspectionVisitor receives a lowered call and the engine's findings on it.
type inspectionVisitor = func(lowered *action.Call, findings []detectors.Finding)

// Decide returns the decision on call as the conversation's next call, and journals it. It does not
// modify the session. It waits only for the judge, which ctx can cancel.
func (s *Session) Decide(ctx context.Context, call *atif.Call) Decision {
	return s.decideCall(ctx, call, func(visit inspectionVisitor) { s.history.Inspect(call, visit) })
}

// DecideAndObserve is Decide(ctx, e.Call) followed by Observe(e), for a call that is part of the
// history regardless of its verdict. It lowers the call only once. e must be a ToolCall event.
func (s *Session) DecideAndObserve(ctx context.Context, e *atif.Event) Decision {
	isObserved := false
	d := s.decideCall(ctx, e.Call, func(visit inspectionVisitor) {
		s.history.InspectAndObserve(e, visit)
		isObserved = true
	})
	if !isObserved {
		s.Observe(e)
	}
	return d
}

// decideCall implements Decide. inspect must pass the engine's results for call to its argument; it
// is not called if call is oversize.
func (s *Session) decideCall(ctx context.Context, call *atif.Call, inspect func(inspectionVisitor)) Decision {
	g := s.gate
	d := Decision{LogOnly: g.config.LogOnly, gate: g, call: *call, session: s.takeSnapshot()}
	isInspected := false
	if d.isOversize() {
		d.addFindings(newBuiltinFinding(OversizeCallID, "Call too large to check", detectors.Unknown))
	} else {
		d.runWithRecover(func() {
			inspect(func(lowered *action.Call, findings []detectors.Finding) {
				d.addFindings(append(s.checkToolPolicy(call.Name, lowered), slices.DeleteFunc(findings, g.isIgnoredFinding)...)...)
				isInspected = true
			})
			s.applyAllowanceOrJudge(ctx, &d)
		})
	}
	if !isInspected {
		d.runWithRecover(func() { d.addFindings(s.checkToolPolicy(call.Name, nil)...) })
	}
	d.runWithRecover(d.writeJournalEntry)
	return d
}

// applyAllowanceOrJudge applies a stored allowance to a stopped call, and otherwise consults the
// judge. An allowance also overrides a stop that only the judge caused.
func (s *Session) applyAllowanceOrJudge(ctx context.Context, d *Decision) {
	stoppedByChecks := d.Verdict.Stops()
	if stoppedByChecks && d.applyAllowance() {
		return
	}
	s.applyJudge(ctx, d)
	if d.Verdict.Stops() && !stoppedByChecks {
		d.applyAllowance()
	}
}
