package atif

// Kind is the type of an Event. It determines which fields are set.
type Kind uint8

// A trace is a TraceStart, any number of steps, and a TraceEnd. A step is a
// StepStart and the events up to the next.
const (
	TraceStart Kind = iota + 1 // Trace
	StepStart                  // Turn
	Message                    // Text
	Reasoning                  // Text
	ToolCall                   // Call, Ref
	ToolResult                 // Text, Output
	Usage                      // Metrics
	Gap                        // Reason: part of the trace cannot be read
	Defect                     // Reason: the recording has an error, but nothing is missing
	TraceEnd                   // Trace, with the fields that are only known at the end
)

// Speaker is the actual author of a step. Harness, Summary and Delegator can be recorded in the
// user's role although they are not the user.
type Speaker string

// The speakers.
const (
	User      Speaker = "user"
	System    Speaker = "system"
	Agent     Speaker = "agent"
	Harness   Speaker = "harness"   // context that the harness injected
	Summary   Speaker = "summary"   // the summary of earlier turns that a compaction wrote
	Delegator Speaker = "delegator" // an agent prompting its subagent
)

// A Reason names a gap or a defect.
type Reason string

// The reasons of a Gap.
const (
	Unreadable       Reason = "unreadable"         // a lost or unknown record that could contain anything
	DanglingRef      Reason = "dangling_reference" // a subagent or continuation that is missing
	Compacted        Reason = "compacted"          // turns were replaced by a summary and are not in the trace
	MediaInPrompt    Reason = "media_in_prompt"
	MediaInResult    Reason = "media_in_result"
	UndecidableCalls Reason = "undecidable" // a tool program computes its calls
	Unrecorded       Reason = "unrecorded"  // the format omits the text that a call wrote
)

// The reasons of a Defect.
const (
	OrphanResult         Reason = "orphan_observation"
	AgentOnlyFields      Reason = "agent_only_fields"
	PairingReconstructed Reason = "observation_pairing_reconstructed"
	PairingUnresolved    Reason = "observation_pairing_unresolved"
	CallIDReused         Reason = "call_id_reused"
	RedactedValue        Reason = "redacted_values"
)

// A Location is the position of an event in a trace.
type Location struct {
	// Trajectory names the subagent or continuation that contains the step, and
	// is empty in the main document.
	Trajectory string `json:"trajectory,omitzero"`
	Step       int    `json:"step"` // from 0, within that document
	StepID     int    `json:"step_id"`
	Line       int    `json:"line,omitzero"`
}

// An Event is one item of a trace: a step boundary, text, a call, a result, usage, a gap or a
// defect. It is valid only during the call that delivers it, but its strings remain valid.
type Event struct {
	Kind Kind
	Location
	Speaker  Speaker
	Copied   bool // repeated from an earlier trajectory: context, not a new action
	Subagent bool

	Text    string
	Reason  Reason
	Trace   *Trace
	Turn    *Turn
	Call    *Call
	Ref     CallRef
	Output  *Output
	Metrics *Metrics
}

// Clone returns a copy of e that remains valid after the call that delivered e.
func (e *Event) Clone() Event {
	clone := *e
	// A Stream allocates the other pointers for each event.
	if e.Call != nil {
		clone.Call = new(*e.Call)
	}
	if e.Metrics != nil {
		clone.Metrics = new(*e.Metrics)
	}
	return clone
}

// Trace describes a whole run.
type Trace struct {
	SessionID    string
	Agent        string
	AgentVersion string
	Model        string
	Dir          string // the working directory
	Profile      string // the severity profile that the producer requests
	Notes        string
	Totals       *FinalMetrics

	// Task and Reward are set if the trace itself records them.
	Task   string
	Reward *float64
}

// A Turn describes the step that is starting.
type Turn struct {
	Speaker    Speaker
	ID         int // if 0, the Stream numbers steps from 1
	Line       int
	Timestamp  string
	Model      string
	Dir        string // the working directory, if the step states it
	StopReason string
	LLMCalls   *int64
	Copied     bool
	Subagent   bool // for a subagent's step that is recorded among its parent's
}

// A CallRef identifies a call within its trace. A call's ID does not, because IDs can be missing or
// reused.
type CallRef struct {
	Seq   int `json:"seq"`   // from 1, over the whole trace
	Index int `json:"index"` // from 0, within its step
}

// Output describes a tool result: which calls it answers, and its status.
type Output struct {
	Calls     []CallRef // several when they share one screen capture; none for an orphan
	Index     int       // from 0, among its step's results
	Failed    bool      // the harness flagged it as an error
	Delegated bool      // the call ran a subagent, whose steps are in the trace
}
