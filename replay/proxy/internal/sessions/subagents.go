package sessions

import (
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
)

// propagateToParents adds the calls and results in a subagent's newMessages to up to eight
// ancestors of child, as a recorded trace would show them. The ancestors share the subagent's file
// system, and may receive what it read.
func (s *Store) propagateToParents(child *session, newMessages []messages.Message) {
	const maxDepth = 8
	toolMessages := extractToolMessages(newMessages)
	if len(toolMessages) == 0 {
		return
	}
	for ancestor, depth := child.parent, 0; ancestor != nil && depth < maxDepth; ancestor, depth = ancestor.parent, depth+1 {
		s.addSubagentCalls(ancestor, toolMessages)
	}
}

// addSubagentCalls replaces each branch of ancestor with one that includes toolMessages.
func (s *Store) addSubagentCalls(ancestor *session, toolMessages []messages.Message) {
	ancestor.advanceMu.Lock()
	defer ancestor.advanceMu.Unlock()
	s.mu.Lock()
	branches := slices.Clone(ancestor.branches)
	s.mu.Unlock()
	for _, old := range branches {
		updated := old.forkWithSubagentCalls(toolMessages)
		s.mu.Lock()
		if i := slices.Index(ancestor.branches, old); i >= 0 {
			ancestor.branches[i] = updated
		}
		s.mu.Unlock()
	}
}

// forkWithSubagentCalls returns a copy of b, with the same key, that has observed toolMessages as
// the steps of a subagent.
func (b *branch) forkWithSubagentCalls(toolMessages []messages.Message) *branch {
	forked := b.fork()
	forked.refusedCalls = b.refusedCalls
	exitSubagent := forked.stream.Enter("subagent", true)
	defer exitSubagent()
	var conversation messages.Conversation
	for _, message := range toolMessages {
		message.Reasoning = ""
		conversation.Add(forked.stream, message)
	}
	// A subagent has its own shell, so its cd must not change the parent's working directory.
	forked.stream.Step(atif.Turn{Speaker: atif.Agent, Dir: b.gateSession.Dir()})
	return forked
}
