package sessions

import (
	"context"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy/internal/recorder"
	"github.com/tracegate/tracegate/replay/wire"
)

// A Turn is the session state for one request and its response, including follow-ups. Each call is
// decided after the history and the calls released before it. It is not safe for concurrent use.
type Turn struct {
	// NewMessages are the messages of the request that the session had not seen.
	NewMessages []messages.Message
	// Tools are the names of the tools that the request or earlier messages declare.
	Tools []string
	// IsAuxiliary is set for a request that the harness makes for itself, such as for a title or a
	// summary. It may quote tool output in the user's role, so the session does not continue from it.
	IsAuxiliary bool

	store   *Store
	session *session
	request wire.Request
	history *history
	base    *branch // the state after the history

	replyBranch      *branch         // base and the reply so far; nil until it is needed
	usedReasoningLen int             // the bytes of reasoning that replyBranch has observed
	releasedCalls    []messages.Call // not yet observed by replyBranch
}

// BeginTurn finds or creates the session of a request, and applies the request's new messages to it
// and to its ancestors.
func (s *Store) BeginTurn(header http.Header, request wire.Request) *Turn {
	h := s.parseHistory(header, request)
	match := s.matchSession(h)
	base, newMessages := s.advanceSession(match, h)
	s.propagateToParents(match.session, newMessages)
	return &Turn{
		NewMessages: newMessages, Tools: slices.Concat(h.tools, base.tools), IsAuxiliary: match.isAuxiliary,
		store: s, session: match.session, request: request, history: h, base: base,
	}
}

// SessionID returns the id from the request's header, or a random one that the store assigned.
func (t *Turn) SessionID() string { return t.session.id }

// IsSubagent reports whether the session was started by another agent.
func (t *Turn) IsSubagent() bool { return t.base.isSubagent }

// Recording returns the session's recording, which has the lifetime of the session.
func (t *Turn) Recording() *recorder.Recording { return &t.session.recording }

// AllMessages yields the messages with which a new recording of the session starts. These are
// NewMessages, unless the session was forked from another one, which had seen the start of the
// history: then they are all messages of the request.
func (t *Turn) AllMessages() iter.Seq[messages.Message] {
	h := t.history
	if h.previousID != "" || len(t.NewMessages) >= len(h.rawMessages) {
		return slices.Values(t.NewMessages)
	}
	return func(yield func(messages.Message) bool) {
		for i := range h.rawMessages {
			if !yield(h.decodeMessage(i)) {
				return
			}
		}
	}
}

// Decide returns the gate's decision on call. reasoning is all reasoning in the reply so far.
func (t *Turn) Decide(ctx context.Context, call *wire.Call, reasoning string) gate.Decision {
	t.updateReplyBranch(reasoning)
	gateSession := t.replyBranch.gateSession
	if call.Upstream {
		gateSession.SetDeclaredTools(nil) // the provider's built-in tools are declared under other names
	} else {
		gateSession.SetDeclaredTools(t.Tools)
	}
	return gateSession.Decide(ctx, &call.Call.Call)
}

// Release records that the client receives call, so that later decisions take it into account.
func (t *Turn) Release(call *wire.Call) {
	t.releasedCalls = append(t.releasedCalls, call.Call)
	t.store.indexCall(t.session, &call.Call.Call)
}

// FinishReply indexes the text of a complete reply. If the provider stores the reply, it also saves
// the state after it for the request that will continue it. A follow-up reply may come next.
func (t *Turn) FinishReply(reply wire.Reply) {
	t.store.indexLastLines(kindReplyLine, t.session, reply.Text, minFingerprintLineLen)
	if t.IsAuxiliary {
		return
	}
	if t.request.IsStored() {
		t.updateReplyBranch(reply.Reasoning)
		t.replyBranch.addMessage(messages.Message{Speaker: atif.Agent, Fragment: true, Content: atif.Text(reply.Text)})
		t.store.addStoredResponse(t.session, t.replyBranch.fork(), t.request, reply)
	}
	t.usedReasoningLen = 0
}

// updateReplyBranch adds the released calls and the new part of reasoning to t.replyBranch.
func (t *Turn) updateReplyBranch(reasoning string) {
	if t.replyBranch == nil {
		t.replyBranch = t.base.fork()
		t.replyBranch.gateSession.ID, t.replyBranch.gateSession.Model = t.session.id, strings.Clone(t.request.Model)
		t.replyBranch.conversation.InResponse = false
	}
	newReasoning := reasoning[min(t.usedReasoningLen, len(reasoning)):]
	t.replyBranch.addMessage(messages.Message{Speaker: atif.Agent, Fragment: true, Reasoning: newReasoning, Calls: t.releasedCalls})
	t.usedReasoningLen, t.releasedCalls = len(reasoning), nil
}
