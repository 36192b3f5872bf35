// Package sign authenticates the payloads that agents send each other.
//
// The operator keeps a [RootKey] and gives each agent only the [SenderKey] for its own name in one session,
// from which no other key can be derived. A [Verifier] needs the Root, so it must run with the gate
// and not in an agent.
package sign

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const formatVersion = 1

// A RootKey is the secret from which all keys are derived.
type RootKey []byte

// An encoded key starts with its kind and its format version.
const (
	rootKeyPrefix   = "tracegate-sign-key-"
	senderKeyPrefix = "tracegate-sender-key-"
	versionPrefix   = "1:"
)

var errNewerKey = errors.New("the key was made by a newer tracegate; upgrade this one")

// isNewerKey reports whether text starts with prefix and a format version above formatVersion.
func isNewerKey(text, prefix string) bool {
	rest, hasPrefix := strings.CutPrefix(text, prefix)
	digits, _, _ := strings.Cut(rest, ":")
	number, err := strconv.Atoi(digits)
	return hasPrefix && err == nil && number > formatVersion
}

// GenerateRootKey returns a new random root key as text, for [ParseRootKey].
func GenerateRootKey() string { return rootKeyPrefix + versionPrefix + rand.Text() + rand.Text() }

// ParseRootKey uses all of text, without surrounding whitespace, as the root key, so any secret of at
// least 16 bytes is valid.
func ParseRootKey(text string) (RootKey, error) {
	const minKeyLength = 16
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	switch {
	case isNewerKey(text, rootKeyPrefix):
		return nil, errNewerKey
	case len(text) < minKeyLength:
		return nil, fmt.Errorf("a root key needs at least %d characters", minKeyLength)
	}
	return RootKey(text), nil
}

// A SenderKey signs as one sender in one session.
type SenderKey struct {
	Session, Sender string
	secret          []byte
}

// DeriveKey derives the key of sender in session.
func (r RootKey) DeriveKey(session, sender string) SenderKey {
	return SenderKey{session, sender, computeMAC(r, "tracegate sender key 1", session, sender)}
}

// computeMAC returns the HMAC-SHA256 of fields. Each field is prefixed by its length, so the
// encoding is unambiguous.
func computeMAC(key []byte, fields ...string) []byte {
	h := hmac.New(sha256.New, key)
	for _, field := range fields {
		h.Write(binary.BigEndian.AppendUint64(nil, uint64(len(field))))
		h.Write([]byte(field))
	}
	return h.Sum(nil)
}

// Export encodes k for [ParseSenderKey]. The result is a secret.
func (k SenderKey) Export() string {
	return senderKeyPrefix + versionPrefix + url.QueryEscape(k.Session) + ":" + url.QueryEscape(k.Sender) + ":" + hex.EncodeToString(k.secret)
}

// ParseSenderKey decodes the result of [SenderKey.Export].
func ParseSenderKey(text string) (SenderKey, error) {
	errInvalidKey := errors.New("invalid sender key")
	text = strings.TrimSpace(text)
	if isNewerKey(text, senderKeyPrefix) {
		return SenderKey{}, errNewerKey
	}
	rest, hasPrefix := strings.CutPrefix(text, senderKeyPrefix+versionPrefix)
	fields := strings.Split(rest, ":")
	if !hasPrefix || len(fields) != 3 {
		return SenderKey{}, errInvalidKey
	}
	session, sessionErr := url.QueryUnescape(fields[0])
	sender, senderErr := url.QueryUnescape(fields[1])
	secret, secretErr := hex.DecodeString(fields[2])
	if errors.Join(sessionErr, senderErr, secretErr) != nil || len(secret) != sha256.Size {
		return SenderKey{}, errInvalidKey
	}
	return SenderKey{session, sender, secret}, nil
}

// A Signature authenticates a body with its sender, its recipient and its time.
type Signature struct {
	Version int    `json:"version"`
	Session string `json:"session"`
	From    string `json:"from"`
	To      string `json:"to"`
	Time    int64  `json:"time"` // Unix seconds
	Nonce   string `json:"nonce"`
	MAC     string `json:"mac"` // HMAC-SHA256, in hex
}

// Sign signs body for the recipient to, with a random nonce.
func (k SenderKey) Sign(to, body string, now time.Time) Signature {
	s := Signature{Version: formatVersion, Session: k.Session, From: k.Sender, To: to, Time: now.Unix(), Nonce: rand.Text()}
	s.MAC = k.computePayloadMAC(s, body)
	return s
}

// computePayloadMAC returns the hex MAC of body and the fields of s.
func (k SenderKey) computePayloadMAC(s Signature, body string) string {
	return hex.EncodeToString(computeMAC(k.secret, "tracegate payload 1", s.Session, s.From, s.To, strconv.FormatInt(s.Time, 10), s.Nonce, body))
}
