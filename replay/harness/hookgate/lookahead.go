package hookgate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/program"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A lookahead is a first pass over a transcript. It finds the open calls, which have no result yet,
// and the pending call among them.
type lookahead struct {
	pending   *atif.Call
	openCalls []openCall      // in transcript order
	loggedIDs map[string]bool // receives the id of every call
}

type openCall struct {
	seq, step, line int
	confidence      matchConfidence
}

// A matchConfidence ranks the evidence that a logged call is the pending call.
type matchConfidence uint8

const (
	matchNone matchConfidence = iota
	matchPossible
	matchByArguments // Gemini CLI sends no call id to its hook
	matchByID
)

// codexProgramTool is the tool name under which Codex logs a tool program. Codex runs the hook for
// each call that the program makes.
const codexProgramTool = "exec"

func newLookahead(pending *pendingCall) *lookahead {
	return &lookahead{pending: &pending.call.ToolCall, loggedIDs: pending.loggedIDs}
}

// observeEvent updates openCalls and loggedIDs.
func (l *lookahead) observeEvent(e *atif.Event) {
	switch {
	case e.Trajectory != "": // an event of a subagent that has finished
	case e.Kind == atif.ToolCall:
		l.loggedIDs[e.Call.ID] = true
		l.openCalls = append(l.openCalls, openCall{e.Ref.Seq, e.Step, e.Line, l.matchPending(e.Call)})
	case e.Kind == atif.ToolResult && len(e.Output.Calls) > 0:
		l.openCalls = slices.DeleteFunc(l.openCalls, func(call openCall) bool {
			isAnswered := slices.ContainsFunc(e.Output.Calls, func(ref atif.CallRef) bool { return ref.Seq == call.seq })
			// Once a later step has a result, a call of an earlier step will never get one.
			isAbandoned := call.step < e.Step && call.confidence != matchByID
			return isAnswered || isAbandoned
		})
	}
}

// matchPending returns the confidence that logged is the pending call.
func (l *lookahead) matchPending(logged *atif.Call) matchConfidence {
	switch {
	case l.pending.ID != "" && logged.ID == l.pending.ID:
		return matchByID
	case logged.Name == l.pending.Name && hasEqualStringMembers(rawjson.ParseEmbedded(logged.Arguments), l.pending.Arguments):
		return matchByArguments
	case logged.Name == codexProgramTool, l.pending.ID == "" && logged.Name == l.pending.Name:
		return matchPossible
	}
	return matchNone
}

// hasEqualStringMembers reports whether each string member of a has the same decoded value in b.
func hasEqualStringMembers(a, b rawjson.Value) bool {
	for key, value := range a.Members() {
		if b.Get(key.Str()).Str() != value.Str() {
			return false
		}
	}
	return true
}

// findFirstOpenLine returns the line number of the first open call, or 0 if there is none.
func (l *lookahead) findFirstOpenLine() int {
	if len(l.openCalls) == 0 {
		return 0
	}
	return max(l.openCalls[0].line, 1)
}

// findPendingSeq returns the sequence number of the last open call with the highest confidence, or
// 0 if the pending call is not in the transcript yet.
func (l *lookahead) findPendingSeq() int {
	var best openCall
	for _, call := range l.openCalls {
		if call.confidence != matchNone && call.confidence >= best.confidence {
			best = call
		}
	}
	return best.seq
}

// filterBeforePending returns a function that forwards all events to observe except the pending
// call and the calls after it. If the pending call is inside a tool program, it forwards the
// program's earlier calls.
func (l *lookahead) filterBeforePending(observe func(*atif.Event)) func(*atif.Event) {
	pendingSeq, reachedPending := l.findPendingSeq(), false
	return func(e *atif.Event) {
		switch {
		case e.Kind != atif.ToolCall, !reachedPending && e.Ref.Seq != pendingSeq:
			observe(e)
		case !reachedPending:
			reachedPending = true
			for _, call := range l.listEarlierProgramCalls(e.Call) {
				nestedEvent := *e
				nestedEvent.Call = &call
				observe(&nestedEvent)
			}
		}
	}
}

// listEarlierProgramCalls returns the calls that the logged tool program makes before the pending
// call, or all of them if none is the pending call. It returns nil for any other tool.
func (l *lookahead) listEarlierProgramCalls(logged *atif.Call) []atif.Call {
	if logged.Name != codexProgramTool {
		return nil
	}
	calls, _ := program.Calls(program.JavaScript, extractMainArgument(logged))
	isPending := func(call atif.Call) bool {
		text := extractMainArgument(&call)
		return text == extractMainArgument(l.pending) && (text != "" || strings.HasSuffix(call.Name, l.pending.Name))
	}
	if i := slices.IndexFunc(calls, isPending); i >= 0 {
		return calls[:i]
	}
	return calls
}

// extractMainArgument returns the command, patch or program of call. Codex uses different keys for
// it in the transcript and in the hook input.
func extractMainArgument(call *atif.Call) string {
	return cmp.Or(call.Arguments.Str(), call.Arguments.First("cmd", "command", "input").Str())
}
