package secrets

import (
	"github.com/tracegate/tracegate/detectors/secrets/internal/decode"
	"github.com/tracegate/tracegate/detectors/secrets/internal/index"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/rules"
)

// IsPrivateJWKMember reports whether only a private or symmetric JSON Web Key has a member with this name.
func IsPrivateJWKMember(name string) bool { return rules.IsPrivateJWKMember(name) }

// IsCommonlyEscaped reports whether some common JSON encoder writes c as an escape.
func IsCommonlyEscaped(c byte) bool { return index.IsCommonlyEscaped(c) }

// IsContinuation reports whether the string next may continue a token or an assignment that the string
// previous left incomplete. It is for strings that nothing marks as streaming deltas. next must not be empty.
func IsContinuation(previous, next string) bool { return decode.IsContinuation(previous, next) }

// IsOpaqueData reports whether value has the form of a signature or of encrypted reasoning: long base64
// that is not text, a token, a key, an image or audio.
func IsOpaqueData(value string) bool {
	const minLen, sampleLen = 80, 48
	if len(value) < minLen || decode.DetectMediaKind(value) != "" || !(lex.Base64Any | lex.Equals).MatchesAll(value) {
		return false
	}
	head := value[:minLen]
	return !lex.Hex.MatchesAll(head) && len(Find(head)) == 0 && !decode.IsBase64Text(head, sampleLen)
}
