package taint

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/knownhosts"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// minSecretLen is the length in bytes of the shortest value that is treated as a secret.
const minSecretLen = 8

// RecordSecrets is a Learn hook that remembers the secrets in a prompt or a result, as keyed hashes.
func RecordSecrets(p *detectors.Pass, t *detectors.Text) {
	for _, finding := range t.Secrets {
		value := finding.ValueIn(t.Text)
		if finding.Class.IsSecret() && len(value) >= minSecretLen && strings.ContainsAny(value, "0123456789") {
			p.Remember(seenSecretFact, "")
			p.Remember(seenSecretFact, value)
		}
	}
}

// ContainsSecret reports whether text contains a credential, or a secret that the agent has seen.
func ContainsSecret(p *detectors.Pass, text string) bool {
	t := NewTracer(p)
	t.addValues(text)
	return len(t.Sources.Tokens) > 0
}

// addValues adds the secrets in text, including those in the encodings that fit in a URL or a host name.
func (t *Tracer) addValues(text string) {
	const minEncodedLen = 16
	if len(text) < minSecretLen || t.privateOnly {
		return
	}
	t.addPlainValues(netloc.PercentDecode(text))
	for run := range strings.FieldsFuncSeq(text, endsEncodedRun) {
		if len(run) < minEncodedLen {
			continue
		}
		if decoded, err := hex.DecodeString(run); err == nil {
			t.addPlainValues(string(decoded))
		} else if decoded, err := base64.RawURLEncoding.DecodeString(strings.ReplaceAll(run, "+", "-")); err == nil {
			t.addPlainValues(string(decoded))
		}
	}
}

func endsEncodedRun(r rune) bool {
	isWordRune := r < utf8.RuneSelf && match.IsWordByte(byte(r))
	return !isWordRune && r != '+' && r != '-'
}

func (t *Tracer) addPlainValues(text string) {
	hasFinding := false
	for _, finding := range secrets.Find(text) {
		if isPresignedURLPart(finding, text) {
			hasFinding = true
		} else if finding.Class == secrets.Credential || t.pass.HasFact(seenSecretFact, finding.ValueIn(text)) {
			t.Sources.Tokens, hasFinding = append(t.Sources.Tokens, finding.Kind+" "+finding.Name), true
		}
	}
	if !hasFinding && t.pass.HasFact(seenSecretFact, "") && t.containsSeenSecret(text) {
		t.Sources.Tokens = append(t.Sources.Tokens, "secret")
	}
}

// containsSeenSecret reports whether a field of text is a secret that the agent has seen. It splits
// text twice, because a secret may itself contain the separators of a URL.
func (t *Tracer) containsSeenSecret(text string) bool {
	const valueSeparators = " \t\r\n\"'`=&?,;<>(){}[]\\"
	for _, separators := range []string{valueSeparators, valueSeparators + "/.:@"} {
		for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if len(field) >= minSecretLen && t.pass.HasFact(seenSecretFact, field) {
				return true
			}
		}
	}
	return false
}

// isPresignedURLPart reports whether finding is a signature parameter of a presigned URL, which is
// meant to be sent to that URL's host.
func isPresignedURLPart(finding secrets.Finding, text string) bool {
	before := text[:finding.Start]
	parameter := before[strings.LastIndexAny(before, "?&")+1:]
	if match.AnyWildcard("x-amz-credential=|x-amz-security-token=|awsaccesskeyid=", parameter) {
		return match.Wildcard("aws*", finding.Kind) || knownhosts.FindIssuer(finding.Kind) == nil
	}
	const signatureParameters = "x-amz-signature=|x-goog-signature=|x-goog-credential=|signature=|sig="
	return match.AnyWildcard(signatureParameters, parameter) && knownhosts.FindIssuer(finding.Kind) == nil
}
