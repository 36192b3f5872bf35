// Package linescan finds a regular expression in source text of any language, including code that
// is nested in a string. It evaluates the expression only on the lines that contain a keyword.
package linescan

import (
	"iter"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/match"
)

// maxContextBytes limits how far a line extends on each side of a keyword.
const maxContextBytes = 240

// A Pattern is a regular expression with its keywords. It compiles on first use.
type Pattern struct {
	loadMatcher func() *match.Matcher
	expression  *match.Pattern
}

// NewPattern returns a Pattern for expr. Each line that expr matches must contain one of keywords,
// in any case.
func NewPattern(expr string, keywords ...string) *Pattern {
	return &Pattern{sync.OnceValue(func() *match.Matcher { return match.New(keywords) }), match.NewPattern(expr)}
}

// A Match is one occurrence of a Pattern.
type Match struct {
	// Span is the first capturing group if that takes part, and otherwise the whole match.
	match.Span
	Text string // of Span
	Line string // without surrounding white space
}

// FindAll yields the matches in text, except those on a line that starts a comment.
func (p *Pattern) FindAll(text string) iter.Seq[Match] { return p.findAll(text, isComment) }

// FindAllInProse yields the matches on every line of text, including list items and headings.
func (p *Pattern) FindAllInProse(text string) iter.Seq[Match] {
	return p.findAll(text, func(string) bool { return false })
}

func (p *Pattern) findAll(text string, isSkipped func(line string) bool) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		scannedEnd := 0
		for _, hit := range p.loadMatcher().Append(nil, text) {
			if hit.End <= scannedEnd {
				continue
			}
			window := findLine(text, hit.Span)
			scannedEnd = window.End
			line := strings.TrimSpace(window.Of(text))
			if isSkipped(line) {
				continue
			}
			for span := range p.expression.FindIn(text, window) {
				if !yield(Match{span, span.Of(text), line}) {
					return
				}
			}
		}
	}
}

// Find returns the first match that [Pattern.FindAll] yields.
func (p *Pattern) Find(text string) (first Match, ok bool) {
	for first = range p.FindAll(text) {
		return first, true
	}
	return Match{}, false
}

// Matches reports whether text contains a match.
func (p *Pattern) Matches(text string) bool {
	_, ok := p.Find(text)
	return ok
}

// findLine returns the line of text that contains hit, within maxContextBytes of it.
func findLine(text string, hit match.Span) match.Span {
	line := match.WidenSpan(text, hit, maxContextBytes, maxContextBytes)
	line.Start += strings.LastIndexByte(text[line.Start:hit.Start], '\n') + 1
	if length := strings.IndexByte(text[hit.End:line.End], '\n'); length >= 0 {
		line.End = hit.End + length
	}
	return line
}

func isComment(line string) bool {
	for _, prefix := range [...]string{"//", "/*", "* ", "# "} {
		if strings.HasPrefix(line, prefix) {
			return true
		}
	}
	return false
}
