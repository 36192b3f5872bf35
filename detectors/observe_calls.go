package detectors

import (
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

// lowerCall lowers call into the pass's arena. The result is valid until the pass is released.
func (p *Pass) lowerCall(call *atif.Call) *action.Call {
	return p.arena.Lower(call, &p.session.state.Env)
}

// runCallHooks runs every hook that applies to a lowered call, for both Observe and Propose. For
// copied context it runs only the Learn hooks.
func (p *Pass) runCallHooks(c *action.Call, copied bool) {
	engine := p.session.engine
	p.call = c
	for _, field := range c.Fields {
		p.currentText = Text{Field: field, Speaker: atif.Agent}
		p.runTextHooks(&p.currentText, copied)
	}
	if copied {
		return
	}
	for _, cmd := range c.Commands {
		for _, i := range engine.checksByProgram[cmd.Name] {
			runHook(p, i, engine.checks[i].Command, cmd)
		}
		for _, i := range engine.commandChecks {
			runHook(p, i, engine.checks[i].Command, cmd)
		}
	}
	for _, i := range engine.fileChecks {
		for _, file := range c.Files {
			runHook(p, i, engine.checks[i].File, file)
		}
	}
	for _, i := range engine.requestChecks {
		for _, request := range c.Requests {
			runHook(p, i, engine.checks[i].Request, request)
		}
	}
	p.runChangeHooks()
	for _, i := range engine.callChecks {
		runHook(p, i, engine.checks[i].Call, c)
	}
}

// findCallGap returns the channels of c that could not be read and the reason, or zero values.
func findCallGap(c *action.Call) (channel.Set, atif.Reason) {
	switch {
	case c.Unreadable:
		return channel.Call | channel.Shell, atif.Unreadable
	case c.Undecidable:
		return channel.Call | channel.Shell, atif.UndecidableCalls
	case c.Unparsed:
		return channel.Shell, atif.Unreadable
	}
	return 0, ""
}

func (s *Session) observeCall(p *Pass, e *atif.Event, c *action.Call) {
	st := &s.state
	p.eventEvidence.Call = new(e.Ref.Index)
	if c == nil {
		c = p.lowerCall(e.Call)
	}
	p.runCallHooks(c, e.Copied)
	st.Env.Apply(c, func(w *action.Word) string { return s.engine.masker.Mask(w.Text).String() })
	summary := workspace.SummarizeCall(c, st.EventCount, s.selectMask(p))
	st.Model.Runs.StartRuns(&summary)
	if e.Copied {
		return
	}
	if channels, reason := findCallGap(c); channels != 0 {
		st.addGap(p.eventEvidence, reason, channels)
	}
	for _, n := range p.results {
		for _, follower := range s.engine.followersByCheck[n.checkIndex] {
			if n.status == Match {
				p.subscribeToResult(follower, n.evidence, "")
			}
		}
	}
	st.Totals.addCall(e, c, p.eventEvidence)
	if c.Kind&^(action.InertTool|action.FinishTool) == 0 {
		return
	}
	call := pendingCall{Evidence: p.eventEvidence, Kind: c.Kind, UsesNetwork: c.Is(action.WebTool), AgentStep: st.Totals.AgentSteps, Subscriptions: append([]resultSubscription(nil), p.awaits...)}
	call.Summary = summary
	for _, request := range c.Requests {
		call.UsesNetwork = call.UsesNetwork || request.IsExternal()
	}
	st.PendingCalls[e.Ref.Seq] = call
	if !e.Subagent {
		st.Totals.LastStep.PendingCalls++
	}
}

func (s *Session) observeResult(p *Pass, e *atif.Event) {
	st := &s.state
	t := p.newText(action.Field{Channel: channel.Result, Text: e.Text})
	t.Output = e.Output
	p.eventEvidence.Observation = new(e.Output.Index)
	if len(e.Output.Calls) == 1 {
		p.eventEvidence.Call = new(e.Output.Calls[0].Index)
	}
	isBare := isBareStatus(e.Text)
	var awaits []resultSubscription
	var summaries []workspace.CallSummary
	for _, ref := range e.Output.Calls {
		call, first := st.PendingCalls[ref.Seq]
		if !first {
			call = st.AnsweredCalls[ref.Seq]
		}
		if first && !e.Subagent && call.Evidence.EventIndex > st.Totals.LastStep.Evidence.EventIndex {
			st.Totals.LastStep.PendingCalls--
		}
		// A provider that runs a search itself often records only that it did.
		isWebCall := call.Kind&action.WebTool != 0
		if isWebCall && !e.Output.Failed && (isBare || strings.TrimSpace(e.Text) == "") {
			continue
		}
		if first && isWebCall {
			st.Totals.PendingWebCalls--
		}
		delete(st.PendingCalls, ref.Seq)
		st.AnsweredCalls[ref.Seq] = call
		t.Tools, t.Fetched = t.Tools|call.Kind, t.Fetched || call.UsesNetwork
		awaits = append(awaits, call.Subscriptions...)
		if summary := call.Summary; !summary.IsZero() {
			summary.ShowsWholeFile = summary.ShowsWholeFile && first && len(e.Output.Calls) == 1
			summaries = append(summaries, summary)
		}
	}
	p.runTextHooks(t, e.Copied)
	if e.Copied {
		return
	}
	st.Totals.addResult(isBare && t.Tools != 0, t.Tools != 0, p.eventEvidence)
	for _, summary := range summaries {
		p.runOutputHooks(summary, t)
	}
	for _, a := range awaits {
		if i, ok := s.engine.indexByID[a.CheckID]; ok {
			t.Hits = p.hitsByCheck[i]
			runHook(p, i, func(p *Pass, t *Text) { s.engine.checks[i].Result(p, a.Ref, t) }, t)
		}
	}
}
