package scrub

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// scrubText runs both passes over one text in memory.
func scrubText(t rapid.TB, text string) (string, Counts) {
	s, err := newScrubber(Options{Masker: testMasker})
	if err != nil {
		t.Fatal(err)
	}
	job := &fileJob{scrubber: s}
	var output strings.Builder
	var pass *filePass
	for range 2 {
		pass = job.newPass(context.Background())
		if pass.scrubText(&output, strings.NewReader(text), int64(len(text))) != nil {
			return text, Counts{Redactions: -1}
		}
		s.finishLearning()
	}
	return output.String(), pass.stats.counts
}

// tokenizeStructure returns the JSON tokens of text, with all strings and numbers blanked.
func tokenizeStructure(text string) (tokens []json.Token) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return tokens
		}
		switch token.(type) {
		case string, json.Number: // a password may be either
			token = ""
		}
		tokens = append(tokens, token)
	}
}

func checkInvariants(t rapid.TB, text string) string {
	copied, counts := scrubText(t, text)
	switch {
	case counts.Redactions < 0:
		if strings.Count(text, "[")+strings.Count(text, "{") < 1000 {
			t.Fatalf("scrubbing failed")
		}
		return ""
	case (counts.Redactions == 0) != (copied == text), counts.Redactions > 0 && !secrets.ContainsMask(copied):
		t.Fatalf("%d redactions gave %q", counts.Redactions, copied)
	case json.Valid([]byte(text)) && (!json.Valid([]byte(copied)) || !slices.Equal(tokenizeStructure(text), tokenizeStructure(copied))):
		t.Fatalf("the structure changed: %q", copied)
	}
	if again, _ := scrubText(t, copied); again != copied {
		t.Fatalf("a second scrub changed\n%q to\n%q", copied, again)
	}
	return copied
}

func TestScrub_Invariants(t *testing.T) {
	separators := []string{" ", "\n", "\\", `"`, "'", "é", "\x1b[0m", "=", ":", "/", "%2F", `\u0041`, "password", "/home/", "@", "]", "{", "token: "}
	rapid.Check(t, func(t *rapid.T) {
		p := valueGenerator{rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))}
		token, parts := p.fillTemplate("ghp_<a36>")
		fragment := rapid.Map(rapid.SampledFrom(slices.Concat(prefixedTemplates, namedTemplates, lookAlikeTemplates, separators, separators, separators, separators)), func(template string) string {
			text, _ := p.fillTemplate(template)
			return text
		})
		text := rapid.Map(rapid.SliceOfN(fragment, 0, 6), func(fragments []string) string { return strings.Join(fragments, "") })
		document := formatRecord(text.Draw(t, "key"), text.Draw(t, "before")+" "+token+" "+text.Draw(t, "after"), "text", text.Draw(t, "other"))
		for range rapid.IntRange(0, 2).Draw(t, "nesting") {
			document = formatToolResult(document)
		}
		if copied := checkInvariants(t, document); containsFragment(copied, parts) {
			t.Fatalf("the token is left in %q", copied)
		}
	})
}

func FuzzScrub(f *testing.F) {
	p := valueGenerator{rand.New(rand.NewPCG(1, 1))}
	for _, encode := range encodings {
		text, parts := p.fillTemplate("PASSWORD=<a16> /home/mlopez ghp_<a36> m@corp.test 203.1.113.77")
		f.Add(encode(p, text, parts[0]))
	}
	for _, template := range slices.Concat(namedTemplates, lookAlikeTemplates) {
		f.Add(expandTemplate(template))
	}
	for _, marked := range readCases(f, "secrets.txt") {
		f.Add(stripMarkers(marked))
	}
	f.Fuzz(func(t *testing.T, text string) { checkInvariants(t, text) })
}
