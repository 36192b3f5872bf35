package keyname

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

//go:embed words.txt
var wordsData string

// wordFlags records which lists of words.txt contain a word.
type wordFlags uint8

const (
	accessPrefix wordFlags = 1 << iota
	loginSystem
	metadataWord
	negatingPrefix
	neutralSuffix
)

// flagSections names the section for each flag, in the order of the constants.
var flagSections = [...]string{"access_prefixes", "login_systems", "metadata_words", "negating_prefixes", "neutral_suffixes"}

// A dictionaryEntry is all that words.txt says about one word, so that a word costs one look-up.
type dictionaryEntry struct {
	role  Role
	flags wordFlags
}

// A word is one lower-case word of a name.
type word struct {
	text  string
	entry dictionaryEntry
}

func (w word) has(flag wordFlags) bool { return w.entry.flags&flag != 0 }

var parseWordsFile = sync.OnceValue(func() *datafile.File { return datafile.Parse(wordsData) })

var loadDictionary = sync.OnceValue(func() map[string]dictionaryEntry {
	file, dictionary := parseWordsFile(), make(map[string]dictionaryEntry, 256)
	for spec, words := range file.Section("secret_words").Entries() {
		kind, modifiers, _ := strings.Cut(spec, " ")
		role := Role{Kind: kind, Ambiguous: strings.Contains(modifiers, "ambiguous"), MaskOnly: strings.Contains(modifiers, "mask_only")}
		for text := range strings.FieldsSeq(words) {
			dictionary[text] = dictionaryEntry{role: role}
		}
	}
	for i, section := range flagSections {
		for _, text := range file.Section(section).Words() {
			entry := dictionary[text]
			entry.flags |= 1 << i
			dictionary[text] = entry
		}
	}
	return dictionary
})

var loadSecretNouns = sync.OnceValue(func() []string { return parseWordsFile().Section("secret_nouns").Words() })

// IsMetadataWord reports whether text, in lower case, is a word such as "path" or "id", which makes a
// name refer to a fact about a secret or to another kind of key.
func IsMetadataWord(text string) bool { return loadDictionary()[text].flags&metadataWord != 0 }

// HasMetadataWord reports whether IsMetadataWord holds for some word of name.
func HasMetadataWord(name string) bool {
	for text := range lex.SplitName(name) {
		if IsMetadataWord(text) {
			return true
		}
	}
	return false
}

// EndsInSecretNoun reports whether name ends in a noun that prose uses for a secret.
func EndsInSecretNoun(name string) bool {
	return slices.ContainsFunc(loadSecretNouns(), func(noun string) bool { return lex.HasSuffixFold(name, noun) })
}
