package v2

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// Emit emits each root trajectory to s as one trace, including its descendants.
func (d *Document) Emit(s *atif.Stream) {
	if len(d.trajectories) == 0 && len(d.lostLines) > 0 {
		d.findOrCreateTrajectory("") // to carry the gap
	}
	for _, t := range slices.Clone(d.trajectories) {
		d.consolidate(t)
	}
	e := emitter{doc: d, stream: s, children: map[string][]*trajectory{}, emitted: map[*trajectory]bool{}}
	for _, t := range d.trajectories {
		d.linkSubagents(t)
	}
	for _, t := range d.trajectories {
		if t.parentID != "" {
			e.children[t.parentID] = append(e.children[t.parentID], t)
		}
	}
	for _, t := range d.trajectories {
		if t.parentID == "" || d.byID[t.parentID] == nil {
			e.emitRoot(t)
		}
	}
	for _, t := range d.trajectories { // any that are their own ancestors
		e.emitRoot(t)
	}
}

// linkSubagents sets t as the parent of each parentless trajectory that a call of t references.
func (d *Document) linkSubagents(t *trajectory) {
	for _, step := range t.steps {
		for _, action := range step.actions {
			for _, id := range action.canonical.listSubagentIDs() {
				if child := d.byID[id]; child != nil && id != "" && child.parentID == "" {
					child.parentID, child.parentReason, child.parentActionID = t.id, "subagent", action.id
				}
			}
		}
	}
}

// An emitter is the state of one Document.Emit call.
type emitter struct {
	doc      *Document
	stream   *atif.Stream
	children map[string][]*trajectory
	emitted  map[*trajectory]bool
}

func (e *emitter) emitRoot(t *trajectory) {
	if e.emitted[t] {
		return
	}
	trace := e.doc.buildTrace(t)
	trace.Profile = atif.DefaultProfile
	if slices.ContainsFunc(e.children[t.id], func(child *trajectory) bool { return child.parentReason != "subagent" }) {
		trace.Totals = nil // they cover only a part of what is emitted
	}
	e.stream.Start(trace)
	e.stream.Cursor.Document.Subagent = t.parentReason == "subagent"
	e.emitSystemPrompt(t)
	e.emitTrajectory(t)
	if t.excludesParentSteps {
		e.stream.Gap(atif.DanglingRef, 0)
	}
	if len(e.doc.lostLines) > 0 {
		e.stream.Gap(atif.Unreadable, e.doc.lostLines[0])
	}
	e.stream.End(atif.Trace{})
}

// emitSystemPrompt emits the system prompt as a separate document, so that step numbers do not
// shift. It omits a subagent's, which an agent may have written: checks trust the system speaker.
func (e *emitter) emitSystemPrompt(t *trajectory) {
	if t.systemPrompt == "" || t.parentReason == "subagent" || len(t.steps) == 0 {
		return
	}
	defer e.stream.Enter("system_instructions", false)()
	e.stream.Step(atif.Turn{Speaker: atif.System, Timestamp: t.steps[0].Timestamp})
	e.stream.Message(atif.Text(t.systemPrompt))
}

func (e *emitter) emitTrajectory(t *trajectory) {
	e.emitted[t] = true
	byAction, byStep := map[string][]*trajectory{}, map[int][]*trajectory{}
	for _, child := range e.children[t.id] {
		if child.parentActionID != "" {
			byAction[child.parentActionID] = append(byAction[child.parentActionID], child)
		} else if child.parentStepID > 0 && child.parentReason != "continuation" {
			byStep[child.parentStepID] = append(byStep[child.parentStepID], child)
		}
	}
	for i, step := range t.steps {
		e.emitStep(step, byAction)
		for _, action := range step.actions {
			e.emitChildren(byAction[action.id])
		}
		e.emitChildren(byStep[cmp.Or(step.ID, i+1)])
	}
	for _, line := range t.lostLines {
		e.stream.Gap(atif.Unreadable, line)
	}
	e.emitChildren(e.children[t.id])
}

func (e *emitter) emitChildren(children []*trajectory) {
	for _, child := range children {
		if !e.emitted[child] {
			leave := e.stream.Enter(child.id, child.parentReason == "subagent" || child.parentReason == "compaction")
			e.emitTrajectory(child)
			leave()
		}
	}
}

func (e *emitter) emitStep(step *mergedStep, delegated map[string][]*trajectory) {
	s, turn := e.stream, step.Turn
	content, reasoning := joinContent(step.parts)
	switch {
	case turn.Speaker == atif.Agent:
	case step.compaction.Exists():
		turn.Speaker = atif.Summary
	default:
		turn.Speaker = atif.ClassifySpeaker(turn.Speaker, content.String())
	}
	s.Step(turn)
	s.Reasoning(reasoning)
	s.Message(content)
	s.Message(atif.Text(step.summary))
	calls := make([][]*atif.Call, len(step.actions))
	for i, action := range step.actions {
		if !action.isObservation() {
			calls[i] = action.buildCalls()
		}
		for _, call := range calls[i] {
			s.Call(call)
		}
	}
	if step.metrics.Exists() {
		s.Usage(decodeMetrics(step.metrics, ""))
	}
	for i, action := range step.actions {
		e.emitResult(action, calls[i], len(delegated[action.id]) > 0)
	}
}

// emitResult emits the result and usage of action, and a gap for a missing subagent. The output
// goes to the first of calls.
func (e *emitter) emitResult(action *mergedAction, calls []*atif.Call, hasChildren bool) {
	s := e.stream
	if action.resultLine > 0 {
		reply := atif.Reply{Line: action.resultLine, Failed: action.failed, Delegated: hasChildren}
		reply.Content, _ = joinContent(action.output)
		if len(calls) == 0 {
			s.Result(reply)
		}
		for _, call := range calls {
			reply.CallID = call.ID
			s.Result(reply)
			reply.Content = nil
		}
	}
	if action.metrics.Exists() {
		s.Usage(decodeMetrics(action.metrics, ""))
	}
	isAbsent := func(id string) bool {
		if id == "" {
			return !hasChildren
		}
		return e.doc.byID[id] == nil
	}
	if slices.ContainsFunc(action.canonical.listSubagentIDs(), isAbsent) {
		s.Gap(atif.DanglingRef, action.line)
	}
}

// isObservation reports whether a is v2's encoding of a v1 result without a call.
func (a *mergedAction) isObservation() bool {
	return a.kind == "internal" && a.name == "observation" && a.arguments.Len() == 0
}

// joinContent concatenates the text and the reasoning in parts without separators, because an event
// stream can split text anywhere.
func joinContent(parts []rawjson.Value) (content atif.Content, reasoning string) {
	var text, reasoningText strings.Builder
	for _, part := range parts {
		reasoningText.WriteString(part.Get("reasoning").Get("text").Str())
		switch {
		case part.Kind() == rawjson.String:
			text.WriteString(part.Str())
		case part.Get("text").Exists():
			text.WriteString(part.Get("text").Str())
		case part.Get("source").Exists():
			content = append(content, atif.Part{Type: "image", Source: &atif.Media{Type: part.Get("source").Get("media_type").Str()}})
		case part.Get("reasoning").Exists():
		case part.Get("action_id").Exists():
			if text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
				text.WriteByte('\n')
			}
		default:
			text.WriteString(preferNewer(part, part.Get("data")).Raw())
		}
	}
	if len(parts) > 0 && parts[len(parts)-1].Get("action_id").Exists() {
		return append(content, atif.Text(strings.TrimSuffix(text.String(), "\n"))...), reasoningText.String()
	}
	return append(content, atif.Text(text.String())...), reasoningText.String()
}
