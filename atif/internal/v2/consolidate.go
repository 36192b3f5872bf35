package v2

import (
	"fmt"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// An eventNode is an event in the tree that branch events create.
type eventNode struct {
	payload   rawjson.Value
	previous  *eventNode
	branch    *eventBranch // nil for a duplicate, and for a branch event without a step or an action
	stepCount int          // of its branch, after this event was applied
}

// An eventBranch is a chain of events that is consolidated into one trajectory.
type eventBranch struct {
	trajectory    *trajectory
	forkPoint     *eventNode
	openStep      *mergedStep
	lastAgentStep *mergedStep
	responses     map[string]*mergedStep
	actions       map[string]*mergedAction
}

func newEventBranch(t *trajectory) *eventBranch {
	return &eventBranch{trajectory: t, responses: map[string]*mergedStep{}, actions: map[string]*mergedAction{}}
}

// consolidate merges the events of t into steps. Each abandoned branch becomes a child trajectory,
// because its commands may have run.
func (d *Document) consolidate(t *trajectory) {
	head, tips := t.linkEvents()
	assignBranch := func(tip *eventNode, branch *eventBranch) {
		for ; tip != nil && tip.branch == nil; tip = tip.previous {
			tip.branch = branch
		}
		branch.forkPoint = tip
	}
	assignBranch(head, newEventBranch(t))
	var children []*eventBranch
	for _, tip := range tips {
		child := newEventBranch(&trajectory{parentID: t.id, parentReason: tip.reason})
		assignBranch(tip.event, child)
		children = append(children, child)
	}

	latestActions := map[string]*mergedAction{}
	hasAgentPatch := slices.ContainsFunc(t.events, func(e *eventNode) bool {
		return e.branch != nil && e.branch.trajectory == t && e.payload.Get("trajectory").Get("agent").Exists()
	})
	for _, e := range t.events {
		if e.branch != nil {
			// An abandoned branch's patch is ignored, unless the main branch never describes the agent.
			if patch := e.payload.Get("trajectory"); patch.Exists() && (e.branch.trajectory == t || !hasAgentPatch) {
				d.patchTrajectory(t, patch)
			}
			d.applyEvent(e, latestActions)
			e.stepCount = len(e.branch.trajectory.steps)
		}
	}
	counts := map[string]int{}
	for _, branch := range children {
		child := branch.trajectory
		if len(child.steps) == 0 {
			t.lostLines = append(t.lostLines, child.lostLines...)
			continue
		}
		if child.parentReason == "" && len(child.steps) == 1 && child.steps[0].Speaker == atif.Agent {
			child.parentReason = "retry"
		}
		// Other reasons, such as subagent, would change the speakers of the child's steps.
		if !slices.Contains([]string{"retry", "fork", "candidate", "other"}, child.parentReason) {
			child.parentReason = "rewind"
		}
		counts[child.parentReason]++
		child.id = fmt.Sprintf("%s#%s-%d", t.id, child.parentReason, counts[child.parentReason])
		if branch.forkPoint != nil {
			child.parentStepID = branch.forkPoint.branch.countStepsUpTo(branch.forkPoint, t)
		}
		for i, step := range child.steps {
			step.ID = child.parentStepID + i + 1
		}
		d.trajectories = append(d.trajectories, child)
	}
}

// countStepsUpTo returns the number of steps up to the event e of b, including those before b's
// fork point.
func (b *eventBranch) countStepsUpTo(e *eventNode, main *trajectory) int {
	if b.trajectory == main {
		return e.stepCount
	}
	return b.trajectory.parentStepID + e.stepCount
}

// An abandonedHead is the last event before a branch event, with that event's reason.
type abandonedHead struct {
	event  *eventNode
	reason string
}

// linkEvents sets each event's predecessor. It returns the final head and the abandoned ones.
func (t *trajectory) linkEvents() (head *eventNode, tips []abandonedHead) {
	type identity struct{ id, raw string }
	heads, seen := map[string]*eventNode{}, map[identity]bool{}
	for _, e := range t.events {
		// Only an exact duplicate is dropped: a reused id must not hide a call.
		id := e.payload.Get("event_id").Str()
		if seen[identity{id, e.payload.Raw()}] {
			continue
		}
		seen[identity{id, e.payload.Raw()}] = true
		if branch := e.payload.Get("branch"); branch.Exists() {
			after := branch.Get("after_event_id")
			if target, known := heads[after.Str()]; known || !after.Exists() {
				tips, head = append(tips, abandonedHead{head, branch.Get("reason").Str()}), target
			}
		}
		if !e.payload.Get("branch").Exists() || e.payload.First("step", "action").Exists() {
			e.previous, head = head, e
		}
		if id != "" {
			heads[id] = head
		}
	}
	return head, tips
}

// applyEvent applies e to its branch. latestActions has the latest action with each ID on any
// branch.
func (d *Document) applyEvent(e *eventNode, latestActions map[string]*mergedAction) {
	b := e.branch
	find := func(id string, owner func() *mergedStep) *mergedAction {
		if b.actions[id] == nil || id == "" {
			b.actions[id] = owner().appendAction()
			if earlier := latestActions[id]; earlier != nil {
				b.actions[id].name = earlier.name
			}
			latestActions[id] = b.actions[id]
		}
		return b.actions[id]
	}
	if v := e.payload.Get("step"); v.Exists() {
		step := b.findOrCreateStep(e, v)
		d.mergeStep(b.trajectory, step, v, e.payload.Line(), func(id string) *mergedAction { return find(id, func() *mergedStep { return step }) })
	}
	if v := e.payload.Get("action"); v.Exists() {
		id := v.Get("action_id").Str()
		action := latestActions[id] // a result may come after a branch, for a call from before it
		if action == nil || b.actions[id] != nil || v.First("name", "arguments").Exists() {
			action = find(id, func() *mergedStep {
				step := b.findOrCreateAgentStep(e)
				step.parts = append(step.parts, rawjson.StringObject("action_id", id)) // so that text does not join across it
				return step
			})
		}
		d.mergeAction(b.trajectory, action, v, e.payload.Line())
	}
}

func (b *eventBranch) findOrCreateStep(e *eventNode, v rawjson.Value) *mergedStep {
	if v.Get("source").Str() == string(atif.Agent) {
		closing := !v.First("content", "actions", "compaction").Exists()
		if closing && b.lastAgentStep != nil && b.responses[e.payload.Get("response_id").Str()] == nil {
			return b.lastAgentStep
		}
		return b.findOrCreateAgentStep(e)
	}
	b.openStep = nil
	if steps := b.trajectory.steps; len(steps) > 0 && v.Get("compaction").Exists() {
		if last := steps[len(steps)-1]; last.compaction.Exists() && last.summary == "" {
			return last // a compaction's boundary, to which v adds the summary
		}
	}
	step := b.trajectory.appendStep(v, e.payload.Line())
	step.Timestamp = e.payload.Get("timestamp").Str()
	return step
}

func (b *eventBranch) findOrCreateAgentStep(e *eventNode) *mergedStep {
	response := e.payload.Get("response_id").Str()
	if step := b.responses[response]; step != nil {
		return step
	}
	isClosed := b.openStep == nil || b.openStep.hasResult || b.openStep.StopReason != ""
	if isClosed || response != "" {
		b.openStep = &mergedStep{Speaker: atif.Agent, Line: e.payload.Line(), Timestamp: e.payload.Get("timestamp").Str()}
		b.trajectory.steps = append(b.trajectory.steps, b.openStep)
	}
	b.lastAgentStep = b.openStep
	if response != "" {
		b.responses[response] = b.openStep
	}
	return b.openStep
}
