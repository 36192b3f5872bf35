package sessions

import (
	"hash/maphash"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
)

// A messageDigest is what session matching needs to know about a message without decoding it.
type messageDigest struct {
	rawHash uint64 // of the JSON text
	// contentHash covers the decoded content. It does not change when a harness only moves a
	// cache_control marker or encodes the same content differently.
	contentHash uint64
	callIDHash  uint64 // of the id of the last call; 0 if there is none or it may not be unique
	speaker     atif.Speaker
	hasResults  bool
}

// computeDigests sets h.digests and h.prefixHashes. It decodes only the system prompt and the
// messages that are not in s.digestCache.
func (s *Store) computeDigests(h *history) {
	h.digests, h.prefixHashes = make([]messageDigest, len(h.rawMessages)), make([]uint64, len(h.rawMessages))
	for i, message := range h.rawMessages {
		h.digests[i].rawHash = maphash.String(s.hasher.seed, message.Raw())
	}
	// Nearly every lookup misses the CPU cache. In a separate loop, the misses overlap.
	for i := 1; i < len(h.rawMessages); i++ {
		rawHash := h.digests[i].rawHash
		slot := &s.digestCache[rawHash%uint64(len(s.digestCache))]
		cached := slot.Load()
		if cached == nil || cached.rawHash != rawHash {
			cached = new(s.hasher.digestMessage(h.decodeMessage(i)))
			cached.rawHash = rawHash
			slot.Store(cached)
		}
		h.digests[i] = *cached
	}
	h.digests[0] = s.hasher.digestMessage(h.system)
	prefixHash := s.hasher.hashStrings(h.clientHash, h.previousID)
	for i, digest := range h.digests {
		prefixHash = s.hasher.combine(prefixHash, digest.contentHash)
		h.prefixHashes[i] = prefixHash
	}
}

// digestMessage returns the digest of message, without its rawHash.
func (h hasher) digestMessage(message messages.Message) messageDigest {
	digest := messageDigest{speaker: message.Speaker, hasResults: len(message.Results) > 0}
	sum := h.hashStrings(0, string(message.Speaker), message.Reasoning)
	sum = h.hashContent(sum, message.Content)
	sum = h.hashContent(sum, message.Attachments)
	for _, call := range message.Calls {
		sum = h.hashStrings(sum, call.ID, call.Name, call.Arguments.Raw())
		digest.callIDHash = h.hashCallID(call.ID)
	}
	for _, result := range message.Results {
		sum = h.hashContent(h.hashStrings(sum, result.CallID), result.Content)
	}
	digest.contentHash = h.hashStrings(sum, message.Tools...)
	return digest
}

// hashContent returns sum extended with the parts of content and their count.
func (h hasher) hashContent(sum uint64, content atif.Content) uint64 {
	for _, part := range content {
		sum = h.hashStrings(sum, part.Type, part.Text)
	}
	return h.combine(sum, uint64(len(content)))
}
