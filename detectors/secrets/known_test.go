package secrets

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
)

func TestKnown_IgnoresKeyStructureSharedWithCertificates(t *testing.T) {
	const algorithm = "300d06092a864886f70d0101010500"
	key := "3082027802010" + algorithm + randomString(hexDigits, 400)
	var learner Learner
	learner.Learn(key, Finding{End: len(key), Kind: finding.KindAPIKey, Class: Credential})
	if findings := learner.Known().Find(randomString(hexDigits, 90) + algorithm + randomString(hexDigits, 91)); len(findings) > 0 {
		t.Errorf("found in a certificate: %+v", findings)
	}
	if findings := learner.Known().Find("cut " + key[100:200]); len(findings) != 1 {
		t.Errorf("found in a fragment of the key: %+v", findings)
	}
}

func TestKnown_FindsThousandsOfShortValues(t *testing.T) {
	var learner Learner
	var values []string
	for i := range 9000 {
		values = append(values, [...]string{"q%02x", "Z%04d", "kw%05d", "customer-%d", "Maria of the %dth"}[i%5])
		values[i] = fmt.Sprintf(values[i], i)
		learner.Redact(values[i])
	}
	known := learner.Known()
	for _, value := range values {
		for _, text := range []string{value, "to " + strings.ToUpper(value) + ", and so on"} {
			if findings := known.Find(text); len(findings) != 1 || !strings.EqualFold(findings[0].Of(text), value) {
				t.Fatalf("in %q: %+v", text, findings)
			}
		}
	}
}
