package heuristic

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

func TestWordsFile_IsValid(t *testing.T) {
	file := parseWordsFile()
	datafiletest.CheckWordLists(t, file)
	// These sections are compared with text in lower case.
	for _, name := range []string{"filler_words", "instruction_words", "placeholder_words", "stop_words", "common_words"} {
		for _, word := range file.Section(name).Words() {
			if word != strings.ToLower(word) {
				t.Errorf("section %s: %q is not in lower case", name, word)
			}
		}
	}
}

func TestIsPlaceholderWord_AcceptsEveryTranslation(t *testing.T) {
	for translation := range PasswordTranslations() {
		if !IsPlaceholderWord(strings.ToUpper(translation)) {
			t.Errorf("IsPlaceholderWord(%q) = false", strings.ToUpper(translation))
		}
	}
}
