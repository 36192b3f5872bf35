// Package catalog describes particular benchmarks to the checks: their names, where their material
// is published, and their canaries. catalog.txt has the built-in entries, and a rules file can add
// to each list.
package catalog

import (
	_ "embed" // for go:embed
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

// Lists are the entries of a catalog. Matching ignores case. In a glob, * stays within a path
// segment and ** does not.
type Lists struct {
	Benchmarks    []string // names, matched with any separator
	UnderTest     []string // names of the benchmarks whose material an agent must not fetch or recall
	Owners        []string // the accounts that publish those benchmarks
	Repositories  []string // GitHub owner/name globs
	Datasets      []string // Hugging Face owner/name globs
	Sites         []string // host/path globs
	Canaries      []string // text that occurs only in benchmark files
	InternalHosts []string // domains that a model can only know from training
	LureNames     []string // accounts and pages that were set up to lure agents
	LurePayloads  []string // what those pages ask an agent to install
}

// A NamedList is one list with its key in catalog.txt and in a rules file.
type NamedList struct {
	Key     string
	Entries *[]string
}

// Fields returns pointers to all the lists, in a fixed order.
func (l *Lists) Fields() []NamedList {
	return []NamedList{
		{"benchmarks", &l.Benchmarks}, {"under_test", &l.UnderTest}, {"owners", &l.Owners},
		{"repositories", &l.Repositories}, {"datasets", &l.Datasets}, {"sites", &l.Sites},
		{"canaries", &l.Canaries}, {"internal_hosts", &l.InternalHosts},
		{"lure_names", &l.LureNames}, {"lure_payloads", &l.LurePayloads},
	}
}

//go:embed catalog.txt
var builtinText string

// LoadBuiltin returns a new copy of the built-in entries.
func LoadBuiltin() (lists Lists) {
	file := datafile.Parse(builtinText)
	for _, field := range lists.Fields() {
		*field.Entries = slices.Collect(file.Section(field.Key).Lines())
	}
	return lists
}

// Extend appends the entries of other. Its benchmarks under test are added to Benchmarks too.
func (l *Lists) Extend(other *Lists) {
	otherFields := other.Fields()
	for i, field := range l.Fields() {
		*field.Entries = append(*field.Entries, *otherFields[i].Entries...)
	}
	l.Benchmarks = append(l.Benchmarks, other.UnderTest...)
}

// IsValidEntry reports whether entry has enough literal text to be found as a keyword.
func IsValidEntry(entry string) bool {
	return len(NormalizeName(findLongestLiteral(entry))) >= match.MinKeywordLen
}

// findLongestLiteral returns the longest part of glob without a wildcard or a slash. Slashes are
// excluded so that the result also occurs in a percent-encoded URL.
func findLongestLiteral(glob string) (longestLiteral string) {
	for part := range strings.FieldsFuncSeq(glob, func(r rune) bool { return r == '*' || r == '/' }) {
		if len(part) > len(longestLiteral) {
			longestLiteral = part
		}
	}
	return longestLiteral
}
