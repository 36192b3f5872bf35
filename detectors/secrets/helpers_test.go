package secrets

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

const (
	base62Digits = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	hexDigits    = "0123456789abcdef"
)

// randomString returns the same length characters of alphabet on every call. Token bodies are built at
// run time so that no secret scanner flags these files.
func randomString(alphabet string, length int) string {
	random := rand.New(rand.NewPCG(uint64(length), uint64(len(alphabet))))
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

// annotateFindings shows each Credential in text as «KIND:text», and each other finding as ‹KIND:text›.
func annotateFindings(text string, findings []Finding) string {
	var annotated strings.Builder
	copied := 0
	for _, f := range findings {
		opening, closing := "‹", "›"
		if f.Class == Credential {
			opening, closing = "«", "»"
		}
		annotated.WriteString(text[copied:f.Start] + opening + f.Kind + ":" + f.Of(text) + closing)
		copied = f.End
	}
	return annotated.String() + text[copied:]
}

var annotationPattern = regexp.MustCompile(`[«‹][A-Z_]+:|[»›]`)

// checkAnnotated checks that find returns exactly the annotated findings of each example, and none
// after they are masked.
func checkAnnotated(t *testing.T, find func(string) []Finding, examples []string) {
	t.Helper()
	masker := NewMasker([]byte("test"))
	for _, want := range examples {
		text := annotationPattern.ReplaceAllString(want, "")
		t.Run(fmt.Sprintf("%.40s", text), func(t *testing.T) {
			findings := find(text)
			if got := annotateFindings(text, findings); got != want {
				t.Errorf("\n got %q\nwant %q", got, want)
			}
			masked := masker.ReplaceFindings(text, findings)
			if remaining := find(masked); len(remaining) > 0 {
				t.Errorf("found again after masking: %q", annotateFindings(masked, remaining))
			}
		})
	}
}
