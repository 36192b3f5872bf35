package sessions

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
)

// An indexKey is the hash of something that passed through a session. When the same hash occurs in
// a later request, it identifies that request's session in the absence of a header, and shows that
// text in the user's role was written by a model.
type indexKey struct {
	kind             indexKind
	clientHash, hash uint64
}

// An indexKind says what the hash in an indexKey was computed from.
type indexKind uint8

const (
	kindBranchKey      indexKind = iota // the prefix hash of a branch
	kindStoredID                        // the id of a stored response or conversation
	kindCallID                          // the id of a released call
	kindToolResult                      // a message with tool results
	kindInitialPrompt                   // the last line of the user's first prompt, which a summary request quotes
	kindReplyLine                       // a line of a reply, which may return as a summary
	kindSubagentPrompt                  // a line of a call's argument, which may return as a subagent's prompt
)

const (
	// minFingerprintLineLen is the length below which a line is too common to identify a session.
	minFingerprintLineLen = 24
	// maxFingerprintLines is the number of lines that are indexed from the end of a text.
	maxFingerprintLines = 3
)

// promptKeys are the arguments in which tools take the prompt for a subagent.
var promptKeys = []string{"prompt", "task", "objective", "instructions"}

// addIndexEntry maps hash to owner. A hash that two sessions share maps to the empty id, which
// identifies neither. The caller must hold s.mu.
func (s *Store) addIndexEntry(kind indexKind, owner *session, hash uint64) {
	key, id := indexKey{kind, owner.clientHash, hash}, owner.id
	if otherID, exists := s.index.Peek(key); exists && otherID != id {
		id = ""
	}
	s.index.Add(key, id)
}

// lookupSession returns the session to which hash is mapped, or nil. The caller must hold s.mu.
func (s *Store) lookupSession(kind indexKind, clientHash, hash uint64) *session {
	id, _ := s.index.Get(indexKey{kind, clientHash, hash})
	owner, _ := s.sessions.Get(id)
	return owner
}

// indexLastLines indexes the last maxFingerprintLines lines of text that have at least minLineLen bytes.
func (s *Store) indexLastLines(kind indexKind, owner *session, text string, minLineLen int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for remaining := maxFingerprintLines; remaining > 0 && text != ""; {
		start := strings.LastIndexByte(text, '\n') + 1
		if line := strings.TrimSpace(text[start:]); len(line) >= minLineLen {
			s.addIndexEntry(kind, owner, s.hasher.fingerprintLine(line))
			remaining--
		}
		text = text[:max(start-1, 0)]
	}
}

// indexCall indexes the id of a released call, and those of its arguments that may return as the
// prompt of a subagent or of a search request.
func (s *Store) indexCall(owner *session, call *atif.Call) {
	if hash := s.hasher.hashCallID(call.ID); hash != 0 {
		s.mu.Lock()
		s.addIndexEntry(kindCallID, owner, hash)
		s.mu.Unlock()
	}
	name := strings.ToLower(call.Name)
	startsSubagent := strings.Contains(name, "agent") || strings.Contains(name, "task") || strings.Contains(name, "delegat")
	for key, value := range call.Arguments.Members() {
		switch text := value.Str(); {
		case slices.Contains(promptKeys, key.Str()):
			// A prompt that is one short line is indexed too.
			s.indexLastLines(kindSubagentPrompt, owner, text, min(max(len(strings.TrimSpace(text)), 1), minFingerprintLineLen))
			fallthrough
		case startsSubagent || key.Str() == "query":
			s.indexLastLines(kindSubagentPrompt, owner, text, minFingerprintLineLen)
		}
	}
}
