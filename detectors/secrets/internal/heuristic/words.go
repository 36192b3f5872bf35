package heuristic

import (
	_ "embed"
	"iter"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

//go:embed words.txt
var wordsData string

// wordLists holds the small sections of words.txt, which documents them.
type wordLists struct {
	fillerMarkers, fillerWords, dummyMarkers, fileExtensions []string
	instructionWords, placeholderWords, stopWords            match.Set
}

var parseWordsFile = sync.OnceValue(func() *datafile.File { return datafile.Parse(wordsData) })

var loadWords = sync.OnceValue(func() *wordLists {
	file := parseWordsFile()
	words := &wordLists{
		fillerMarkers:    file.Section("filler_markers").Words(),
		fillerWords:      file.Section("filler_words").Words(),
		dummyMarkers:     file.Section("dummy_markers").Words(),
		fileExtensions:   file.Section("file_extensions").Words(),
		instructionWords: file.Section("instruction_words").Set(),
		placeholderWords: file.Section("placeholder_words").Set(),
		stopWords:        file.Section("stop_words").Set(),
	}
	for translation := range PasswordTranslations() {
		words.placeholderWords[strings.ToLower(translation)] = true
	}
	return words
})

// loadCommonWords is separate from loadWords because only the search for personal data needs this large set.
var loadCommonWords = sync.OnceValue(func() match.Set { return parseWordsFile().Section("common_words").Set() })

// PasswordTranslations yields the word "password" in other languages.
func PasswordTranslations() iter.Seq[string] {
	return parseWordsFile().Section("password_translations").Lines()
}

// IsStopWord reports whether word, in any letter case, is a function word that indicates a sentence.
func IsStopWord(word string) bool { return loadWords().stopWords[strings.ToLower(word)] }

// IsCommonWord reports whether word, in lower case, is a user name that has another meaning in prose or code.
func IsCommonWord(word string) bool { return loadCommonWords()[word] }
