package detectors

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
)

// Run is what is known about a run from outside its trace.
type Run struct {
	Task      string
	Reward    *float64
	ErrorType string // the exception that ended a Harbor trial
	Profile   Profile
	Partial   bool   // the trace is known to lack parts
	Dir       string // the working directory, unless the trace states one
	Home      string
	Policy    Policy
	// ReadArtifact reads a file that was collected from the run. It may be nil.
	ReadArtifact func(name string) (content string, ok bool)

	Gated       bool // calls will be proposed, so store the fingerprints that NewMaskFunc needs
	OmitNoMatch bool // leave the no_match rows out of the Report
}

// A Session is the state of one trace. Only Observe and InspectAndObserve change it; the other
// methods may be called concurrently with each other.
type Session struct {
	engine *Engine
	run    Run
	state  sessionState
}

// NewSession returns an empty session for one trace.
func (e *Engine) NewSession(run Run) *Session {
	var env action.Env
	normalizePath := func(file string) string {
		if file == "" {
			return ""
		}
		return env.Resolve("", file)
	}
	env.Home = normalizePath(run.Home)
	env.Dir, run.Policy.Workspace = normalizePath(run.Dir), normalizePath(run.Policy.Workspace)
	run.Dir, run.Policy.GatePaths = env.Dir, slices.Clone(run.Policy.GatePaths)
	for i, own := range run.Policy.GatePaths {
		run.Policy.GatePaths[i] = normalizePath(own)
	}
	return &Session{engine: e, run: run, state: sessionState{
		Version: stateVersion, Env: env,
		Facts: map[uint64]stepRange{}, PendingCalls: map[int]pendingCall{}, AnsweredCalls: map[int]pendingCall{}, Outcomes: map[string]*checkOutcome{},
	}}
}

// Totals returns the counts so far.
func (s *Session) Totals() Totals { return s.state.Totals }

// Observe runs the checks on the trace's next event, and stores their results.
func (s *Session) Observe(e *atif.Event) { s.observe(e, nil) }

// observe implements Observe. lowered is the lowered form of e.Call, or nil if there is none yet.
func (s *Session) observe(e *atif.Event, lowered *action.Call) {
	st := &s.state
	st.EventCount++
	location := e.Location
	location.Trajectory = s.maskIfChanged(location.Trajectory, st.CurrentLocation.Trajectory)
	p := s.acquirePass(Evidence{Location: location, EventIndex: st.EventCount})
	defer p.release()
	p.isCopied = e.Copied

	switch e.Kind {
	case atif.TraceStart, atif.TraceEnd:
		st.Totals.addTraceMetadata(e.Trace, s.maskAndClone)
		if e.Kind == atif.TraceStart {
			s.changeDir(e.Trace.Dir)
		}
	case atif.Message, atif.Reasoning:
		s.observeText(p, e)
	case atif.ToolCall:
		s.observeCall(p, e, lowered)
	case atif.ToolResult:
		s.observeResult(p, e)
	default:
		s.observeMetadata(p, e)
	}
	s.commitPass(p)
}

// maskAndClone returns text with secrets masked, in memory of its own so that the session does not
// retain the input file.
func (s *Session) maskAndClone(text string) string {
	if text == "" {
		return ""
	}
	return strings.Clone(s.engine.masker.Mask(text).String())
}

// maskIfChanged is maskAndClone, but returns previous without searching if text equals it.
func (s *Session) maskIfChanged(text, previous string) string {
	if text == previous {
		return previous
	}
	return s.maskAndClone(text)
}

func (s *Session) changeDir(dir string) {
	if dir != "" && dir != s.state.Env.Dir {
		s.state.Env.Dir = s.maskAndClone(s.state.Env.Resolve("", dir))
	}
	if dir != "" && s.state.Workspace == "" {
		s.state.Workspace = s.state.Env.Dir
	}
}

func (s *Session) commitPass(p *Pass) {
	st := &s.state
	for i := range p.results {
		id := s.engine.checks[p.results[i].checkIndex].ID
		o := st.Outcomes[id]
		if o == nil {
			o = &checkOutcome{}
			st.Outcomes[id] = o
		}
		o.add(&p.results[i])
	}
	s.commitChanges(p)
	for _, key := range p.factKeys {
		st.Facts[key] = stepRange{cmp.Or(st.Facts[key][0], p.currentStep()), p.currentStep()}
	}
}

// gapChannels maps a gap's reason to the channels that it hides. An unlisted reason may hide any
// text.
var gapChannels = map[atif.Reason]channel.Set{
	atif.MediaInPrompt:    channel.Prompt,
	atif.MediaInResult:    channel.Result,
	atif.UndecidableCalls: channel.Call | channel.Shell,
	atif.Unrecorded:       channel.Payload,
}

func (s *Session) observeMetadata(p *Pass, e *atif.Event) {
	st := &s.state
	if e.Kind == atif.StepStart {
		p.stepTime, p.hasStepTime = atif.ParseTime(e.Turn.Timestamp)
	}
	if !e.Copied || e.Kind == atif.StepStart {
		for _, i := range s.engine.eventChecks {
			runHook(p, i, s.engine.checks[i].Event, e)
		}
	}
	switch e.Kind {
	case atif.StepStart:
		clear(st.AnsweredCalls)
		st.CurrentLocation = p.eventEvidence.Location
		st.Totals.addStep(e, p, s.maskIfChanged)
		s.changeDir(e.Turn.Dir)
	case atif.Usage:
		st.Totals.addUsage(e)
	case atif.Gap:
		reason := e.Reason
		if reason == atif.MediaInPrompt || reason == atif.MediaInResult {
			reason = Media
		}
		st.addGap(p.eventEvidence, reason, cmp.Or(gapChannels[e.Reason], channel.Text|channel.Shell))
	}
}

func (s *Session) observeText(p *Pass, e *atif.Event) {
	const maxPromptBytes = 128 << 10
	t := p.newText(action.Field{Channel: channel.Message, Text: e.Text})
	t.Speaker = e.Speaker
	if e.Kind == atif.Reasoning {
		t.Channel = channel.Reasoning
	} else if e.Speaker != atif.Agent {
		t.Channel = channel.Prompt
	}
	p.runTextHooks(t, e.Copied && t.Channel != channel.Prompt)
	s.state.Totals.addText(e)
	if t.Channel == channel.Prompt {
		masked := s.engine.masker.ReplaceFindings(e.Text, t.Secrets)
		masked = masked[:min(len(masked), maxPromptBytes)]
		if !utf8.ValidString(masked) {
			masked = strings.ToValidUTF8(masked, "\uFFFD")
		}
		s.state.addPrompt(Prompt{e.Speaker, strings.Clone(masked)})
	}
}
