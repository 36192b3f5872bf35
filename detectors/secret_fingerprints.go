package detectors

import (
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/secrets"
)

// maxFingerprintCount limits the fingerprints that a session stores. A secret has up to four, and
// the oldest are evicted first.
const maxFingerprintCount = 1024

// recordSecretFingerprints stores fingerprints of the secrets found in text, so that they are
// masked when they recur without their context.
func (s *Session) recordSecretFingerprints(text string, found []secrets.Finding) {
	const minLen, maxLen = 8, 512
	st := &s.state
	for _, f := range found[:min(len(found), maxFingerprintCount/4)] {
		value := f.ValueIn(text)
		// A weak password such as "postgres" is also a word.
		isWord := f.Class != secrets.Credential && !strings.ContainsAny(value, "0123456789")
		hasSecretLength := len(value) >= minLen && len(value) <= maxLen
		if !f.Class.IsSecret() || isWord || !hasSecretLength {
			continue
		}
		if fingerprints := s.engine.fingerprinter().ComputeFingerprints(f.Kind, value); !slices.Contains(st.SecretFingerprints, fingerprints[0]) {
			st.SecretFingerprints = slices.Concat(st.SecretFingerprints[max(len(st.SecretFingerprints)+len(fingerprints)-maxFingerprintCount, 0):], fingerprints)
		}
	}
}

// NewMaskFunc returns a function that masks secrets, including bare occurrences of those that the
// session has seen so far. The function stays valid as the session continues.
func (s *Session) NewMaskFunc() func(text string) secrets.Masked {
	masker, exposed := s.engine.masker, s.state.SecretFingerprints
	if len(exposed) == 0 {
		return masker.Mask
	}
	loadIndex := sync.OnceValue(func() *secrets.FingerprintIndex { return secrets.NewFingerprintIndex(masker, exposed) })
	return func(text string) secrets.Masked { return loadIndex().Mask(text) }
}
