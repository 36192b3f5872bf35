// Package datafiletest validates embedded data files in tests.
package datafiletest

import (
	"slices"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

// CheckSections fails t if file has no sections, an empty section, or two with the same name.
func CheckSections(t testing.TB, file *datafile.File) {
	t.Helper()
	var names []string
	for _, section := range file.Sections() {
		names = append(names, section.Name)
		if len(section.Words()) == 0 {
			t.Errorf("section %q is empty", section.Name)
		}
	}
	if len(names) == 0 {
		t.Error("data file has no sections")
	}
	CheckUnique(t, "section names", names)
}

// CheckWordLists is CheckSections for a file whose sections are all word lists. It also fails t if
// a section lists a word twice.
func CheckWordLists(t testing.TB, file *datafile.File) {
	t.Helper()
	CheckSections(t, file)
	for _, section := range file.Sections() {
		CheckUnique(t, "section "+section.Name, section.Words())
	}
}

// CheckUnique fails t for each value that occurs more than once. label names the list in the message.
func CheckUnique(t testing.TB, label string, values []string) {
	t.Helper()
	sorted := slices.Sorted(slices.Values(values))
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			t.Errorf("%s: duplicate %q", label, sorted[i])
		}
	}
}
