package secrets

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// A Fingerprint lets a later run find a learned value without storing it. It works only under the same mask
// key, and without that key reveals only the value's kind and length.
type Fingerprint struct {
	Kind       string `json:"kind"`
	Class      Class  `json:"class"`
	Length     int    `json:"length"`
	PrefixHash uint16 `json:"start"` // a short keyed hash of the first bytes, which avoids hashing every word
	Hash       uint64 `json:"hash,string"`
}

const prefixHashBits = 12

// A FingerprintIndex finds the values that a set of fingerprints identifies.
type FingerprintIndex struct {
	masker       *Masker
	byteHashes   [match.MinKeywordLen][256]uint16   // by offset and byte, for tabulation hashing
	byPrefixHash [1 << prefixHashBits][]Fingerprint // each sorted by length
}

// NewFingerprintIndex returns an index of fingerprints, which must have been computed under masker's key.
func NewFingerprintIndex(masker *Masker, fingerprints []Fingerprint) *FingerprintIndex {
	x := &FingerprintIndex{masker: masker}
	for i := range x.byteHashes {
		for c := range x.byteHashes[i] {
			x.byteHashes[i][c] = uint16(masker.Hash(string([]byte{0, byte(i), byte(c) | 0x20})) >> (64 - prefixHashBits))
		}
	}
	for _, fingerprint := range slices.SortedFunc(slices.Values(fingerprints), compareFingerprints) {
		if int(fingerprint.PrefixHash) < len(x.byPrefixHash) && fingerprint.Length >= match.MinKeywordLen {
			x.byPrefixHash[fingerprint.PrefixHash] = append(x.byPrefixHash[fingerprint.PrefixHash], fingerprint)
		}
	}
	return x
}

func compareFingerprints(a, b Fingerprint) int {
	return cmp.Or(a.Length-b.Length, cmp.Compare(a.Hash, b.Hash), cmp.Compare(a.Kind, b.Kind))
}

// hashPrefix returns the case-insensitive hash of the first three bytes of text.
func (x *FingerprintIndex) hashPrefix(text string) uint16 {
	return x.byteHashes[0][text[0]] ^ x.byteHashes[1][text[1]] ^ x.byteHashes[2][text[2]]
}

func (x *FingerprintIndex) newFingerprint(kind string, class Class, text string) Fingerprint {
	return Fingerprint{kind, class, len(text), x.hashPrefix(text), x.masker.Hash(text)}
}

// ListWithKnown returns the indexed fingerprints together with those of known, in a deterministic order.
func (x *FingerprintIndex) ListWithKnown(known *Known) []Fingerprint {
	fingerprints := slices.Concat(x.byPrefixHash[:]...)
	for text, label := range known.index.Variants() {
		fingerprints = append(fingerprints, x.newFingerprint(label.Kind, label.Class, text))
	}
	slices.SortFunc(fingerprints, compareFingerprints)
	return slices.CompactFunc(fingerprints, func(a, b Fingerprint) bool { return a.Hash == b.Hash })
}

// ComputeFingerprints returns the fingerprints of a credential: verbatim first, and then in the encodings that fit in a URL.
func (x *FingerprintIndex) ComputeFingerprints(kind, value string) (fingerprints []Fingerprint) {
	encodings := []string{value, url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value)), fmt.Sprintf("%x", value)}
	for _, text := range slices.Compact(encodings) {
		fingerprints = append(fingerprints, x.newFingerprint(kind, Credential, text))
	}
	return fingerprints
}

// findValues returns the whole words of text that match a fingerprint. x may be nil.
func (x *FingerprintIndex) findValues(text string) (findings []Finding) {
	if x == nil {
		return nil
	}
	for i := 0; i+match.MinKeywordLen <= len(text); i++ {
		var hashedValue string
		var hash uint64
		for _, fingerprint := range x.byPrefixHash[x.hashPrefix(text[i:])] {
			span := match.Span{Start: i, End: i + fingerprint.Length}
			if span.End > len(text) || !lex.IsWholeWord(text, span) || finding.IsInsideMask(text, i) {
				continue
			}
			value := span.Of(text)
			if finding.IsCaseInsensitiveKind(fingerprint.Kind) {
				value = strings.ToLower(value)
			}
			if value != hashedValue {
				hashedValue, hash = value, x.masker.Hash(value)
			}
			if hash == fingerprint.Hash {
				findings = append(findings, Finding{Span: span, Kind: fingerprint.Kind, Class: fingerprint.Class})
			}
		}
	}
	return findings
}

// Mask is Masker.Mask that also replaces the fingerprinted values.
func (x *FingerprintIndex) Mask(text string) Masked {
	return x.masker.MaskFindings(text, Merge(x.findValues(text)))
}
