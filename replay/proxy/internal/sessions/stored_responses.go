package sessions

import (
	"cmp"
	"slices"

	"github.com/tracegate/tracegate/replay/wire"
)

// addStoredResponse adds b, the state after reply, to owner. Its key is the id with which a later
// Responses API request continues the reply: the conversation's if request has one, else the reply's.
func (s *Store) addStoredResponse(owner *session, b *branch, request wire.Request, reply wire.Reply) {
	b.key = s.hasher.hashStrings(0, cmp.Or(request.ConversationID(), reply.ID))
	b.contentHashes = b.contentHashes[:1] // the next request repeats only the system prompt
	b.refusedCalls = slices.DeleteFunc(slices.Clone(reply.Calls), func(call wire.Call) bool { return !call.IsRefused() })
	s.mu.Lock()
	defer s.mu.Unlock()
	owner.addBranch(b)
	s.index.Add(indexKey{kindStoredID, 0, b.key}, owner.id)
}

// findStoredResponse returns the session and the branch of the stored response id, or nil. If that
// branch was evicted, it returns the session's latest. The caller must hold s.mu.
func (s *Store) findStoredResponse(id string) (*session, *branch) {
	key := s.hasher.hashStrings(0, id)
	owner := s.lookupSession(kindStoredID, 0, key)
	if owner == nil {
		return nil, nil
	}
	return owner, cmp.Or(owner.findBranch(key), owner.latestBranch())
}

// FindRefusedCalls returns the calls that were removed from the stored response that request
// continues. It returns nil if request continues none, or if that response is no longer known.
func (s *Store) FindRefusedCalls(request wire.Request) []wire.Call {
	id := request.PreviousID()
	if id == "" {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, b := s.findStoredResponse(id); b != nil && b.key == s.hasher.hashStrings(0, id) {
		return b.refusedCalls
	}
	return nil
}
