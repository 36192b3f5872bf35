package sessions

import (
	"slices"

	"github.com/tracegate/tracegate/atif"
)

// A sessionMatch is the session that a request belongs to, and the state that it continues.
type sessionMatch struct {
	session *session
	// base is nil if no earlier state is known. For a new session it may be a branch of another one.
	base        *branch
	isAuxiliary bool // see Turn.IsAuxiliary
	isSubagent  bool
	speakers    map[partIndex]atif.Speaker // of the parts in the user's role that a model wrote
}

// matchSession returns the session for h, adding one if none matches.
func (s *Store) matchSession(h *history) sessionMatch {
	match := s.matchByPrefix(h)
	if match.base == nil {
		match = s.matchByFingerprints(h)
	}
	baseHasTools := match.base != nil && match.base.hasTools
	match.isAuxiliary = baseHasTools && !h.hasTools && h.previousID == ""
	return match
}

// matchByPrefix finds a branch to which h only appends messages. The result has no base if there
// is none.
func (s *Store) matchByPrefix(h *history) (match sessionMatch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h.previousID != "" {
		match.session, match.base = s.findStoredResponse(h.previousID)
		return match
	}
	if identified := s.findSessionByID(h); identified != nil {
		return sessionMatch{session: identified, base: identified.findLongestPrefix(h)}
	}
	for i := len(h.prefixHashes) - 1; i > 0 && h.sessionID == "" && match.base == nil; i-- {
		if candidate := s.lookupSession(kindBranchKey, h.clientHash, h.prefixHashes[i]); candidate != nil {
			match = sessionMatch{session: candidate, base: candidate.findLongestPrefix(h)}
		}
	}
	// Two agents can start with the same messages, so a request that appends nothing to the branch
	// starts a session of its own.
	if match.base != nil && len(match.base.contentHashes) == len(h.prefixHashes) {
		parent := match.session.parent
		match.session = s.addSession(h)
		match.session.parent = parent
	}
	return match
}

// matchByFingerprints matches a history that is new, or that was compacted, pruned or edited.
func (s *Store) matchByFingerprints(h *history) sessionMatch {
	prompt := s.fingerprintInitialPrompt(h)
	s.mu.Lock()
	defer s.mu.Unlock()
	current := s.findSessionByID(h)
	attributed := s.attributePrompt(h, prompt)

	isUnidentified := current == nil && h.sessionID == ""
	hasSubagentPrompt := attributed.hasSubagentPrompt && h.hasTools && !prompt.hasSummary
	isSubagent := h.parentID != "" || isUnidentified && hasSubagentPrompt
	if current == nil && !isSubagent {
		current = attributed.source // the session before a compaction
	}
	if h.hasTools && hasOnlyAuxiliaryRequests(current) {
		current.recording.Discard()
		current = nil
	}
	var parent *session
	if h.parentID != "" {
		parent, _ = s.sessions.Get(h.parentID)
	} else if isSubagent {
		parent = attributed.source
	}
	base := current.latestBranch()
	if base == nil {
		base = parent.latestBranch()
	}
	if current == nil {
		current = s.addSession(h)
		current.parent = parent
		s.indexInitialPrompt(current, h, prompt)
	}
	return sessionMatch{session: current, base: base, isSubagent: isSubagent, speakers: attributed.speakers}
}

// hasOnlyAuxiliaryRequests reports whether candidate exists and has seen neither tools nor calls,
// as when a harness requests a title before the agent's first request.
func hasOnlyAuxiliaryRequests(candidate *session) bool {
	latest := candidate.latestBranch()
	return latest != nil && !latest.hasTools && !latest.conversation.AgentActed
}

// findSessionByID returns the session that the header of h names or, without a header, the session
// that released the latest call in h with a unique id. It may return nil. The caller must hold s.mu.
func (s *Store) findSessionByID(h *history) *session {
	if h.sessionID != "" {
		named, _ := s.sessions.Get(h.sessionID)
		return named
	}
	for _, digest := range slices.Backward(h.digests) {
		if digest.callIDHash != 0 {
			return s.lookupSession(kindCallID, h.clientHash, digest.callIDHash)
		}
	}
	return nil
}
