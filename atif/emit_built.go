package atif

import (
	"cmp"
	"slices"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// isBuilderOutput reports whether a Builder wrote t. Such a document is exact, so the Emitter's
// heuristics must not be applied to it.
func (t *Trajectory) isBuilderOutput() bool {
	return readAnnotations(t.Extra).Get("format").Count() == annotationsVersion
}

// emitBuilt emits a document that a Builder wrote, restoring the events that the Builder observed.
func (t *Trajectory) emitBuilt(s *Stream) {
	pendingSubagents := map[string][]*Trajectory{}
	for _, child := range t.Subagents {
		pendingSubagents[child.TrajectoryID] = append(pendingSubagents[child.TrajectoryID], child)
	}
	emitSubagent := func(name string) {
		for _, child := range pendingSubagents[name] {
			leave := s.Enter(name, true)
			child.emitBuilt(s)
			leave()
		}
		delete(pendingSubagents, name)
	}
	documents := map[string]documentCursor{}
	base := s.Cursor.Document
	for i := range t.Steps {
		step := &t.Steps[i]
		if name := cmp.Or(readAnnotations(step.Extra).Get("document").Str(), base.Name); name != s.Cursor.Document.Name {
			documents[s.Cursor.Document.Name] = s.Cursor.Document
			s.Cursor.Document = documents[name]
			s.Cursor.Document.Name, s.Cursor.Document.Subagent = name, base.Subagent
		}
		step.emitBuilt(s)
		for _, name := range readAnnotations(step.Extra).Get("subagents").Items() {
			emitSubagent(name.Str())
		}
	}
	for _, child := range t.Subagents {
		emitSubagent(child.TrajectoryID)
	}
}

// emitBuilt emits a step that a Builder wrote.
func (step *Step) emitBuilt(s *Stream) {
	annotations := readAnnotations(step.Extra)
	speaker := readDeclaredSpeaker(step)
	disallowed, _ := DecodeStep(annotations.Get("withheld")) // most steps have none
	id, _ := annotations.Get("step_id").Int()
	turn := Turn{
		Speaker: speaker, ID: cmp.Or(int(id), step.ID), Line: step.Line,
		Timestamp: cmp.Or(step.Timestamp, annotations.Get("timestamp").Str()), Model: cmp.Or(step.Model, disallowed.Model),
		Dir: step.Extra.Get("cwd").Str(), StopReason: step.Extra.Get("stop_reason").Str(),
		LLMCalls: step.LLMCalls, Copied: step.Copied, Subagent: step.Extra.Get("is_sidechain").Bool(),
	}
	if annotations.Get("made_up").Bool() && speaker == System {
		s.Cursor.Document.Step = stepCursor{}
	} else {
		s.Step(turn)
	}
	if step.hasUnreadableCall || disallowed.hasUnreadableCall {
		s.Gap(Unreadable, 0)
	}
	s.Reasoning(disallowed.Reasoning)
	s.Reasoning(step.Reasoning)
	s.Message(step.Message)
	disallowed.emitCallsAndResults(s)
	step.emitCallsAndResults(s)
	emitGapsAndDefects(s, annotations)
}

func (step *Step) emitCallsAndResults(s *Stream) {
	for _, call := range step.Calls {
		id, annotations := call.ID, readAnnotations(call.Extra)
		if annotations.Get("wrapped").Bool() && call.Arguments.Len() == 1 && call.Arguments.Get("input").Exists() {
			call.Arguments = call.Arguments.Get("input")
		} else if annotations.Get("wrapped").Bool() && call.Arguments.Len() == 0 {
			call.Arguments = rawjson.Value{}
		}
		if annotations.Get("unnamed").Bool() {
			call.ID = ""
		}
		s.Call(&call)
		if call.ID == "" {
			s.Cursor.OpenCalls[len(s.Cursor.OpenCalls)-1].ID = id // so that its results match it
		}
	}
	emitResponseUsage(s, step.Metrics)
	if step.Observation == nil {
		return
	}
	for i, result := range step.Observation.Results {
		annotations := readAnnotations(result.Extra)
		answered := []*openCall{s.findOpenCall(result.CallID)}
		for _, id := range annotations.Get("calls").Items() {
			answered = append(answered, s.findOpenCall(id.Str()))
		}
		reply := Reply{
			Content: result.Content, Line: result.Line, Failed: result.Extra.Get("is_error").Bool(),
			Delegated: annotations.Get("delegated").Bool(),
		}
		s.emitResult(reply, slices.DeleteFunc(answered, func(c *openCall) bool { return c == nil }), &s.Cursor.Document.Step, i)
	}
}

// emitResponseUsage emits the usage of each response that a Builder summed into total, or else
// total itself.
func emitResponseUsage(s *Stream, total *Metrics) {
	if total == nil || !readAnnotations(total.Extra).Get("responses").Exists() {
		s.Usage(total)
		return
	}
	for _, response := range readAnnotations(total.Extra).Get("responses").Items() {
		s.Usage(decodeMetrics(response))
	}
}

// emitGapsAndDefects emits those in a step's annotations. Reasons appear in reports, so a gap with
// an unprintable reason becomes Unreadable, and such a defect is dropped.
func emitGapsAndDefects(s *Stream, annotations rawjson.Value) {
	for _, reason := range annotations.Get("gaps").Items() {
		gap := Reason(reason.Str())
		if PrintableKey(reason.Str()) == "*" {
			gap = Unreadable
		}
		s.Gap(gap, 0)
	}
	for _, reason := range annotations.Get("defects").Items() {
		if defect := reason.Str(); PrintableKey(defect) != "*" {
			s.Defect(Reason(defect), 0)
		}
	}
}
