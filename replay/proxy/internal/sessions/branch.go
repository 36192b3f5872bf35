package sessions

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/wire"
)

// A branch is the gate's state after a list of messages. It is immutable once it is in a session.
type branch struct {
	// key is the prefix hash of the messages, or the hash of a stored response's id.
	key           uint64
	contentHashes []uint64    // one for each message
	refusedCalls  []wire.Call // of the stored response that key identifies

	gateSession  *gate.Session
	stream       *atif.Stream // sends events to gateSession
	conversation messages.Conversation
	tools        []string // the tools that were declared in messages, not in a request's tool list
	hasTools     bool     // some request declared tools that the harness executes
	isSubagent   bool     // no message in it comes from the user
}

func newBranch(g *gate.Gate) *branch {
	b := &branch{gateSession: g.NewSession(gate.Conversation{})}
	b.stream = atif.NewStream(b.gateSession.Observe)
	b.stream.Start(atif.Trace{})
	return b
}

// fork returns a mutable copy of b without its refusedCalls.
func (b *branch) fork() *branch {
	forked := *b
	forked.gateSession, forked.tools, forked.refusedCalls = b.gateSession.Fork(), slices.Clip(b.tools), nil
	forked.stream = atif.NewStream(forked.gateSession.Observe)
	forked.stream.Cursor = b.stream.Cursor.Clone()
	return &forked
}

// addMessage sends message to the gate session. It copies the strings that the branch retains,
// which would otherwise keep the whole request body in memory.
func (b *branch) addMessage(message messages.Message) {
	message.Reasoning = strings.Clone(message.Reasoning)
	for _, name := range message.Tools {
		if !slices.Contains(b.tools, name) {
			b.tools = append(b.tools, strings.Clone(name))
		}
	}
	b.conversation.Add(b.stream, message)
}

// isPrefixOf reports whether h starts with the messages of b.
func (b *branch) isPrefixOf(h *history) bool {
	count := len(b.contentHashes)
	return 0 < count && count <= len(h.prefixHashes) && h.prefixHashes[count-1] == b.key
}
