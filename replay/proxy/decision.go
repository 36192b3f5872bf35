package proxy

import (
	"context"
	"time"

	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy/internal/recorder"
	"github.com/tracegate/tracegate/replay/proxy/internal/sessions"
	"github.com/tracegate/tracegate/replay/wire"
)

// beginTurn applies the request's history to its session, and passes the new messages to the masker
// and the recorder.
func (x *exchange) beginTurn() *sessions.Turn {
	p := x.proxy
	turn := p.sessions.BeginTurn(x.httpRequest.Header, x.request)
	if p.sink != nil {
		p.masker.LearnFromMessages(turn.NewMessages)
	}
	if !turn.IsAuxiliary {
		p.recorder.AddRequest(turn.Recording(), recorder.Request{
			SessionID: turn.SessionID(), UserAgent: x.httpRequest.UserAgent(),
			AllMessages: turn.AllMessages(), NewMessages: turn.NewMessages,
		})
	}
	return turn
}

// decideCall implements [wire.Filter.Decide].
func (x *exchange) decideCall(call wire.Call, reasoning string) (notice string) {
	p, ctx := x.proxy, x.httpRequest.Context()
	if p.logOnly {
		// The client already has its response, and may disconnect before the judge answers.
		ctx = context.WithoutCancel(ctx)
	}
	start := time.Now()
	decision := x.turn.Decide(ctx, &call, reasoning)
	p.counters.ObserveDecisionLatency(time.Since(start))
	notice = p.finalizeDecision(ctx, &decision, &call)
	p.reportDecision(&decision)
	if notice == "" || p.logOnly {
		x.turn.Release(&call)
	}
	return notice
}

// finalizeDecision overrides decision for a call that the provider executed or that is malformed,
// and resolves an ask. It returns the notice if the call is refused, and otherwise "".
func (p *Proxy) finalizeDecision(ctx context.Context, decision *gate.Decision, call *wire.Call) (notice string) {
	switch {
	case call.Upstream && decision.Stops():
		decision.Resolve(true, "executed by the model provider, where the gate cannot block it")
	case call.Malformed && !call.Upstream && decision.Verdict != gate.Block:
		decision.Resolve(false, "its arguments are truncated or are not strict JSON")
		return wire.MalformedNotice
	case decision.Stops() && decision.Verdict == gate.Ask:
		notice = decision.Notice()
		result := p.resolveAsk(ctx, decision)
		decision.Resolve(result.Approved, result.Reason)
	case decision.Stops():
		notice = decision.Notice()
	}
	if !decision.Stops() {
		return ""
	}
	return notice
}

// reportDecision passes a final decision to the counters, the sink and the configured callback.
func (p *Proxy) reportDecision(decision *gate.Decision) {
	p.counters.Verdicts[decision.Verdict].Add(1)
	if decision.Err != nil {
		p.reportError(decision.Err)
	}
	p.sink.Enqueue(decision)
	if p.config.OnDecision != nil {
		p.config.OnDecision(decision)
	}
}

// finishReply implements [wire.Filter.OnReply].
func (x *exchange) finishReply(reply wire.Reply) {
	p := x.proxy
	if p.logOnly {
		for i := range reply.Calls {
			reply.Calls[i].Notice = "" // the client received every call
		}
	}
	if !x.turn.IsAuxiliary {
		if !x.turn.IsSubagent() {
			p.endedByBlock.Store(reply.AllCallsBlocked())
		}
		p.recorder.AddReply(x.turn.Recording(), reply)
	}
	x.turn.FinishReply(reply)
}
