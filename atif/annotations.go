package atif

import (
	"github.com/tracegate/tracegate/atif/rawjson"
)

// annotationsVersion is the version of the data that a Builder writes under extra.tracegate. Users
// store these files, so later releases must still read it.
const annotationsVersion = 1

// DefaultProfile is the severity profile of an ATIF trace that records none, because ATIF is the
// format of benchmark runs.
const DefaultProfile = "eval"

// An annotated is an extra object that contains only annotations.
type annotated[T any] struct {
	Annotations T `json:"tracegate"`
}

type rootAnnotations struct {
	Format  int      `json:"format"`
	Profile string   `json:"profile,omitzero"`
	Task    string   `json:"task,omitzero"`
	Reward  *float64 `json:"reward,omitzero"`
}

// stepExtra is the extra object of a step that a Builder writes.
type stepExtra struct {
	Speaker           Speaker           `json:"speaker,omitzero"`
	Dir               string            `json:"cwd,omitzero"`
	StopReason        string            `json:"stop_reason,omitzero"`
	Sidechain         bool              `json:"is_sidechain,omitzero"`
	ContextManagement contextManagement `json:"context_management,omitzero"`
	Annotations       stepAnnotations   `json:"tracegate,omitzero"`
}

type contextManagement struct {
	Type     string `json:"type"`
	Boundary string `json:"boundary"`
}

type stepAnnotations struct {
	Gaps             []Reason `json:"gaps,omitempty"`
	Defects          []Reason `json:"defects,omitempty"`
	Synthetic        bool     `json:"made_up,omitzero"`    // created for events that precede every step
	Document         string   `json:"document,omitzero"`   // the continuation or branch that the step was in
	StepID           int      `json:"step_id,omitzero"`    // as recorded
	Timestamp        string   `json:"timestamp,omitzero"`  // as recorded, if that is not ISO 8601
	Subagents        []string `json:"subagents,omitempty"` // the names of those that ran after this step
	DisallowedFields *Step    `json:"withheld,omitzero"`   // fields that ATIF does not allow on this step
}

type usageAnnotations struct {
	Responses []*Metrics `json:"responses"` // the terms of the step's summed metrics
}

type callAnnotations struct {
	GeneratedID bool `json:"unnamed,omitzero"` // the call had no ID
	Wrapped     bool `json:"wrapped,omitzero"` // the arguments were not an object, and are under "input"
}

type wrappedArguments struct {
	Input rawjson.Value `json:"input,omitzero"`
}

type resultExtra struct {
	Failed      bool `json:"is_error,omitzero"`
	Annotations struct {
		Calls     []string `json:"calls,omitempty"` // the IDs of the calls that share this result
		Delegated bool     `json:"delegated,omitzero"`
	} `json:"tracegate,omitzero"`
}

// readAnnotations returns the object that a Builder wrote into extra, if any.
func readAnnotations(extra rawjson.Value) rawjson.Value { return extra.Get("tracegate") }
