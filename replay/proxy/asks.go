package proxy

import (
	"context"
	"time"

	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/journal"
	"github.com/tracegate/tracegate/replay/proxy/internal/approvals"
)

// An Ask is a call that waits for a person's approval.
type Ask struct {
	// ID is the id of the call's journal entry or, without a journal, a sequence number.
	ID int64 `json:"id"`
	// Expires is the time at which the call is blocked if it has no answer.
	Expires time.Time      `json:"expires"`
	Entry   *journal.Entry `json:"call"`
}

// PendingAsks returns the calls that wait for approval, oldest first.
func (p *Proxy) PendingAsks() []Ask {
	requests := p.approvals.List()
	asks := make([]Ask, len(requests))
	for i, request := range requests {
		asks[i] = Ask(request)
	}
	return asks
}

// AnswerAsk approves or denies the call with id, and reports whether it was still waiting.
func (p *Proxy) AnswerAsk(id int64, approved bool) bool { return p.approvals.Answer(id, approved) }

// resolveAsk applies the OnAsk policy to decision. Under AskWait it blocks until there is a result.
func (p *Proxy) resolveAsk(ctx context.Context, decision *gate.Decision) approvals.Result {
	p.counters.Asks.Add(1)
	switch p.config.OnAsk {
	case AskAllow:
		return approvals.Result{Approved: true, Reason: "allowed without asking"}
	case AskWait:
		return p.approvals.Wait(ctx, decision.ID, decision.BuildJournalEntry(), p.config.AskTimeout, func(request approvals.Request) {
			p.sink.Enqueue(decision)
			if p.config.OnAskPending != nil {
				p.config.OnAskPending(Ask(request))
			}
		})
	default:
		return approvals.Result{Reason: "nobody was there to ask"}
	}
}
