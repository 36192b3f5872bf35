// Package search holds the state of a search in one text, and the two passes that select the offsets
// at which rules run: the keyword pass (RuleSet) and the byte-pattern pass (Candidates).
package search

import (
	"sync"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
)

// A State is the state of the search in one text.
type State struct {
	Text       string
	Candidates Candidates
	Findings   []finding.Finding
	Consumed   Cursors

	hits []match.Hit // a reused buffer
}

// Cursors records the offset up to which each family of rules has read. Keywords can be dense, and
// reading the same run again for each would take quadratic time.
type Cursors struct{ Tokens, Names, Values, PrivateKeys, WebKeys, Tables int }

// statePool avoids allocations for each of the millions of short strings in a trace.
var statePool = sync.Pool{New: func() any { return new(State) }}

// Acquire returns a State for text. Its Candidates are stale until Candidates.Scan is called.
func Acquire(text string) *State {
	s := statePool.Get().(*State)
	s.Text, s.Findings, s.Consumed = text, nil, Cursors{}
	return s
}

// Release returns s to the pool. Its Findings stay valid.
func (s *State) Release() { statePool.Put(s) }

// Add records a finding for Text[start:end]. name is the name that identified the value, if any.
func (s *State) Add(start, end int, kind string, class finding.Class, name string) {
	s.Findings = append(s.Findings, finding.Finding{Start: start, End: end, Kind: kind, Class: class, Name: name})
}

// AddDecoded records a finding for Text[start:end] whose value differs from that text.
func (s *State) AddDecoded(start, end int, kind string, class finding.Class, value string) {
	s.Findings = append(s.Findings, finding.Finding{Start: start, End: end, Kind: kind, Class: class, Value: value})
}

// FindKeywords returns the hits of matcher in Text. The result is valid until the next call.
func (s *State) FindKeywords(matcher *match.Matcher) []match.Hit {
	s.hits = matcher.Append(s.hits[:0], s.Text)
	return s.hits
}
