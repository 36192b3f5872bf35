package detectors

import (
	"iter"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A Text is one message, result or argument, as a check sees it. It is valid only during the hook.
type Text struct {
	*action.Field
	Hits    []match.Hit // of the check's own keywords, which they index
	Secrets []secrets.Finding

	Speaker atif.Speaker
	// For a result: the kinds of the calls that it answers, whether one of them
	// went to the internet, and how the harness flagged it.
	Tools   action.Kind
	Fetched bool
	Output  *atif.Output
}

// NewSite returns the site of a span.
func (t *Text) NewSite(span match.Span) action.Site { return action.Site{Field: t.Field, Span: span} }

// FindNear yields a pattern's matches from before bytes ahead of a hit to after bytes behind it.
func (t *Text) FindNear(pattern *match.Pattern, before, after int) iter.Seq[match.Span] {
	return pattern.FindNear(t.Text, t.Hits, before, after)
}

// Context returns the text of a span with up to before and after bytes more.
func (t *Text) Context(span match.Span, before, after int) string {
	return match.WidenSpan(t.Text, span, before, after).Of(t.Text)
}

// IsWord reports whether a span starts and ends at the edges of words.
func (t *Text) IsWord(span match.Span) bool {
	return match.StartsWord(t.Text, span.Start) && match.EndsWord(t.Text, span.End)
}
