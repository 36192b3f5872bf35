package logs

import (
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A seenSet is a bounded set of hashes, with which a reader detects duplicate records. A Position
// stores only the most recent hashes.
type seenSet struct {
	Recent []uint64 `json:"recent"` // oldest first

	current, previous map[uint64]struct{}
}

const (
	maxSavedHashes = 256
	// maxGenerationSize bounds memory use. A record last seen two generations ago counts as new.
	maxGenerationSize = 400_000
)

// hashParts returns an order-dependent hash of parts. It has 53 bits, so that any JSON parser reads
// it exactly. Positions store these hashes, so neither the function nor the readers' key strings
// may change.
func hashParts(parts []string) uint64 {
	const prime, jsonSafeMask = 1099511628211, 1<<53 - 1
	var hash uint64
	for _, part := range parts {
		hash = hash*prime + xxhash.Sum64String(part)
	}
	return hash & jsonSafeMask
}

func (s *seenSet) containsHash(hash uint64) bool {
	if s.current == nil {
		s.current = make(map[uint64]struct{}, len(s.Recent))
		for _, saved := range s.Recent {
			s.current[saved] = struct{}{}
		}
	}
	_, found := s.current[hash]
	if !found {
		_, found = s.previous[hash]
	}
	return found
}

func (s *seenSet) contains(parts ...string) bool { return s.containsHash(hashParts(parts)) }

// add inserts the key that consists of parts, and reports whether it was new.
func (s *seenSet) add(parts ...string) bool {
	hash := hashParts(parts)
	if s.containsHash(hash) {
		return false
	}
	if len(s.current) >= maxGenerationSize {
		s.current, s.previous = map[uint64]struct{}{}, s.current
	}
	s.current[hash] = struct{}{}
	s.Recent = append(s.Recent, hash)
	if len(s.Recent) == 2*maxSavedHashes {
		s.trimRecent()
	}
	return true
}

// trimRecent drops all but the last maxSavedHashes from s.Recent.
func (s *seenSet) trimRecent() {
	s.Recent = slices.Delete(s.Recent, 0, max(len(s.Recent)-maxSavedHashes, 0))
}
