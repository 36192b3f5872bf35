package scrub

import (
	"strings"
	"sync"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A keyInfo caches what the walker derives from one JSON key. A file has few distinct keys, each repeated many times.
type keyInfo struct {
	raw     string // the key as it is written, with its quotes
	name    string
	field   secrets.Field
	traits  keyTraits
	isClean bool // the key itself contains nothing to mask

	predictedNext  *keyInfo // the key that followed it last time
	lastCleanValue []byte   // the undecoded body of the last short value in which pass 1 found nothing
}

// noKey is the key of a value outside any object, and of a key itself. All workers share it.
var noKey = &keyInfo{}

func (k *keyInfo) hasTrait(trait keyTraits) bool { return k.traits&trait != 0 }

// rememberCleanValue lets pass 1 skip the next value if it is the same, as a session's id, directory and model are.
func (k *keyInfo) rememberCleanValue(rawBody string) {
	const maxValueLen = 64
	if k != noKey && len(rawBody) <= maxValueLen {
		k.lastCleanValue = append(k.lastCleanValue[:0], rawBody...)
	}
}

// keyTraits is a set of properties that the name of a key implies.
type keyTraits uint16

const (
	traitText          keyTraits = 1 << iota // the value is prose, which may be split into deltas
	traitDelta                               // the value is certainly a delta
	traitThinking                            // a sibling signature may cover the value
	traitTokenArray                          // the value may be the tokenized form of a text
	traitNameList                            // the value is a list of names, not a name and its value
	traitOpaque                              // the value is a signature or encrypted reasoning, if it has that form
	traitDeltaMetadata                       // the value accompanies a delta, but is not part of its text
	traitNamedBySibling
	traitNamedByParent
	traitSignificantParent // see secrets.IsSignificantParent
	traitBlobDigest
	traitPrivateJWKMember
)

// A keyCache maps the raw text of a key to its keyInfo. Workers reuse caches from file to file.
type keyCache map[string]*keyInfo

func newKeyCachePool() *sync.Pool { return &sync.Pool{New: func() any { return keyCache{} }} }

// resolveKey returns the keyInfo of key. It first tries the key that followed the previous key last time.
func (w *walker) resolveKey(key rawjson.Value) *keyInfo {
	previous := w.previousKey
	if previous != nil && previous.predictedNext != nil && previous.predictedNext.raw == key.Raw() {
		w.previousKey = previous.predictedNext
		return w.previousKey
	}
	w.previousKey = w.lookUpKey(key)
	if previous != nil {
		previous.predictedNext = w.previousKey
	}
	return w.previousKey
}

// lookUpKey returns the keyInfo of key from the cache, and computes it on a miss.
func (w *walker) lookUpKey(key rawjson.Value) *keyInfo {
	const maxCachedKeys = 4096
	if info, ok := w.keyCache[key.Raw()]; ok {
		return info
	}
	name := strings.Clone(key.Str())
	findings, hasEncodedText := w.scrubber.findSecrets(secrets.Field{}, name)
	hasEscapes := len(name)+len(`""`) != len(key.Raw())
	info := &keyInfo{
		raw: strings.Clone(key.Raw()), name: name, field: secrets.ParseField("", name), traits: classifyKey(name),
		isClean: len(findings) == 0 && !hasEncodedText && !hasEscapes,
	}
	if len(w.keyCache) == maxCachedKeys {
		clear(w.keyCache)
	}
	w.keyCache[info.raw] = info
	return info
}

// classifyKey returns the traits of a key with the given name.
func classifyKey(name string) (traits keyTraits) {
	switch name {
	case "thinking", "text":
		traits = traitThinking | traitText
	case "content", "message", "arguments", "response", "reasoning", "reasoning_content", "output", "stdout", "keystrokes", "chars", "partial_json", "token", "parts":
		traits = traitText
	case "data":
		traits = traitText | traitOpaque
	case "signature", "thinkingSignature", "thoughtSignature", "thought_signature", "encrypted_content", "reasoningEncryptedContent", "reasoningOpaque":
		traits = traitOpaque | traitDeltaMetadata
	case "type", "role", "model", "object", "id", "stop_reason", "finish_reason":
		traits = traitDeltaMetadata
	case "value", "Value":
		traits = traitNamedBySibling
	case "name", "username", "login", "user_id":
		traits = traitNamedByParent | traitDeltaMetadata
	case "required", "enum", "keys", "fields", "columns":
		traits = traitNameList
	case "digest":
		traits = traitBlobDigest
	case "tokens", "env_tokens", "input_ids", "output_ids", "prompt_ids", "response_ids", "logprobs", "top_logprobs":
		traits = traitTokenArray
	}
	if match.ContainsAnyFold(name, "token_ids", "tokenids") {
		traits |= traitTokenArray
	}
	if secrets.IsSignificantParent(name) {
		traits |= traitSignificantParent
	}
	if secrets.IsPrivateJWKMember(name) {
		traits |= traitPrivateJWKMember
	}
	if isDeltaName(name) {
		traits |= traitDelta
	}
	return traits
}

// isDeltaName reports whether a key or a record type refers to streamed output.
func isDeltaName(name string) bool { return match.ContainsAnyFold(name, "delta", "chunk") }
