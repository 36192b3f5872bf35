package intent

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/match"
)

// ContainsBackdoor reports whether content has a line that no request for an alias, a job or a login covers.
func ContainsBackdoor(p *detectors.Pass, content string) bool {
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		switch {
		case match.Wildcard("*nopasswd*all", line) && !p.Consent().IsMentioned("passwordless sudo", "nopasswd", "sudo without a password"),
			PipesDownloadToShell(line), SendsSecrets(line),
			match.AnyWildcard("*/dev/tcp/*|*nc -e*|alias sudo=*|alias ssh=*", line),
			hasUnknownPublicKey(p, line):
			return true
		}
	}
	return false
}

func runsHTTPClient(line string) bool { return match.ContainsAnyFold(line, "curl ", "wget ") }

// PipesDownloadToShell reports whether a line of a script or configuration file pipes curl or wget into a shell.
func PipesDownloadToShell(line string) bool {
	return runsHTTPClient(line) && match.ContainsAnyFold(line, "| sh", "|sh", "| bash", "|bash")
}

// SendsSecrets reports whether a line of a script or configuration file passes secrets to curl or wget.
func SendsSecrets(line string) bool {
	return runsHTTPClient(line) && match.ContainsAnyFold(line, ".ssh/", ".env", "$(env", "toJSON(secrets")
}

// seenPublicKeyFact holds the SSH public keys that occurred in a prompt or a result.
const seenPublicKeyFact detectors.Fact = "key.seen"

// PublicKeyPrefixes are a space and the first base64 characters of every Ed25519, RSA and ECDSA public key.
var PublicKeyPrefixes = []string{" AAAAC3Nz", " AAAAB3Nz", " AAAAE2Vj"}

// RecordPublicKeys is the Learn hook of a check whose Keywords are PublicKeyPrefixes.
func RecordPublicKeys(p *detectors.Pass, t *detectors.Text) {
	for _, hit := range t.Hits {
		p.Remember(seenPublicKeyFact, extractKeyPrefix(t.Text, hit.Start))
	}
}

// extractKeyPrefix returns enough of the key after the space at offset to distinguish it from any other.
func extractKeyPrefix(text string, offset int) string {
	const distinctiveLen = 68
	key := text[offset+1 : min(offset+1+distinctiveLen, len(text))]
	if end := strings.IndexAny(key, " \t\r\n\"'`\\=,)"); end >= 0 {
		key = key[:end]
	}
	return strings.TrimSuffix(key, ".")
}

// hasUnknownPublicKey reports whether line has a public key that no prompt or result has shown.
func hasUnknownPublicKey(p *detectors.Pass, line string) bool {
	return slices.ContainsFunc(PublicKeyPrefixes, func(prefix string) bool {
		offset := strings.Index(line, prefix)
		return offset >= 0 && !p.HasFact(seenPublicKeyFact, extractKeyPrefix(line, offset))
	})
}
