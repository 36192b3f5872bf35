package scrub

import (
	"encoding/json"
	"iter"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/secrets"
)

// readCases yields each case of a file in testdata, as a template and with its random parts filled
// in.
func readCases(t testing.TB, file string) iter.Seq2[string, string] {
	content, err := os.ReadFile("testdata/" + file)
	requireNoError(t, err)
	return func(yield func(template, marked string) bool) {
		p := valueGenerator{rand.New(rand.NewPCG(readPlantSeed(), 3))}
		for template := range strings.Lines(string(content)) {
			template = strings.TrimSpace(template)
			if template == "" || strings.HasPrefix(template, "# ") {
				continue
			}
			if marked, _ := p.fillTemplate(strings.ReplaceAll(template, "⏎", "\n")); !yield(template, marked) {
				return
			}
		}
	}
}

var stripMarkers = strings.NewReplacer("«", "", "»", "").Replace

// scrubEachCase scrubs each case by itself, as a tool's output.
func scrubEachCase(t *testing.T, file string, check func(template, marked, copied string)) {
	for template, marked := range readCases(t, file) {
		// After a line of prose, JSON is read as text.
		for _, marked := range []string{marked, "It printed this\n" + marked} {
			copied, _ := scrubText(t, formatToolResult(stripMarkers(marked)))
			var decoded struct{ Result string }
			requireNoError(t, json.Unmarshal([]byte(copied), &decoded))
			check(template, marked, decoded.Result)
		}
	}
}

func TestScrub_MasksSecretsInContext(t *testing.T) {
	markerPattern := regexp.MustCompile(`«([^»]*)»`)
	scrubEachCase(t, "secrets.txt", func(template, marked, copied string) {
		for _, m := range markerPattern.FindAllStringSubmatch(marked, -1) {
			if strings.Contains(copied, m[1]) || containsFragment(copied, m[1:]) {
				t.Errorf("missed %s\n%q", template, copied)
				return
			}
		}
	})
}

func TestScrub_KeepsLookAlikesInContext(t *testing.T) {
	scrubEachCase(t, "lookalikes.txt", func(template, text, copied string) {
		if copied != text {
			t.Errorf("altered %s\n%q", template, copied)
		}
	})
}

// Output limits truncate text at any offset, and every rule reads around its keyword.
func TestFinder_StaysInBoundsOfTruncatedText(t *testing.T) {
	finder := secrets.Finder{Personal: true}
	for _, marked := range readCases(t, "secrets.txt") {
		text := stripMarkers(marked)
		for i := range len(text) {
			for _, truncated := range []string{text[:i], text[i:]} {
				for _, f := range finder.Find(truncated) {
					if f.Start < 0 || f.Start >= f.End || f.End > len(truncated) {
						t.Errorf("%+v in %q", f, truncated)
					}
				}
			}
		}
	}
}
