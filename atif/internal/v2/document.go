// Package v2 reads and validates ATIF v2.0, as specified by the working draft of 2026-11-25.
//
// A file is JSON Lines: either trajectory and step rows, or event rows, which are consolidated
// into steps. Package logs reads it through [Document], and package validate checks it through
// [Validator].
package v2

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// IsRow reports whether v is a line of an ATIF v2 document.
func IsRow(v rawjson.Value) bool {
	switch kind := v.Get("type").Str(); kind {
	case "meta":
		meta := v.Get(kind)
		return strings.HasPrefix(meta.Get("schema_version").Str(), "ATIF-v") || meta.Get("document_type").Exists()
	case "event", "trajectory", "step", "session":
		isAddressed := v.Get("trajectory_id").Exists() || v.Get("session_id").Exists() && v.Len() == 3
		return isAddressed && v.Get(kind).Kind() == rawjson.Object
	}
	return false
}

// A Document collects the rows of a trajectories or an events document. Rows of different
// trajectories interleave and later rows patch earlier ones, so no event is emitted until all are
// added.
type Document struct {
	blobs        *Blobs
	trajectories []*trajectory
	byID         map[string]*trajectory
	lostLines    []int
	evaluations  map[rowScope]*evaluation // from rows other than a trajectory's own
}

// A trajectory is the merged state of the rows with one trajectory ID.
type trajectory struct {
	id        string
	trace     atif.Trace
	steps     []*mergedStep
	lostLines []int

	systemPrompt       string
	defaultEnvironment string // its name
	evaluation         evaluation

	parentID, parentReason string
	parentActionID         string
	parentStepID           int
	excludesParentSteps    bool

	events []*eventNode
}

// A mergedStep is a step row, or the merge of the events that make up a step.
type mergedStep struct {
	atif.Turn
	parts      []rawjson.Value
	actions    []*mergedAction
	metrics    rawjson.Value
	compaction rawjson.Value
	summary    string
	hasResult  bool // in at least one action
}

// A mergedAction is a tool call with its output, merged from every row or event with its ID.
type mergedAction struct {
	id, name, kind   string
	line, resultLine int
	step             *mergedStep
	arguments        rawjson.Value
	canonical        canonicalForm
	output           []rawjson.Value
	metrics          rawjson.Value
	failed           bool
}

// NewDocument returns an empty Document that loads truncated values from blobs.
func NewDocument(blobs *Blobs) *Document {
	return &Document{blobs: blobs, byID: map[string]*trajectory{}, evaluations: map[rowScope]*evaluation{}}
}

// AddLostLine records a line that could not be parsed. It may belong to any trajectory, so every
// trace gets a gap.
func (d *Document) AddLostLine(line int) { d.lostLines = append(d.lostLines, line) }

// AddRow adds the next row.
func (d *Document) AddRow(row rawjson.Value) {
	kind, id := row.Get("type").Str(), row.Get("trajectory_id").Str()
	payload := row.Get(kind)
	switch {
	case kind == "meta":
		return
	case kind == "session":
		d.findOrCreateEvaluation(row).mergeExtensions(payload)
		return
	case kind == "extension":
		if payload.Get("namespace").Str() == evaluationNamespace {
			d.findOrCreateEvaluation(row).merge(payload.Get("data"))
		}
		return
	case kind == "event" && id == "" && !payload.First("step", "action").Exists():
		d.findOrCreateEvaluation(row).mergeExtensions(payload.Get("session"))
		return
	case kind != "event" && kind != "trajectory" && kind != "step":
		// The draft tells readers to skip unknown row types, but such a row may contain a call.
		if raw := row.Raw(); strings.Contains(raw, `"action`) || strings.Contains(raw, `"arguments"`) {
			d.AddLostLine(row.Line())
		}
		return
	case payload.Kind() != rawjson.Object:
		d.AddLostLine(row.Line())
		return
	}
	t := d.findOrCreateTrajectory(id)
	t.trace.SessionID = cmp.Or(t.trace.SessionID, row.Get("session_id").Str())
	switch kind {
	case "event":
		t.events = append(t.events, &eventNode{payload: payload})
	case "trajectory":
		d.patchTrajectory(t, payload)
	case "step":
		step := t.appendStep(payload, row.Line())
		d.mergeStep(t, step, payload, row.Line(), func(string) *mergedAction { return step.appendAction() })
	}
}

func (d *Document) findOrCreateTrajectory(id string) *trajectory {
	if d.byID[id] == nil {
		d.byID[id] = &trajectory{id: id}
		d.trajectories = append(d.trajectories, d.byID[id])
	}
	return d.byID[id]
}

// patchTrajectory applies v, a trajectory row or an event's patch, to t.
func (d *Document) patchTrajectory(t *trajectory, v rawjson.Value) {
	line := v.Line()
	v = d.restoreTruncated(t, v, line)
	agent := d.restoreTruncated(t, v.Get("agent"), line)
	for field, value := range map[*string]rawjson.Value{
		&t.trace.Agent:        agent.Get("name"),
		&t.trace.AgentVersion: agent.Get("version"),
		&t.trace.Model:        agent.Get("model").Get("name"),
		&t.systemPrompt:       agent.Get("system_instructions"),
		&t.trace.Notes:        v.Get("notes"),
		&t.parentID:           v.Get("parent_trajectory_id"),
		&t.parentReason:       v.Get("parent_reason"),
		&t.parentActionID:     v.Get("parent_action_id"),
	} {
		*field = cmp.Or(value.Str(), *field)
	}
	for i, environment := range v.Get("environments").Items() {
		// The first is the default, and later patches find it by name. One without a name replaces it.
		name := environment.Get("name").Str()
		becomesDefault := i == 0 && (name == "" || t.defaultEnvironment == "")
		isDefault := name != "" && name == t.defaultEnvironment
		if becomesDefault || isDefault {
			t.defaultEnvironment, t.trace.Dir = name, cmp.Or(environment.Get("cwd").Str(), t.trace.Dir)
		}
	}
	t.evaluation.mergeExtensions(v)
	t.parentStepID = cmp.Or(int(v.Get("parent_step_id").Count()), t.parentStepID)
	t.excludesParentSteps = t.excludesParentSteps || v.Get("parent_steps_excluded").Bool()
	if totals := v.Get("final_metrics"); totals.Exists() {
		m := decodeMetrics(totals, "total_")
		t.trace.Totals = &atif.FinalMetrics{
			PromptTokens: m.PromptTokens, CompletionTokens: m.CompletionTokens, CachedTokens: m.CachedTokens,
			CostUSD: m.CostUSD, Steps: atif.OptionalInt(totals.Get("total_steps")), Extra: m.Extra,
		}
	}
}

// decodeMetrics decodes the metrics v, whose token and cost keys start with prefix.
func decodeMetrics(v rawjson.Value, prefix string) *atif.Metrics {
	m := &atif.Metrics{
		PromptTokens: atif.OptionalInt(v.Get(prefix + "input_tokens")), CompletionTokens: atif.OptionalInt(v.Get(prefix + "output_tokens")),
		CachedTokens: atif.OptionalInt(v.Get(prefix + "cache_read_tokens")), CostUSD: atif.OptionalFloat(v.Get(prefix + "cost_usd")),
		Logprobs: v.Get("logprobs"), PromptTokenIDs: v.Get("prompt_token_ids"), CompletionTokenIDs: v.Get("completion_token_ids"),
	}
	if reasoning, ok := v.Get(prefix + "reasoning_tokens").Int(); ok {
		m.Extra = rawjson.Encode(map[string]int64{prefix + "reasoning_tokens": reasoning})
	}
	return m
}

// appendStep starts a step from v. An unknown source becomes the agent, with a gap.
func (t *trajectory) appendStep(v rawjson.Value, line int) *mergedStep {
	step := &mergedStep{
		Speaker: atif.Speaker(v.Get("source").Str()), ID: int(v.Get("step_id").Count()), Line: line,
		Copied: v.Get("original_trajectory_id").Exists()}
	if step.Speaker != atif.User && step.Speaker != atif.System && step.Speaker != atif.Agent {
		step.Speaker, t.lostLines = atif.Agent, append(t.lostLines, line)
	}
	t.steps = append(t.steps, step)
	return step
}

func (s *mergedStep) appendAction() *mergedAction {
	s.actions = append(s.actions, &mergedAction{step: s})
	return s.actions[len(s.actions)-1]
}

// mergeStep applies v, a step row or an event's fragment of a step, to s. find returns the action
// with a given ID.
func (d *Document) mergeStep(t *trajectory, s *mergedStep, v rawjson.Value, line int, find func(id string) *mergedAction) {
	v = d.restoreTruncated(t, v, line)
	s.Timestamp = cmp.Or(v.Get("start_time").Str(), s.Timestamp)
	s.Model, s.StopReason = cmp.Or(v.Get("model").Get("name").Str(), s.Model), cmp.Or(v.Get("stop_reason").Str(), s.StopReason)
	s.metrics, s.compaction = preferNewer(s.metrics, v.Get("metrics")), preferNewer(s.compaction, v.Get("compaction"))
	s.summary = cmp.Or(v.Get("compaction").Get("summary").Str(), s.summary)
	for _, part := range atif.OneOrMany(v.Get("content")) {
		s.parts = append(s.parts, d.restoreTruncated(t, part, line))
	}
	for _, action := range atif.OneOrMany(v.Get("actions")) {
		d.mergeAction(t, find(action.Get("action_id").Str()), action, line)
	}
}

func (d *Document) mergeAction(t *trajectory, a *mergedAction, v rawjson.Value, line int) {
	v = d.restoreTruncated(t, v, line)
	if v.Kind() != rawjson.Object {
		t.lostLines = append(t.lostLines, line)
	}
	a.id, a.line = cmp.Or(a.id, v.Get("action_id").Str()), cmp.Or(a.line, line)
	a.name, a.kind = cmp.Or(v.Get("name").Str(), a.name), cmp.Or(v.Get("type").Str(), a.kind)
	a.arguments, a.metrics = preferNewer(a.arguments, v.Get("arguments")), preferNewer(a.metrics, v.Get("metrics"))
	a.failed = a.failed || v.Get("errored").Bool() || v.Get("approval").Get("decision").Str() == "rejected"
	a.canonical.merge(v.Get("canonical"))
	for _, part := range atif.OneOrMany(v.Get("output")) {
		a.output = append(a.output, d.restoreTruncated(t, part, line))
	}
	if a.failed || v.First("output", "end_time").Exists() {
		a.resultLine, a.step.hasResult = cmp.Or(a.resultLine, line), true
	}
}

// restoreTruncated returns v with its truncated fields loaded from blobs. If one cannot be loaded,
// t gets a gap at line.
func (d *Document) restoreTruncated(t *trajectory, v rawjson.Value, line int) rawjson.Value {
	v, complete := d.blobs.restore(v)
	if !complete {
		t.lostLines = append(t.lostLines, line)
	}
	return v
}

// preferNewer returns next if it exists, and old otherwise.
func preferNewer(old, next rawjson.Value) rawjson.Value {
	if next.Exists() {
		return next
	}
	return old
}
