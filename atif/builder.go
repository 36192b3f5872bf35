package atif

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Builder converts the events of one trace to an ATIF v1.8 document that is valid and that emits
// the same events when it is read. Data for which ATIF has no field is stored under
// extra.tracegate. The zero value is ready to use.
type Builder struct {
	// Profile is the severity profile to record. If it is empty, the trace's own is recorded.
	Profile string
	// Mask, if set, rewrites each string as it arrives, including those in arguments. Token IDs, which
	// encode the same text, and log probabilities are then omitted.
	Mask func(text string) string

	trace      Trace
	mainSteps  []*draftStep
	subagents  []*draftDocument
	stepsByKey map[stepKey]*draftStep
	callsBySeq map[int]draftCall // by CallRef.Seq
}

type stepKey struct {
	trajectory string
	step       int
}

type draftDocument struct {
	name  string
	steps []*draftStep
}

// A draftStep is a step that can still receive events.
type draftStep struct {
	turn        Turn
	annotations stepAnnotations
	messages    []string
	reasoning   []string
	calls       []Call
	callIDs     map[string]bool
	results     []draftResult
	usage       []*Metrics
}

type draftCall struct {
	step *draftStep
	id   string
}

type draftResult struct {
	Result
	extra resultExtra
}

// Observe adds e to the document. A TraceStart discards all earlier events.
func (b *Builder) Observe(e *Event) {
	if e.Kind == TraceStart || b.stepsByKey == nil {
		*b = Builder{Profile: b.Profile, Mask: b.Mask, stepsByKey: map[stepKey]*draftStep{}, callsBySeq: map[int]draftCall{}}
	}
	switch e.Kind {
	case TraceStart, TraceEnd:
		b.mergeTrace(e.Trace)
	case StepStart:
		b.beginStep(e, *e.Turn)
	case Message:
		step := b.findOrCreateStep(e)
		step.messages = append(step.messages, b.mask(e.Text))
	case Reasoning:
		step := b.findOrCreateStep(e)
		step.reasoning = append(step.reasoning, b.mask(e.Text))
	case ToolCall:
		b.addCall(e)
	case ToolResult:
		b.addResult(e)
	case Usage:
		b.addUsage(b.findOrCreateStep(e), e.Metrics)
	case Gap:
		annotations := &b.findOrCreateStep(e).annotations
		annotations.Gaps = append(annotations.Gaps, e.Reason)
	case Defect:
		annotations := &b.findOrCreateStep(e).annotations
		annotations.Defects = append(annotations.Defects, e.Reason)
	}
}

// mergeTrace overwrites the fields of b.trace with those that are set in t.
func (b *Builder) mergeTrace(t *Trace) {
	old := b.trace
	b.trace = Trace{
		SessionID: cmp.Or(b.mask(t.SessionID), old.SessionID), Agent: cmp.Or(b.mask(t.Agent), old.Agent),
		AgentVersion: cmp.Or(b.mask(t.AgentVersion), old.AgentVersion), Model: cmp.Or(b.mask(t.Model), old.Model),
		Dir: cmp.Or(b.mask(t.Dir), old.Dir), Profile: cmp.Or(t.Profile, old.Profile),
		Notes: cmp.Or(b.mask(t.Notes), old.Notes), Totals: old.Totals,
		Task: cmp.Or(b.mask(t.Task), old.Task), Reward: cmp.Or(t.Reward, old.Reward),
	}
	if t.Totals != nil {
		totals := *t.Totals
		totals.Steps, totals.Extra = dropNegative(totals.Steps), b.maskObject(totals.Extra)
		b.trace.Totals = &totals
	}
}

// beginStep appends a step to the main document, or to the subagent document that e belongs to.
func (b *Builder) beginStep(e *Event, turn Turn) *draftStep {
	turn.Dir, turn.Model = b.mask(turn.Dir), b.mask(turn.Model)
	turn.StopReason, turn.Timestamp = b.mask(turn.StopReason), b.mask(turn.Timestamp)
	step := &draftStep{turn: turn, callIDs: map[string]bool{}}
	b.stepsByKey[stepKey{e.Trajectory, e.Step}] = step
	name := b.mask(e.Trajectory)
	if name == "" || !e.Subagent {
		step.annotations.Document = name
		b.mainSteps = append(b.mainSteps, step)
		return step
	}
	for _, doc := range slices.Backward(b.subagents) {
		if doc.name == name {
			doc.steps = append(doc.steps, step)
			return step
		}
	}
	b.subagents = append(b.subagents, &draftDocument{name, []*draftStep{step}})
	if len(b.mainSteps) > 0 {
		parent := &b.mainSteps[len(b.mainSteps)-1].annotations
		parent.Subagents = append(parent.Subagents, name)
	}
	return step
}

// findOrCreateStep returns the step of e. For an event that precedes every step, it returns a
// synthetic one.
func (b *Builder) findOrCreateStep(e *Event) *draftStep {
	if step := b.stepsByKey[stepKey{e.Trajectory, e.Step}]; step != nil && e.Speaker != "" {
		return step
	}
	if len(b.mainSteps) == 0 || !b.mainSteps[len(b.mainSteps)-1].annotations.Synthetic {
		b.mainSteps = append(b.mainSteps, newSyntheticStep())
	}
	return b.mainSteps[len(b.mainSteps)-1]
}

func newSyntheticStep() *draftStep {
	return &draftStep{turn: Turn{Speaker: System}, annotations: stepAnnotations{Synthetic: true}, callIDs: map[string]bool{}}
}

// addCall adds e's call with an ID that is unique in its step and with an object as arguments, as
// ATIF requires.
func (b *Builder) addCall(e *Event) {
	step := b.findOrCreateStep(e)
	call := Call{
		ID: b.mask(e.Call.ID), Name: b.mask(e.Call.Name), Arguments: rawjson.ParseEmbedded(e.Call.Arguments),
		Extra: b.maskObject(e.Call.Extra),
	}
	for n := e.Ref.Seq; call.ID == "" || step.callIDs[call.ID]; n++ {
		call.ID = fmt.Sprint("call_", n)
	}
	annotations := callAnnotations{GeneratedID: e.Call.ID == "", Wrapped: call.Arguments.Kind() != rawjson.Object}
	if annotations.Wrapped {
		call.Arguments = rawjson.Encode(wrappedArguments{e.Call.Arguments})
	}
	if annotations != (callAnnotations{}) {
		call.Extra = rawjson.Encode(annotated[callAnnotations]{annotations})
	}
	call.Arguments = b.maskObject(call.Arguments)
	step.calls, step.callIDs[call.ID] = append(step.calls, call), true
	b.callsBySeq[e.Ref.Seq] = draftCall{step, call.ID}
}

// addResult adds e's result to the step of its call, as ATIF requires, even if later steps have
// started.
func (b *Builder) addResult(e *Event) {
	result := draftResult{Content: Text(b.mask(e.Text))}
	result.extra.Failed, result.extra.Annotations.Delegated = e.Output.Failed, e.Output.Delegated
	var step *draftStep
	for _, ref := range e.Output.Calls {
		if call, known := b.callsBySeq[ref.Seq]; known {
			step = call.step
			result.extra.Annotations.Calls = append(result.extra.Annotations.Calls, call.id)
		}
	}
	if calls := result.extra.Annotations.Calls; len(calls) == 1 {
		result.CallID, result.extra.Annotations.Calls = calls[0], nil
	}
	if step == nil {
		step = b.findOrCreateStep(e)
	}
	step.results = append(step.results, result)
}

// addUsage adds a copy of m to step, without the lists that would fail validation or bypass the
// mask.
func (b *Builder) addUsage(step *draftStep, m *Metrics) {
	retained := *m
	retained.Extra = b.maskObject(m.Extra)
	if b.Mask != nil || !isNumberArray(m.Logprobs, rawjson.Value.Float) {
		retained.Logprobs = rawjson.Value{}
	}
	for _, ids := range []*rawjson.Value{&retained.PromptTokenIDs, &retained.CompletionTokenIDs} {
		if b.Mask != nil || !isNumberArray(*ids, rawjson.Value.Int) {
			*ids = rawjson.Value{}
		}
	}
	step.usage = append(step.usage, &retained)
}

// isNumberArray reports whether v is an array and parse accepts each of its elements.
func isNumberArray[Number any](v rawjson.Value, parse func(rawjson.Value) (Number, bool)) bool {
	for _, element := range v.Items() {
		if _, ok := parse(element); !ok {
			return false
		}
	}
	return v.Kind() == rawjson.Array
}

// sumMetrics returns the metrics of a step from those of its model responses. If there are several,
// Extra lists them.
func sumMetrics(usage []*Metrics) *Metrics {
	if len(usage) < 2 {
		return cmp.Or(usage...)
	}
	var total TokenUsage
	for _, m := range usage {
		total = total.Add(m.TokenUsage())
	}
	return &Metrics{
		PromptTokens: total.PromptTokens, CompletionTokens: total.CompletionTokens, CachedTokens: total.CachedTokens,
		CostUSD: total.CostUSD, Extra: rawjson.Encode(annotated[usageAnnotations]{usageAnnotations{usage}}),
	}
}

func dropNegative(n *int64) *int64 {
	if n != nil && *n < 0 {
		return nil
	}
	return n
}

// Trajectory returns the document for the events so far. More events may follow.
func (b *Builder) Trajectory() *Trajectory {
	t := b.trace
	agent := AgentInfo{Name: cmp.Or(t.Agent, "unknown"), Version: cmp.Or(t.AgentVersion, "unknown")}
	doc := &Trajectory{
		SchemaVersion: LatestV1, SessionID: t.SessionID, Agent: agent,
		Steps: buildSteps(b.mainSteps), Notes: t.Notes, FinalMetrics: t.Totals,
		Extra: rawjson.Encode(annotated[rootAnnotations]{rootAnnotations{annotationsVersion, cmp.Or(b.Profile, t.Profile), t.Task, t.Reward}}),
	}
	doc.Agent.Model = t.Model
	if t.Dir != "" {
		doc.Agent.Extra = rawjson.StringObject("cwd", t.Dir)
	}
	for _, child := range b.subagents {
		doc.Subagents = append(doc.Subagents, &Trajectory{
			SchemaVersion: doc.SchemaVersion, TrajectoryID: child.name, Agent: agent, Steps: buildSteps(child.steps),
		})
	}
	return doc
}

func buildSteps(drafts []*draftStep) []Step {
	if len(drafts) == 0 {
		drafts = []*draftStep{newSyntheticStep()} // ATIF requires at least one step
	}
	steps := make([]Step, len(drafts))
	for i, d := range drafts {
		steps[i] = d.buildStep(i + 1)
	}
	return steps
}

// buildStep returns the ATIF step numbered id. Fields that ATIF forbids on it move to its
// annotations.
func (d *draftStep) buildStep(id int) Step {
	turn := d.turn
	step := Step{
		ID: id, Source: SourceAgent, Model: turn.Model, Reasoning: strings.Join(d.reasoning, "\n"),
		Calls: d.calls, Observation: d.buildObservation(), Metrics: sumMetrics(d.usage),
	}
	extra := stepExtra{Dir: turn.Dir, StopReason: turn.StopReason, Sidechain: turn.Subagent, Annotations: d.annotations}
	hasInference := step.Reasoning != "" || step.Metrics != nil
	hasAgentFields := hasInference || step.Model != "" || len(step.Calls) > 0
	hasNoLLMCalls := turn.LLMCalls != nil && *turn.LLMCalls == 0
	violatesSource := turn.Speaker != Agent && hasAgentFields
	violatesCallCount := hasNoLLMCalls && hasInference
	if violatesSource || violatesCallCount {
		extra.Annotations.DisallowedFields, step = new(step), Step{ID: id}
	}
	step.Message, step.Copied, step.LLMCalls = Text(strings.Join(d.messages, "\n")), turn.Copied, dropNegative(turn.LLMCalls)
	switch turn.Speaker {
	case Agent, User, System:
		step.Source = Source(turn.Speaker)
	case Summary:
		step.Source, extra.Speaker, extra.ContextManagement = SourceSystem, Summary, contextManagement{"compaction", "replace"}
	case Delegator:
		step.Source, extra.Speaker = SourceUser, Delegator
	default:
		step.Source, extra.Speaker = SourceSystem, Harness
	}
	if _, valid := ParseTime(turn.Timestamp); valid {
		step.Timestamp = turn.Timestamp
	} else {
		extra.Annotations.Timestamp = turn.Timestamp
	}
	if turn.ID != id {
		extra.Annotations.StepID = turn.ID
	}
	step.Extra = encodeExtra(extra)
	return step
}

// buildObservation returns the step's results, or nil. It assigns the step's subagents to the
// delegated results in order.
func (d *draftStep) buildObservation() *Observation {
	if len(d.results) == 0 {
		return nil
	}
	observation, subagents := &Observation{}, d.annotations.Subagents
	for _, result := range d.results {
		result.Extra = encodeExtra(result.extra)
		if result.extra.Annotations.Delegated && len(subagents) > 0 {
			result.Subagents, subagents = []SubagentRef{{TrajectoryID: subagents[0]}}, subagents[1:]
		}
		observation.Results = append(observation.Results, result.Result)
	}
	return observation
}
