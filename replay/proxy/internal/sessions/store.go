// Package sessions maps the proxy's stateless requests to gate sessions, so that each request
// costs only its new messages and the gate retains what a compaction removed from the history.
//
// A [Store] contains sessions, and a session contains branches: immutable snapshots of the gate's
// state after some list of messages. [Store.BeginTurn] hashes a request's history (history.go),
// finds the branch that it continues (match.go), and applies the new messages to a fork of that
// branch (advance.go). Requests without a session header are matched by fingerprints of earlier
// calls, results and text (session_index.go, attribution.go).
//
// Text that a model wrote and that returns in the user's role, such as a summary or a subagent's
// prompt, is attributed to a speaker that cannot give consent.
package sessions

import (
	"crypto/rand"
	"hash/maphash"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/tracegate/tracegate/replay/gate"
)

// indexEntriesPerSession sizes the index. It is an average: sessions share one LRU cache.
const indexEntriesPerSession = 128

// A Store contains the most recently used sessions. An evicted session is rebuilt from the history
// in its next request. A Store is safe for concurrent use.
type Store struct {
	gate          *gate.Gate
	apiKeyHeaders []string
	hasher        hasher
	// digestCache is direct-mapped by the hash of a message's JSON text.
	digestCache [1 << 16]atomic.Pointer[messageDigest]

	mu       sync.Mutex // guards sessions, index, and the branches of every session
	sessions *simplelru.LRU[string, *session]
	index    *simplelru.LRU[indexKey, string] // the values are session ids
}

// NewStore returns an empty Store for at most maxSessions sessions of g. The first of apiKeyHeaders
// that a request has distinguishes clients that send no session header.
func NewStore(g *gate.Gate, maxSessions int, apiKeyHeaders []string) *Store {
	store := &Store{gate: g, apiKeyHeaders: apiKeyHeaders, hasher: hasher{maphash.MakeSeed()}}
	maxSessions = max(maxSessions, 1) // NewLRU fails only for a size below 1
	store.sessions, _ = simplelru.NewLRU[string, *session](maxSessions, nil)
	store.index, _ = simplelru.NewLRU[indexKey, string](maxSessions*indexEntriesPerSession, nil)
	return store
}

// Len returns the number of sessions in the store.
func (s *Store) Len() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sessions.Len()
}

// addSession adds an empty session for h, with a random id if h has none. It replaces a session
// with the same id. The caller must hold s.mu.
func (s *Store) addSession(h *history) *session {
	added := &session{id: h.sessionID, clientHash: h.clientHash}
	if added.id == "" {
		added.id = strings.ToLower(rand.Text()[:12])
	}
	s.sessions.Add(added.id, added)
	return added
}
