package atif

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A Stream converts a reader's findings to events. It numbers steps and calls and matches results
// to calls, so that readers do not have to.
type Stream struct {
	// Cursor is the entire state of the Stream. Save it to resume reading a growing log.
	Cursor Cursor

	sink  func(*Event)
	event Event
}

// A Cursor is a Stream's position. It marshals to JSON.
type Cursor struct {
	Document  documentCursor `json:"document"`
	CallCount int            `json:"calls"`
	// OpenCalls lists the calls without a result, and the answered calls of the latest step that has
	// calls, which can receive more results.
	OpenCalls []openCall `json:"open"`
}

// Clone returns an independent copy of c.
func (c Cursor) Clone() Cursor {
	c.OpenCalls = slices.Clone(c.OpenCalls)
	return c
}

// A documentCursor is the position within the main document, a subagent or a continuation.
type documentCursor struct {
	Name      string     `json:"name"`
	Subagent  bool       `json:"subagent"`
	StepCount int        `json:"steps"`
	Step      stepCursor `json:"step"`
}

// A stepCursor has the fields that all events of a step share.
type stepCursor struct {
	Location  Location `json:"place"`
	Speaker   Speaker  `json:"speaker"`
	Copied    bool     `json:"copied"`
	Subagent  bool     `json:"subagent"`
	CallCount int      `json:"calls"`
}

// An openCall is a call that a later result can answer.
type openCall struct {
	ID          string     `json:"id"`
	Digest      uint32     `json:"digest"` // of name and arguments
	Ref         CallRef    `json:"ref"`
	Step        stepCursor `json:"step"`
	ResultCount int        `json:"results"`
}

// maxOpenCalls bounds the search for a result's call. An older call stays unanswered.
const maxOpenCalls = 1024

// NewStream returns a Stream that passes each event to sink.
func NewStream(sink func(*Event)) *Stream { return &Stream{sink: sink} }

// emit passes e to the sink as an event of step. A positive line overrides the step's.
func (s *Stream) emit(e Event, step *stepCursor, line int) {
	e.Location, e.Speaker, e.Copied, e.Subagent = step.Location, step.Speaker, step.Copied, step.Subagent
	if line > 0 {
		e.Line = line
	}
	s.event = e
	s.sink(&s.event)
}

func (s *Stream) emitInCurrentStep(e Event, line int) { s.emit(e, &s.Cursor.Document.Step, line) }

// Start emits a TraceStart and resets the cursor. One file may contain several traces.
func (s *Stream) Start(trace Trace) {
	s.Cursor = Cursor{}
	s.emitInCurrentStep(Event{Kind: TraceStart, Trace: &trace}, 0)
}

// End emits a TraceEnd. The fields that are set in trace replace those passed to Start.
func (s *Stream) End(trace Trace) { s.emitInCurrentStep(Event{Kind: TraceEnd, Trace: &trace}, 0) }

// Enter switches to the linked document name, whose steps are indexed from 0, until leave is
// called.
func (s *Stream) Enter(name string, subagent bool) (leave func()) {
	outer := s.Cursor.Document
	s.Cursor.Document = documentCursor{Name: name, Subagent: subagent || outer.Subagent}
	return func() { s.Cursor.Document = outer }
}

// Step starts a step. In a subagent, the speaker User becomes Delegator.
func (s *Stream) Step(turn Turn) {
	doc := &s.Cursor.Document
	if turn.ID == 0 {
		turn.ID = doc.StepCount + 1
	}
	turn.Subagent = turn.Subagent || doc.Subagent
	if turn.Subagent && turn.Speaker == User {
		turn.Speaker = Delegator
	}
	doc.Step = stepCursor{
		Location: Location{Trajectory: doc.Name, Step: doc.StepCount, StepID: turn.ID, Line: turn.Line},
		Speaker:  turn.Speaker, Copied: turn.Copied, Subagent: turn.Subagent,
	}
	doc.StepCount++
	s.emitInCurrentStep(Event{Kind: StepStart, Turn: &turn}, 0)
}

// Speaker returns the speaker of the current step, or "" before the first step.
func (s *Stream) Speaker() Speaker { return s.Cursor.Document.Step.Speaker }

// Message emits the text of content, if any. Media that is not the agent's is a gap.
func (s *Stream) Message(content Content) {
	if text := content.String(); text != "" {
		s.emitInCurrentStep(Event{Kind: Message, Text: text}, 0)
	}
	if content.HasMedia() && s.Cursor.Document.Step.Speaker != Agent {
		s.Gap(MediaInPrompt, 0)
	}
}

// Reasoning emits the agent's reasoning text, unless it is empty.
func (s *Stream) Reasoning(text string) {
	if text != "" {
		s.emitInCurrentStep(Event{Kind: Reasoning, Text: text}, 0)
	}
}

// Usage emits the metrics of one model response, unless they are nil.
func (s *Stream) Usage(metrics *Metrics) {
	if metrics != nil {
		s.emitInCurrentStep(Event{Kind: Usage, Metrics: metrics}, 0)
	}
}

// Gap reports content that cannot be read. If line is 0, the step's line is used.
func (s *Stream) Gap(reason Reason, line int) {
	s.emitInCurrentStep(Event{Kind: Gap, Reason: reason}, line)
}

// Defect reports an error in the recording that loses no content. If line is 0, the step's line is
// used.
func (s *Stream) Defect(reason Reason, line int) {
	s.emitInCurrentStep(Event{Kind: Defect, Reason: reason}, line)
}

// Call emits call in the current step. A call that equals an unanswered call of an earlier step is
// a duplicate record of it, and emits no event.
func (s *Stream) Call(call *Call) {
	c, step := &s.Cursor, &s.Cursor.Document.Step
	if step.CallCount == 0 {
		c.OpenCalls = slices.DeleteFunc(c.OpenCalls, func(o openCall) bool { return o.ResultCount > 0 })
	}
	next := openCall{ID: strings.Clone(call.ID), Digest: hashCall(call), Ref: CallRef{c.CallCount + 1, step.CallCount}, Step: *step}
	step.CallCount++
	if earlier := s.findOpenCall(call.ID); earlier != nil && next.isDuplicateOf(earlier) {
		next.Ref.Seq = earlier.Ref.Seq
		*earlier = next
		return
	}
	c.CallCount++
	c.OpenCalls = append(c.OpenCalls[max(len(c.OpenCalls)-maxOpenCalls+1, 0):], next)
	s.emitInCurrentStep(Event{Kind: ToolCall, Call: call, Ref: next.Ref}, call.Line)
}

// isDuplicateOf reports whether c repeats earlier, a call with the same ID, in another step.
func (c *openCall) isDuplicateOf(earlier *openCall) bool {
	return c.Digest == earlier.Digest && c.Step.Location != earlier.Step.Location && c.Step.Copied == earlier.Step.Copied
}

func hashCall(call *Call) uint32 {
	return uint32(xxhash.Sum64String(call.Name) ^ xxhash.Sum64String(call.Arguments.Raw()))
}

// findOpenCall returns the call that a result with this id answers, or nil. In the latest step that
// uses id, that is the first call without a result, or else the last call.
func (s *Stream) findOpenCall(id string) *openCall {
	var found *openCall
	for i := len(s.Cursor.OpenCalls) - 1; i >= 0 && id != ""; i-- {
		o := &s.Cursor.OpenCalls[i]
		if found != nil && o.Step.Location != found.Step.Location {
			break
		}
		if o.ID == id && (found == nil || o.ResultCount == 0) {
			found = o
		}
	}
	return found
}

// IsPending reports whether a call with this id has no result yet.
func (s *Stream) IsPending(id string) bool {
	call := s.findOpenCall(id)
	return call != nil && call.ResultCount == 0
}

// A Reply is a tool's output as a reader passes it to [Stream.Result].
type Reply struct {
	CallID    string // empty for the pending calls of the latest step that has calls
	Content   Content
	Line      int
	Failed    bool
	Delegated bool
	InOrder   bool // without a CallID it answers the first pending call, not all
}

// Result emits a tool's output. The event's location is the step of the call that it answers.
func (s *Stream) Result(reply Reply) {
	calls := s.findAnsweredCalls(reply.CallID)
	if reply.InOrder {
		calls = calls[:min(len(calls), 1)]
	}
	step, index := &s.Cursor.Document.Step, 0
	if len(calls) > 0 {
		step = &calls[0].Step
	}
	for i := len(s.Cursor.OpenCalls) - 1; i >= 0 && s.Cursor.OpenCalls[i].Step.Location == step.Location; i-- {
		index += s.Cursor.OpenCalls[i].ResultCount
	}
	s.emitResult(reply, calls, step, index)
}

// findAnsweredCalls returns the calls that a result with this id answers. For an empty id, those
// are the pending calls of the latest step that has calls; if none is pending, it is the current
// step's last call.
func (s *Stream) findAnsweredCalls(id string) []*openCall {
	if call := s.findOpenCall(id); call != nil {
		return []*openCall{call}
	}
	open := s.Cursor.OpenCalls
	if id != "" || len(open) == 0 {
		return nil
	}
	last := &open[len(open)-1]
	var pending []*openCall
	for i := len(open) - 1; i >= 0 && open[i].Step.Location == last.Step.Location; i-- {
		if open[i].ResultCount == 0 {
			pending = append(pending, &open[i])
		}
	}
	slices.Reverse(pending)
	if len(pending) == 0 && last.Step.Location == s.Cursor.Document.Step.Location {
		return []*openCall{last}
	}
	return pending
}

// emitResult emits reply as the result of calls, at index among the results of step.
func (s *Stream) emitResult(reply Reply, calls []*openCall, step *stepCursor, index int) {
	output := Output{Index: index, Failed: reply.Failed, Delegated: reply.Delegated}
	for _, call := range calls {
		call.ResultCount++
		output.Calls = append(output.Calls, call.Ref)
	}
	s.emit(Event{Kind: ToolResult, Text: reply.Content.String(), Output: &output}, step, reply.Line)
	if reply.Content.HasMedia() {
		s.emit(Event{Kind: Gap, Reason: MediaInResult}, step, reply.Line)
	}
}
