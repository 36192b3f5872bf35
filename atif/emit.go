package atif

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// An Opener loads the file that ref names, and returns it with the Opener for the references inside
// it. For a file that was already loaded, it returns a nil document and no error. References are
// untrusted: an Opener must not leave the trace's directory.
type Opener func(ref string) (*Trajectory, Opener, error)

// Emit emits t to s as one trace, including its subagents and continuations. If open is nil,
// references to files become gaps.
func (t *Trajectory) Emit(s *Stream, open Opener) {
	s.Start(t.Trace())
	last := t.emitDocument(s, open)
	s.End(Trace{Notes: last.Notes, Totals: last.FinalMetrics})
}

// Trace returns the fields that describe the whole run.
func (t *Trajectory) Trace() Trace {
	extra, annotations := t.Agent.Extra, readAnnotations(t.Extra)
	return Trace{
		SessionID: t.SessionID, Agent: t.Agent.Name, AgentVersion: t.Agent.Version, Model: t.Agent.Model,
		Dir:     cmp.Or(extra.Get("cwd").Str(), extra.Get("cwds").At(0).Str()),
		Profile: cmp.Or(annotations.Get("profile").Str(), DefaultProfile),
		Notes:   t.Notes, Totals: t.FinalMetrics,
		Task: annotations.Get("task").Str(), Reward: OptionalFloat(annotations.Get("reward")),
	}
}

// emitDocument emits the steps, subagents and continuations of t. It returns the last continuation,
// or t, which has the run's totals.
func (t *Trajectory) emitDocument(s *Stream, open Opener) *Trajectory {
	if t.isBuilderOutput() && t.ContinuedIn == "" {
		t.emitBuilt(s)
		return t
	}
	e := NewEmitter(t, s, open)
	for i := range t.Steps {
		e.EmitStep(&t.Steps[i])
	}
	if t.redactedLine > 0 {
		s.Defect(RedactedValue, t.redactedLine)
	}
	for i := range t.Subagents {
		e.emitEmbedded(i)
	}
	if t.ContinuedIn == "" {
		return t
	}
	return cmp.Or(e.emitLinked(t.ContinuedIn, false), t)
}

// An Emitter emits one document's steps to a Stream. It normalizes producers' deviations, such as
// calls written as text and results recorded as user steps.
type Emitter struct {
	doc    *Trajectory
	stream *Stream
	open   Opener

	emittedSubagents map[int]bool   // by index in doc.Subagents
	subagentIndexes  map[string]int // indexes in doc.Subagents, by trajectory ID
	callSteps        map[string]int // by call ID, the number of the last step that used it
	stepCount        int
	agentActed       bool // an agent step that is not copied was emitted
	awaitingOutput   bool // the previous step's calls were in its message, and have no result
}

// NewEmitter returns an Emitter for the steps of doc. open may be nil, as in [Trajectory.Emit].
func NewEmitter(doc *Trajectory, s *Stream, open Opener) *Emitter {
	e := &Emitter{
		doc: doc, stream: s, open: open, emittedSubagents: map[int]bool{}, subagentIndexes: map[string]int{}, callSteps: map[string]int{},
	}
	for i, child := range doc.Subagents {
		e.subagentIndexes[child.TrajectoryID] = i
	}
	return e
}

// EmitStep emits the document's next step, followed by the subagents that its results reference.
func (e *Emitter) EmitStep(step *Step) {
	s := e.stream
	e.stepCount++
	text := step.Message.String()
	callID, isOutput := e.detectToolOutput(step, text)
	speaker := classifyStepSpeaker(step, text)
	if isOutput {
		speaker = Harness
	}
	s.Step(Turn{
		Speaker: speaker, ID: step.ID, Line: step.Line, Timestamp: step.Timestamp, Model: step.Model,
		Dir: step.Extra.Get("cwd").Str(), StopReason: step.Extra.First("stop_reason", "finish_reason").Str(),
		LLMCalls: step.LLMCalls, Copied: step.Copied, Subagent: step.Extra.Get("is_sidechain").Bool(),
	})
	e.emitGapsAndDefects(step, speaker)
	if isOutput {
		e.emitToolOutput(step, callID)
		return
	}

	calls := step.Calls
	if len(calls) == 0 && speaker == Agent {
		calls = e.parseTextCalls(text)
	}
	e.awaitingOutput = len(calls) > len(step.Calls) && step.Observation == nil
	e.agentActed = e.agentActed || speaker == Agent && !step.Copied
	s.Reasoning(step.Reasoning)
	s.Message(step.Message)
	e.emitCalls(calls)
	s.Usage(step.Metrics)
	if step.Observation != nil {
		e.emitResults(step, calls, speaker)
	}
}

// classifyStepSpeaker returns the author of step, whose message is text.
func classifyStepSpeaker(step *Step, text string) Speaker {
	if step.Source == SourceAgent {
		return Agent
	}
	management := step.Extra.Get("context_management")
	if management.Get("type").Str() == "compaction" || management.Get("boundary").Str() == "replace" {
		return Summary
	}
	return ClassifySpeaker(readDeclaredSpeaker(step), text)
}

// detectToolOutput reports whether step is actually a tool's output. callID is empty unless the
// step names its call.
func (e *Emitter) detectToolOutput(step *Step, text string) (callID string, ok bool) {
	if id := step.Extra.Get("tool_call_id").Str(); len(step.Calls) == 0 && e.callSteps[id] > 0 {
		return id, true
	}
	return "", step.Source == SourceUser && IsToolOutput(text, e.agentActed, e.awaitingOutput)
}

// emitToolOutput emits the message and the observation of step as results of the call callID.
func (e *Emitter) emitToolOutput(step *Step, callID string) {
	s := e.stream
	e.awaitingOutput = false
	replies := []Result{{Content: step.Message}}
	if step.Observation != nil && len(step.Observation.Results) > 0 {
		replies = step.Observation.Results
		if replies[0].Content.String() != step.Message.String() {
			replies = append(replies, Result{Content: step.Message})
		}
	}
	for i := range replies {
		s.emitResult(newReply(step, &replies[i]), s.findAnsweredCalls(callID), &s.Cursor.Document.Step, i)
	}
	s.Usage(step.Metrics)
}

func (e *Emitter) emitGapsAndDefects(step *Step, speaker Speaker) {
	s := e.stream
	if step.hasUnreadableCall {
		s.Gap(Unreadable, 0)
	}
	hasAgentFields := len(step.Calls) > 0 || step.Reasoning != "" || step.Metrics != nil
	if step.Source != SourceAgent && hasAgentFields {
		s.Defect(AgentOnlyFields, 0)
	}
	// With ATIF's context_management marker, the summarized steps remain in the document. A notice
	// in the text does not guarantee that.
	precededBySteps := step.Extra.Get("context_management").Exists() && e.agentActed
	copiedFromLinked := step.Copied && s.Cursor.Document.Name != ""
	if speaker == Summary && !precededBySteps && !copiedFromLinked {
		s.Gap(Compacted, 0)
	}
}

func (e *Emitter) parseTextCalls(text string) []Call {
	calls := ParseTaggedCalls(text)
	if len(calls) == 0 && strings.HasPrefix(e.doc.Agent.Name, "mini-swe") {
		return ParseFencedCommands(text)
	}
	return calls
}

func (e *Emitter) emitCalls(calls []Call) {
	for i := range calls {
		call := &calls[i]
		if call.ID != "" {
			if last := e.callSteps[call.ID]; last > 0 && last < e.stepCount {
				e.stream.Defect(CallIDReused, call.Line)
			}
			e.callSteps[strings.Clone(call.ID)] = e.stepCount
		}
		e.stream.Call(call)
	}
}

// emitResults emits the observation of step, then the subagents that it references. calls are the
// step's calls.
func (e *Emitter) emitResults(step *Step, calls []Call, speaker Speaker) {
	s := e.stream
	results := step.Observation.Results
	byPosition := e.checkPairing(calls, results)
	// Results with a call ID go first, so that the others match the remaining calls.
	for _, linked := range [...]bool{true, false} {
		for i := range results {
			result := &results[i]
			switch {
			case (result.CallID != "") != linked:
			case speaker == Summary && !linked:
				s.Message(result.Content)
			default:
				answered := s.findAnsweredCalls(result.CallID)
				if byPosition {
					answered = answered[:min(len(answered), 1)]
				}
				s.emitResult(newReply(step, result), answered, &s.Cursor.Document.Step, i)
			}
		}
	}
	for _, result := range results {
		for _, ref := range result.Subagents {
			e.emitSubagent(ref)
		}
	}
}

// checkPairing emits the defects in how results match calls. It reports whether the results without
// a call ID can be paired with the remaining calls by position.
func (e *Emitter) checkPairing(calls []Call, results []Result) (byPosition bool) {
	linked, unlinked := map[string]bool{}, 0
	for _, result := range results {
		switch {
		case result.CallID == "":
			unlinked++
		case e.callSteps[result.CallID] != e.stepCount:
			e.stream.Defect(OrphanResult, result.Line)
		default:
			linked[result.CallID] = true
		}
	}
	if unlinked == 0 || len(calls) < 2 {
		return false
	}
	if unlinked != len(calls)-len(linked) {
		e.stream.Defect(PairingUnresolved, 0)
		return false
	}
	e.stream.Defect(PairingReconstructed, 0)
	return true
}

func newReply(step *Step, result *Result) Reply {
	hasErrorFlag := func(extra rawjson.Value) bool { return extra.First("is_error", "tool_result_is_error").Bool() }
	return Reply{
		Content: result.Content, Line: result.Line,
		Failed: hasErrorFlag(result.Extra) || hasErrorFlag(step.Extra), Delegated: len(result.Subagents) > 0,
	}
}

func (e *Emitter) emitSubagent(ref SubagentRef) {
	if i, ok := e.subagentIndexes[ref.TrajectoryID]; ok && ref.TrajectoryID != "" {
		e.emitEmbedded(i)
		return
	}
	e.emitLinked(ref.Path, true)
}

// emitEmbedded emits the embedded subagent at index i, once.
func (e *Emitter) emitEmbedded(i int) {
	if e.emittedSubagents[i] {
		return
	}
	e.emittedSubagents[i] = true
	child := e.doc.Subagents[i]
	defer e.stream.Enter(cmp.Or(child.TrajectoryID, fmt.Sprintf("subagent-%d", i)), true)()
	child.emitDocument(e.stream, e.open)
}

// emitLinked emits the file ref as a subagent or a continuation, and returns its last document. It
// returns nil if the file was already emitted, or cannot be loaded, which is a gap.
func (e *Emitter) emitLinked(ref string, subagent bool) *Trajectory {
	if e.open != nil && ref != "" {
		next, open, err := e.open(ref)
		if next != nil {
			defer e.stream.Enter(ref, subagent)()
			return next.emitDocument(e.stream, open)
		}
		if err == nil {
			return nil
		}
	}
	e.stream.Gap(DanglingRef, 0)
	return nil
}
