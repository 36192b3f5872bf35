package sessions

import (
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
)

// maxIndexedResults is the number of new messages, from the end of a request, whose tool results
// are indexed. It stops one long history from evicting the entries of other sessions.
const maxIndexedResults = indexEntriesPerSession / 4

// advanceSession applies the messages of h that match.base lacks to a fork of it, and returns the
// fork and those messages. It adds the fork to the session unless the request is auxiliary.
func (s *Store) advanceSession(match sessionMatch, h *history) (advanced *branch, newMessages []messages.Message) {
	match.session.advanceMu.Lock()
	defer match.session.advanceMu.Unlock()
	match.base = s.refreshBranch(match.session, match.base)
	advanced = s.forkForHistory(match, h)
	newIndexes := findNewMessages(h, match.base)
	for _, i := range newIndexes {
		message := h.decodeMessage(i)
		message.Subagent = advanced.isSubagent
		newMessages = append(newMessages, splitBySpeaker(message, i, match.speakers)...)
	}
	for _, message := range newMessages {
		advanced.addMessage(message)
	}
	if match.isAuxiliary {
		s.mergeToolCalls(match, h, newIndexes)
	} else {
		s.commitBranch(match.session, advanced, h, newIndexes)
	}
	return advanced, newMessages
}

// refreshBranch returns the branch of owner that has replaced b since b was looked up, or else b,
// which may be nil. propagateToParents replaces branches.
func (s *Store) refreshBranch(owner *session, b *branch) *branch {
	if b == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if replacement := owner.findBranch(b.key); replacement != nil {
		return replacement
	}
	return b
}

// forkForHistory returns a branch that has the key and hashes of h and the state of match.base.
// The caller must add the new messages.
func (s *Store) forkForHistory(match sessionMatch, h *history) (b *branch) {
	if match.base != nil {
		b = match.base.fork()
	} else {
		b = newBranch(s.gate)
		if h.previousID != "" {
			b.stream.Gap(atif.Compacted, 0) // the earlier messages are stored upstream, and unknown here
		}
	}
	if match.isSubagent && !b.isSubagent {
		b.isSubagent, b.conversation = true, messages.Conversation{}
	}
	b.conversation.TextCalls, b.hasTools = h.selectTextCallSyntax(), h.hasTools || b.hasTools
	b.key, b.contentHashes = h.fullHash(), make([]uint64, len(h.digests))
	for i, digest := range h.digests {
		b.contentHashes[i] = digest.contentHash
	}
	return b
}

// findNewMessages returns the indexes of the messages in h that base, which may be nil, does not
// contain. If base is not a prefix of h, the two are compared as multisets.
func findNewMessages(h *history, base *branch) (newIndexes []int) {
	firstIndex, seenCounts := 0, map[uint64]int{}
	switch {
	case base == nil:
	case base.isPrefixOf(h):
		firstIndex = len(base.contentHashes)
	case h.previousID != "":
		seenCounts[base.contentHashes[0]]++ // only the system prompt is sent again
	default:
		for _, hash := range base.contentHashes {
			seenCounts[hash]++
		}
	}
	for i := firstIndex; i < len(h.digests); i++ {
		if hash := h.digests[i].contentHash; seenCounts[hash] > 0 {
			seenCounts[hash]--
		} else {
			newIndexes = append(newIndexes, i)
		}
	}
	return newIndexes
}

// commitBranch adds b, the branch for h, to owner. If h has no session header, it also indexes b
// and the tool results at newIndexes.
func (s *Store) commitBranch(owner *session, b *branch, h *history, newIndexes []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A later history that returns to an earlier prefix may be a compaction that retained its first
	// messages. It must not match the state from before a secret was read, so prefixes are removed.
	owner.branches = slices.DeleteFunc(owner.branches, func(old *branch) bool { return old.isPrefixOf(h) })
	owner.addBranch(b)
	if h.sessionID != "" {
		return
	}
	s.index.Add(indexKey{kindBranchKey, owner.clientHash, b.key}, owner.id)
	for _, i := range newIndexes[max(len(newIndexes)-maxIndexedResults, 0):] {
		if h.digests[i].hasResults {
			s.addIndexEntry(kindToolResult, owner, h.digests[i].contentHash)
		}
	}
}

// mergeToolCalls copies the tool calls and results at newIndexes from an auxiliary request into the
// session, and drops the message text. A summary request can be the only one that contains the
// latest results.
func (s *Store) mergeToolCalls(match sessionMatch, h *history, newIndexes []int) {
	merged := match.base.fork()
	merged.key, merged.contentHashes = s.hasher.combine(merged.key, h.fullHash()), slices.Clip(merged.contentHashes)
	for _, i := range newIndexes {
		for _, message := range extractToolMessages([]messages.Message{h.decodeMessage(i)}) {
			merged.addMessage(message)
			merged.contentHashes = append(merged.contentHashes, h.digests[i].contentHash)
		}
	}
	if len(merged.contentHashes) > len(match.base.contentHashes) {
		s.mu.Lock()
		defer s.mu.Unlock()
		match.session.branches = slices.DeleteFunc(match.session.branches, func(old *branch) bool { return old == match.base })
		match.session.addBranch(merged)
	}
}

// extractToolMessages returns the messages in all that have calls or results, without their text,
// because text can give consent and make a host trusted.
func extractToolMessages(all []messages.Message) (toolMessages []messages.Message) {
	for _, message := range all {
		if len(message.Calls)+len(message.Results) > 0 {
			message.Content, message.Attachments = nil, nil
			toolMessages = append(toolMessages, message)
		}
	}
	return toolMessages
}
