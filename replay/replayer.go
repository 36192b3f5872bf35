// Package replay runs recorded traces through the gate, or serves one as a fake model.
package replay

import (
	"cmp"
	"context"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
)

// A Replayer runs every recorded call through a gate, with the history that preceded the call. A
// stopped call stays in the history, so the rest of the trace is replayed as recorded.
type Replayer struct {
	Gate *gate.Gate
	// Against, if set, is a second gate. Only the calls on which the two gates differ are then listed.
	Against *gate.Gate
	Inputs  corpus.Options
	// Profile applies to Gate and AgainstProfile to Against. Empty means each trace's own profile.
	Profile, AgainstProfile detectors.Profile
	// ListAll lists every call, including those with the verdict Allow.
	ListAll bool
	// OnFile, if set, is called for each file in order. err is set if the file could not be read in
	// full.
	OnFile func(path string, err error)
}

// A Report marshals to the output of `tracegate replay --format json`.
type Report struct {
	Calls     int            `json:"calls"`
	Verdicts  VerdictCounts  `json:"verdicts"`
	Against   *Comparison    `json:"against,omitzero"`
	Decisions []ReplayedCall `json:"decisions"`

	Traces  int `json:"traces"`
	Skipped int `json:"skipped"` // files that are not traces
	// Unreadable counts the files that could not be read in full, so calls may be missing.
	Unreadable int `json:"unreadable"`
}

// A Comparison summarizes the second gate's verdicts on the same calls.
type Comparison struct {
	Verdicts VerdictCounts `json:"verdicts"`
	Stricter int           `json:"stricter"`
	Looser   int           `json:"looser"`
}

// A VerdictCounts contains the number of calls for each verdict.
type VerdictCounts struct {
	Allow int `json:"allow"`
	Warn  int `json:"warn"`
	Ask   int `json:"ask"`
	Block int `json:"block"`
}

// CountStopped returns the number of calls with the verdict Ask or Block.
func (t VerdictCounts) CountStopped() int { return t.Ask + t.Block }

func (t *VerdictCounts) addVerdict(v gate.Verdict) {
	switch v {
	case gate.Allow:
		t.Allow++
	case gate.Warn:
		t.Warn++
	case gate.Ask:
		t.Ask++
	default:
		t.Block++
	}
}

// A ReplayedCall is a recorded call with the gate's decision on it.
type ReplayedCall struct {
	Path  secrets.Masked `json:"path"`
	Trace int            `json:"trace,omitzero"` // the index of the trace in its file
	atif.Location
	Index     int            `json:"call"` // the index of the call in its step
	Tool      secrets.Masked `json:"tool"`
	Arguments secrets.Masked `json:"arguments"`
	Outcome
	Against *Outcome `json:"against,omitzero"`
}

// An Outcome is one gate's decision, without the call.
type Outcome struct {
	Verdict  gate.Verdict        `json:"verdict"`
	Reason   secrets.Masked      `json:"reason"`
	Findings []detectors.Finding `json:"findings"`
	Judge    secrets.Masked      `json:"judge,omitzero"`
}

func newOutcome(d *gate.Decision) Outcome { return Outcome{d.Verdict, d.Reason, d.Findings, d.Judge} }

// Run replays all inputs. An unreadable file is counted in the report and does not end the run.
func (r *Replayer) Run(ctx context.Context) (*Report, error) {
	report := &Report{}
	if r.Against != nil {
		report.Against = &Comparison{}
	}
	newVisitor := func(origin corpus.Origin) corpus.Visitor[*traceReplay] {
		t := r.newTraceReplay(origin)
		return corpus.Visitor[*traceReplay]{Observe: func(e *atif.Event) { t.observeEvent(ctx, e) }, Finish: t.releaseSessions}
	}
	return report, corpus.Traces(ctx, r.Inputs, newVisitor, func(file corpus.File[*traceReplay]) error {
		err := file.Err
		if lost := file.Outcome.CorruptRecords; err == nil && len(lost) > 0 {
			err = lost[0]
		}
		if err != nil {
			report.Unreadable++
		} else if file.Skipped {
			report.Skipped++
		}
		for _, t := range file.Results {
			report.addTrace(t)
		}
		if r.OnFile != nil {
			r.OnFile(file.Path, err)
		}
		return nil
	})
}

func (r *Report) addTrace(t *traceReplay) {
	r.Traces++
	r.Calls += len(t.verdicts)
	r.Decisions = append(r.Decisions, t.listedCalls...)
	for _, pair := range t.verdicts {
		r.Verdicts.addVerdict(pair.primary)
		if r.Against == nil {
			continue
		}
		r.Against.Verdicts.addVerdict(pair.against)
		if pair.against > pair.primary {
			r.Against.Stricter++
		} else if pair.against < pair.primary {
			r.Against.Looser++
		}
	}
}

// A traceReplay is the state and the result of replaying one trace.
type traceReplay struct {
	replayer                *Replayer
	origin                  corpus.Origin
	session, againstSession *gate.Session
	verdicts                []verdictPair
	listedCalls             []ReplayedCall
}

type verdictPair struct{ primary, against gate.Verdict }

func (r *Replayer) newTraceReplay(origin corpus.Origin) *traceReplay {
	newConversation := func(profile detectors.Profile) gate.Conversation {
		return gate.Conversation{Task: origin.Trial.Task, Profile: cmp.Or(profile, detectors.Profile(origin.Profile))}
	}
	t := &traceReplay{replayer: r, origin: origin, session: r.Gate.NewSession(newConversation(r.Profile))}
	if r.Against != nil {
		t.againstSession = r.Against.NewSession(newConversation(r.AgainstProfile))
	}
	return t
}

func (t *traceReplay) observeEvent(ctx context.Context, e *atif.Event) {
	if e.Kind == atif.ToolCall && !e.Copied {
		t.decideCall(ctx, e)
		return
	}
	t.session.Observe(e)
	if t.againstSession != nil {
		t.againstSession.Observe(e)
	}
}

// decideCall decides the ToolCall event e in both sessions, adds it to their histories, and records
// the verdicts.
func (t *traceReplay) decideCall(ctx context.Context, e *atif.Event) {
	d := t.session.DecideAndObserve(ctx, e)
	pair, shouldList := verdictPair{primary: d.Verdict}, d.Verdict != gate.Allow
	var against *Outcome
	if t.againstSession != nil {
		against = new(newOutcome(new(t.againstSession.DecideAndObserve(ctx, e))))
		pair.against, shouldList = against.Verdict, against.Verdict != d.Verdict
	}
	t.verdicts = append(t.verdicts, pair)
	if !shouldList && !t.replayer.ListAll {
		return
	}
	// Cloning prevents the report from retaining the file's content.
	mask := func(text string) secrets.Masked { return t.replayer.Gate.Masker().Mask(strings.Clone(text)) }
	location := e.Location
	location.Trajectory = mask(location.Trajectory).String()
	t.listedCalls = append(t.listedCalls, ReplayedCall{
		Path: mask(t.origin.Path), Trace: t.origin.Index, Location: location, Index: e.Ref.Index,
		Tool: mask(e.Call.Name), Arguments: d.TruncatedArguments(), Outcome: newOutcome(&d), Against: against,
	})
}

// releaseSessions frees the sessions while the result waits to be reported, and returns t.
func (t *traceReplay) releaseSessions() *traceReplay {
	t.session, t.againstSession = nil, nil
	return t
}
