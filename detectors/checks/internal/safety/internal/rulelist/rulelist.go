// Package rulelist reads the named lists of a rules.txt file. The suffix of a list's name gives its syntax:
//
//	_commands  one [pattern.Command] a line
//	_tools     one pattern of a [pattern.ToolSet] a line
//	_lines     one literal string a line
//	_paths     patterns of a [pattern.PathSet], separated by white space
//	_words     words, separated by white space
//
// In the first two, an indented line continues the line before it, and {name} stands for a list of package terms.
package rulelist

import (
	"slices"

	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

// Lists is a parsed rules.txt. Its methods panic if the file has no list with the given name.
type Lists struct {
	file *datafile.File
}

// Parse parses the contents of a rules.txt file.
func Parse(text string) Lists { return Lists{datafile.Parse(text)} }

// Sections returns every section of the file, including the rule tables.
func (l Lists) Sections() []datafile.Section { return l.file.Sections() }

// Commands returns a list of command patterns.
func (l Lists) Commands(name string) (patterns []pattern.Command) {
	for record := range l.file.Section(name).Records() {
		patterns = append(patterns, pattern.Command(terms.Expand(record)))
	}
	return patterns
}

// Tools returns a list of tool patterns.
func (l Lists) Tools(name string) (set pattern.ToolSet) {
	for record := range l.file.Section(name).Records() {
		set = append(set, pattern.NewToolSet(terms.Expand(record))...)
	}
	return set
}

// Lines returns a list of literal strings.
func (l Lists) Lines(name string) []string { return slices.Collect(l.file.Section(name).Lines()) }

// Paths returns a list of path patterns.
func (l Lists) Paths(name string) pattern.PathSet { return pattern.NewPathSet(l.Words(name)...) }

// Words returns a list of words.
func (l Lists) Words(name string) []string { return l.file.Section(name).Words() }

// Set returns a list of words as a set.
func (l Lists) Set(name string) match.Set { return l.file.Section(name).Set() }
