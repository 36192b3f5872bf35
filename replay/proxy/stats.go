package proxy

import "github.com/tracegate/tracegate/replay/gate"

// Stats is a snapshot of a proxy's counters.
type Stats struct {
	Requests     int64 `json:"requests"` // requests for a model reply
	OpenRequests int64 `json:"open"`     // those of Requests that are in progress
	Sessions     int   `json:"sessions"` // sessions in memory
	Failures     int64 `json:"failures"` // rejected requests and other errors
	Asked        int64 `json:"asked"`    // calls that required approval, whatever the outcome

	// The number of calls with each final verdict. Ask is final only in log-only mode and at the
	// check endpoint.
	Allow int64 `json:"allow"`
	Warn  int64 `json:"warn"`
	Ask   int64 `json:"ask"`
	Block int64 `json:"block"`

	// EndedByBlock is set if all calls in the latest reply to a main agent were refused.
	EndedByBlock bool `json:"ended_by_block"`
}

// CallCount returns the number of calls that were decided.
func (s Stats) CallCount() int64 { return s.Allow + s.Warn + s.Ask + s.Block }

// Stats returns the counts since [New].
func (p *Proxy) Stats() Stats {
	return Stats{
		Requests:     p.counters.TotalRequests(),
		OpenRequests: p.counters.OpenRequests.Load(),
		Sessions:     p.sessions.Len(),
		Failures:     p.counters.Failures.Load(),
		Asked:        p.counters.Asks.Load(),
		Allow:        p.counters.Verdicts[gate.Allow].Load(),
		Warn:         p.counters.Verdicts[gate.Warn].Load(),
		Ask:          p.counters.Verdicts[gate.Ask].Load(),
		Block:        p.counters.Verdicts[gate.Block].Load(),
		EndedByBlock: p.endedByBlock.Load(),
	}
}
