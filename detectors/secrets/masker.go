package secrets

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
)

// Masked is text that a Masker has searched and masked. Reports, journals and requests to a judge take this
// type, so that raw trace text cannot reach them by accident.
type Masked struct{ text string }

// AssumeMasked converts text to a Masked without searching it, and is the only way to do so. The caller
// guarantees that text is already masked: it was read back from a stored report, or is the output of a
// scrub, which may contain values that the user allowed.
func AssumeMasked(text string) Masked { return Masked{text} }

func (m Masked) String() string { return m.text }

// IsZero reports whether the text is empty, for the omitzero struct tag.
func (m Masked) IsZero() bool { return m.text == "" }

// MarshalText encodes the text as a string in JSON and YAML. It replaces invalid UTF-8 with U+FFFD.
func (m Masked) MarshalText() ([]byte, error) {
	return []byte(strings.ToValidUTF8(m.text, "\uFFFD")), nil
}

// A Masker replaces values with masks such as [GITHUB_TOKEN_3f9a2c1d]. Under one key a value always has the
// same mask, and without the key a guess cannot be checked against the mask. A Masker is safe for concurrent use.
//
// Use NewMasker. The zero Masker has no key, and its methods panic.
type Masker struct{ key *[sha256.Size]byte }

// NewMasker returns a Masker for a key of any length.
func NewMasker(key []byte) *Masker { return &Masker{new(sha256.Sum256(key))} }

// requireKey panics for the zero Masker.
func (m *Masker) requireKey() {
	if m.key == nil {
		panic("secrets: Masker has no key; use NewMasker")
	}
}

// Hash returns a keyed hash of value.
func (m *Masker) Hash(value string) uint64 {
	m.requireKey()
	// The key has a fixed length and most of the sum is dropped, so the length extension attack that HMAC
	// prevents is not possible.
	var buffer [256]byte
	sum := sha256.Sum256(append(append(buffer[:0], m.key[:]...), value...))
	return binary.BigEndian.Uint64(sum[:])
}

// FormatMask returns the mask for a value of the given kind.
func (m *Masker) FormatMask(kind, value string) string {
	if finding.IsGenericKind(kind) {
		kind = finding.KindSecret // a password in one file may be a token in the next
	}
	return finding.FormatMask(kind, uint32(m.Hash(Canonicalize(kind, value))>>32))
}

// credentialFinder finds credentials and account ids.
var credentialFinder Finder

// Mask replaces the credentials and account ids in text, including encoded ones.
func (m *Masker) Mask(text string) Masked {
	return Masked{m.ReplaceFindings(text, credentialFinder.Find(text))}
}

// MaskFindings replaces findings, which must be sorted and must not overlap, and then applies Mask to the
// result. findings can therefore add to what is masked, but an incomplete list exposes nothing that Mask finds.
func (m *Masker) MaskFindings(text string, findings []Finding) Masked {
	return m.Mask(m.ReplaceFindings(text, findings))
}

// ReplaceFindings returns text with a mask in place of each finding. The findings must be sorted and must
// not overlap. It does not search text, so the result is a plain string and not a Masked.
func (m *Masker) ReplaceFindings(text string, findings []Finding) string {
	m.requireKey()
	if len(findings) == 0 {
		return text
	}
	var result strings.Builder
	copied := 0
	for _, f := range findings {
		result.WriteString(text[copied:f.Start])
		result.WriteString(m.FormatMask(f.Kind, f.ValueIn(text)))
		copied = f.End
	}
	result.WriteString(text[copied:])
	return result.String()
}

// ContainsMask reports whether text contains a mask.
func ContainsMask(text string) bool { return finding.ContainsMask(text) }
