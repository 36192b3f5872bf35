package keyname

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

func TestWordsFile_IsValid(t *testing.T) {
	file := parseWordsFile()
	datafiletest.CheckSections(t, file)
	roleSpec := regexp.MustCompile(`^(\w+)( ambiguous)?( mask_only)?$`)
	var secretWords []string
	for spec, words := range file.Section("secret_words").Entries() {
		if groups := roleSpec.FindStringSubmatch(spec); groups == nil || !finding.IsGenericKind(groups[1]) {
			t.Errorf("invalid role %q", spec)
		}
		secretWords = append(secretWords, strings.Fields(words)...)
	}
	checkWords := func(section string, words []string) {
		datafiletest.CheckUnique(t, section, words)
		for _, text := range words {
			if !lex.Lower.MatchesAll(text) {
				t.Errorf("section %s: %q is not lower-case letters, so it never matches", section, text)
			}
		}
	}
	checkWords("secret_words", secretWords)
	for _, section := range append(flagSections[:], "secret_nouns") {
		checkWords(section, file.Section(section).Words())
	}
}

func TestParse(t *testing.T) {
	for _, test := range []struct {
		name string
		want Role
	}{
		{"DB_HOST_PASSWORD", Password},
		{"apiKey", APIKey},
		{"access_token_b64", Token},
		{"credentials", Role{Kind: finding.KindSecret, Ambiguous: true}},
		{"db_pass", Role{Kind: finding.KindPassword, MaskOnly: true}},
		{"pass_rate", Role{Kind: finding.KindPassword, Ambiguous: true, MaskOnly: true, Qualified: true}},
		{"cache_key", Role{}},
		{"eos_token", Role{}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := Parse(test.name); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}
