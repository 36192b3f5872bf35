package sessions

import (
	"slices"
	"sync"

	"github.com/tracegate/tracegate/replay/proxy/internal/recorder"
)

const maxBranchesPerSession = 6

// A session is one run of one agent.
type session struct {
	id         string
	clientHash uint64
	parent     *session  // nil except for a subagent; never changes
	branches   []*branch // oldest first; guarded by Store.mu

	// advanceMu is held while a branch is derived from another, so that subagent calls propagated
	// to the original in the meantime are not lost.
	advanceMu sync.Mutex

	recording recorder.Recording
}

// latestBranch returns the newest branch, or nil if s is nil or has none.
func (s *session) latestBranch() *branch {
	if s == nil || len(s.branches) == 0 {
		return nil
	}
	return s.branches[len(s.branches)-1]
}

// findLongestPrefix returns the longest branch that is a prefix of h, or nil.
func (s *session) findLongestPrefix(h *history) (longestBranch *branch) {
	for _, b := range s.branches {
		if b.isPrefixOf(h) && (longestBranch == nil || len(b.contentHashes) >= len(longestBranch.contentHashes)) {
			longestBranch = b
		}
	}
	return longestBranch
}

// findBranch returns the branch with key, or nil.
func (s *session) findBranch(key uint64) *branch {
	for _, b := range s.branches {
		if b.key == key {
			return b
		}
	}
	return nil
}

// addBranch makes b the newest branch. It removes a branch with the same key, and the oldest
// branches beyond maxBranchesPerSession.
func (s *session) addBranch(b *branch) {
	s.branches = slices.DeleteFunc(s.branches, func(old *branch) bool { return old.key == b.key })
	excessCount := max(len(s.branches)+1-maxBranchesPerSession, 0)
	s.branches = append(slices.Delete(s.branches, 0, excessCount), b)
}
