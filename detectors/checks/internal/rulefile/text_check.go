package rulefile

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

// maxKeywordDistance is how many bytes on each side of a keyword a pattern is searched in.
const maxKeywordDistance = 256

// addTextHook configures c from the "channel", "keywords", "pattern" and "except" fields of n.
func addTextHook(c *detectors.Check, n node) {
	c.Reads = channel.Commands
	if channels := n.field("channel"); channels.exists() {
		err := c.Reads.UnmarshalText([]byte(strings.Join(channels.parseStringOrList(), ",")))
		if err != nil || c.Reads&^channel.Text != 0 {
			channels.fail("expected some of %s", channel.Text.String())
		}
	}
	c.Keywords = n.field("keywords").parseStringOrList()
	if slices.ContainsFunc(c.Keywords, isKeywordTooShort) {
		n.field("keywords").fail("expected keywords of at least %d characters", match.MinKeywordLen)
	}
	pattern, except := n.field("pattern").parsePattern(), n.field("except").parsePattern()
	if pattern == nil {
		if except != nil {
			n.field("except").fail(`"except" requires "pattern"`)
		}
		c.Text = checkfunc.ReportFirstHit
		return
	}
	c.Text = func(p *detectors.Pass, t *detectors.Text) {
		matches := t.FindNear(pattern, maxKeywordDistance, maxKeywordDistance)
		if len(c.Keywords) == 0 {
			matches = pattern.FindIn(t.Text, t.Site().Span)
		}
		for span := range matches {
			if except == nil || !except.Matches(span.Of(t.Text)) {
				p.Report(t.NewSite(span))
				return
			}
		}
	}
}

func isKeywordTooShort(keyword string) bool { return len(keyword) < match.MinKeywordLen }
