package v2

import (
	"fmt"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/internal/schema"
	"github.com/tracegate/tracegate/atif/rawjson"
)

var loadRowRules = sync.OnceValue(func() map[string]schema.Rule { return newRuleBuilder().rowRules() })

// A Validator checks each row of a document and the constraints between rows. It retains IDs and
// counts, but no rows.
type Validator struct {
	checker      schema.Validator
	rowCount     int
	lastLine     int // on which the previous row ended
	documentType string
	usedSessions map[string]bool
	trajectories map[string]*trajectoryState
	events       map[[2]string]bool // trajectory id and event id
}

// trajectoryState is what a Validator retains about one trajectory.
type trajectoryState struct {
	line              int
	declaredStepCount *int64
	stepCount, nextID int64
	actionIDs         map[string]bool
}

// NewValidator returns a Validator that verifies the digests of blobs.
func NewValidator(blobs *Blobs) *Validator {
	return &Validator{
		checker:      schema.Validator{Strict: true, HasDigestMismatch: blobs.hasDigestMismatch},
		usedSessions: map[string]bool{}, trajectories: map[string]*trajectoryState{}, events: map[[2]string]bool{},
	}
}

// CheckRow checks the next row.
func (c *Validator) CheckRow(v rawjson.Value) {
	kind, id := v.Get("type").Str(), cloneString(v.Get("trajectory_id"))
	c.rowCount++
	if (c.rowCount == 1) != (kind == "meta") {
		c.checker.Report(v, ".type", "meta must be the first row, and only the first")
	}
	previous := c.lastLine
	c.lastLine = v.Line() + strings.Count(v.Raw(), "\n")
	if c.lastLine != v.Line() || previous == v.Line() {
		c.checker.Report(v, "", "a row must have exactly one line to itself")
	}
	rowRule := loadRowRules()[kind]
	if rowRule == nil {
		c.checker.Report(v, ".type", "expected one of meta, session, trajectory, step, event, extension")
		return
	}
	rowRule(&c.checker, v)
	dependsOnDocumentType := kind != "meta" && kind != "extension" && c.documentType != ""
	if dependsOnDocumentType && (kind == "event") != (c.documentType == "events") {
		c.checker.Report(v, ".type", "this type of row does not belong in a document of %s", c.documentType)
	}
	if !v.Get(kind).Exists() {
		return
	}
	switch payload, session := v.Get(kind), cloneString(v.Get("session_id")); kind {
	case "meta":
		if stated := cloneString(payload.Get("document_type")); c.rowCount == 1 && (stated == "events" || stated == "trajectories") {
			c.documentType = stated
		}
	case "session":
		if c.usedSessions[session] {
			c.checker.Report(v, ".session_id", "a session must come before its trajectories")
		}
	case "trajectory":
		c.usedSessions[session] = true
		c.checkTrajectory(id, payload)
	case "step":
		c.checkStep(c.trajectories[id], payload)
	case "event":
		c.checkEvent(id, session, payload)
	}
}

func (c *Validator) checkTrajectory(id string, v rawjson.Value) {
	if c.trajectories[id] != nil {
		c.checker.Report(v, ".trajectory_id", "an earlier trajectory has the same id")
		return
	}
	state := &trajectoryState{line: v.Line(), declaredStepCount: atif.OptionalInt(v.Get("step_count")), nextID: 1, actionIDs: map[string]bool{}}
	first := v.Get("first_step_id")
	if v.Get("parent_steps_excluded").Bool() {
		state.nextID = 0
		if c.trajectories[v.Get("parent_trajectory_id").Str()] == nil {
			c.checker.Report(v, ".trajectory.parent_steps_excluded", "needs the parent trajectory earlier in the file")
		}
	}
	if first.Exists() {
		state.nextID = first.Count()
		if state.declaredStepCount != nil && *state.declaredStepCount == 0 {
			c.checker.Report(v, ".trajectory.first_step_id", "not allowed when step_count is 0")
		}
	}
	environments := v.Get("environments")
	for i, environment := range environments.Items() {
		if !environment.Get("name").Exists() && environments.At(1).Exists() {
			c.checker.Report(environment, fmt.Sprintf(".trajectory.environments[%d].name", i), "each of several environments needs this field")
		}
	}
	c.trajectories[id] = state
}

func (c *Validator) checkStep(state *trajectoryState, v rawjson.Value) {
	if state == nil {
		c.checker.Report(v, ".trajectory_id", "a trajectory must come before its steps")
		return
	}
	id := v.Get("step_id").Count()
	if id > 0 && state.nextID > 0 && id != state.nextID {
		c.checker.Report(v, ".step.step_id", "expected %d: ids increase by one", state.nextID)
	}
	state.stepCount++
	if id == 0 {
		id = state.nextID
	}
	state.nextID = id + 1
	for i, action := range v.Get("actions").Items() {
		id := cloneString(action.Get("action_id"))
		if state.actionIDs[id] && id != "" {
			c.checker.Report(action, fmt.Sprintf(".step.actions[%d].action_id", i), "an earlier action of the trajectory has the same id")
		}
		state.actionIDs[id] = true
	}
}

func (c *Validator) checkEvent(trajectory, session string, v rawjson.Value) {
	switch isSession := v.Get("session").Exists(); {
	case isSession && (session == "" || trajectory != ""):
		c.checker.Report(v, ".session_id", "a session event has this id and no trajectory_id")
	case !isSession && trajectory == "":
		c.checker.Report(v, ".trajectory_id", "this field is required")
	}
	if after := v.Get("branch").Get("after_event_id"); after.Exists() && !c.events[[2]string{trajectory, after.Str()}] {
		c.checker.Report(v, ".event.branch.after_event_id", "matches no earlier event of this trajectory")
	}
	c.events[[2]string{trajectory, cloneString(v.Get("event_id"))}] = true
}

// Finish checks the step counts and returns all violations, unsorted.
func (c *Validator) Finish() []atif.Violation {
	for _, state := range c.trajectories {
		if state.declaredStepCount != nil && *state.declaredStepCount != state.stepCount {
			c.checker.Violations = append(c.checker.Violations, atif.Violation{
				Path: "$.trajectory.step_count", Line: state.line, Message: fmt.Sprintf("the file has %d steps", state.stepCount),
			})
		}
	}
	return c.checker.Violations
}

// cloneString returns a copy of the string v, so that its row can be garbage collected.
func cloneString(v rawjson.Value) string { return strings.Clone(v.Str()) }
