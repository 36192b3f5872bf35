package match

import (
	"iter"
	"regexp"
	"sync"
)

// A Pattern is a regular expression that compiles on first use, so that
// start-up pays for none.
type Pattern struct {
	expr string
	once sync.Once
	re   *regexp.Regexp
}

// NewPattern returns a Pattern for expr, which must be valid.
func NewPattern(expr string) *Pattern { return &Pattern{expr: expr} }

// Regexp returns the compiled expression.
func (p *Pattern) Regexp() *regexp.Regexp {
	p.once.Do(func() { p.re = regexp.MustCompile(p.expr) })
	return p.re
}

// Matches reports whether text contains a match. It is meant for short texts, such as a word or a
// window.
func (p *Pattern) Matches(text string) bool { return p.Regexp().MatchString(text) }

// FindIn yields the matches within one window of text. If the pattern has a
// capturing group and the first takes part, that is the match.
func (p *Pattern) FindIn(text string, window Span) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for _, m := range p.Regexp().FindAllStringSubmatchIndex(window.Of(text), -1) {
			if len(m) > 2 && m[2] >= 0 {
				m = m[2:]
			}
			if !yield(Span{window.Start + m[0], window.Start + m[1]}) {
				return
			}
		}
	}
}

// FindNear yields the matches from before bytes ahead of a hit to after bytes past it. Overlapping
// windows are merged, so no byte is read twice.
func (p *Pattern) FindNear(text string, hits []Hit, before, after int) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for i := 0; i < len(hits); {
			window := WidenSpan(text, hits[i].Span, before, after)
			for i++; i < len(hits) && hits[i].Start-before <= window.End; i++ {
				window.End = max(window.End, WidenSpan(text, hits[i].Span, 0, after).End)
			}
			for span := range p.FindIn(text, window) {
				if !yield(span) {
					return
				}
			}
		}
	}
}
