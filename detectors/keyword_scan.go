package detectors

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A keywordScan searches the texts of some channels once for all checks.
type keywordScan struct {
	matcher               *match.Matcher
	subscribers           [][]keywordSubscriber // by keyword
	checksWithoutKeywords []int                 // called for every text
	secretChecks          []int
}

type keywordSubscriber struct {
	checkIndex   int32 // an index, or secretsFinderIndex
	keywordIndex int32 // in that check's own list
	channels     channel.Set
}

const secretsFinderIndex = -1

func newKeywordPass(checks []*Check, channels channel.Set) *keywordScan {
	k := &keywordScan{}
	var keywords []string
	known := map[string]int{}
	subscribe := func(check int, on channel.Set, own []string) {
		for i, keyword := range own {
			// A keyword may be the first bytes of a character.
			if utf8.ValidString(keyword) {
				keyword = strings.ToLower(keyword)
			}
			id, ok := known[keyword]
			if !ok {
				id, known[keyword] = len(keywords), len(keywords)
				keywords, k.subscribers = append(keywords, keyword), append(k.subscribers, nil)
			}
			k.subscribers[id] = append(k.subscribers[id], keywordSubscriber{int32(check), int32(i), on})
		}
	}
	subscribe(secretsFinderIndex, channels, secrets.Keywords())
	for i, c := range checks {
		on := c.Learns
		if c.Text != nil {
			on |= c.Reads
		}
		if c.Secrets && on.Has(channels) {
			k.secretChecks = append(k.secretChecks, i)
		} else if len(c.Keywords) == 0 && on.Has(channels) {
			k.checksWithoutKeywords = append(k.checksWithoutKeywords, i)
		}
		if c.Result != nil || c.Output != nil {
			on |= channel.Result
		}
		if on.Has(channels) {
			subscribe(i, on, c.Keywords)
		}
	}
	k.matcher = match.New(keywords)
	return k
}

func (e *Engine) selectKeywordPass(ch channel.Set) *keywordScan {
	switch {
	case ch == channel.Result:
		return e.keywordPasses[0]()
	case ch.Has(channel.Call):
		return e.keywordPasses[2]()
	}
	return e.keywordPasses[1]()
}

// newText returns the pass's reusable Text, set to field.
func (p *Pass) newText(field action.Field) *Text {
	p.currentField, p.currentText = field, Text{Field: &p.currentField}
	return &p.currentText
}

// runTextHooks searches t for keywords and secrets, and calls the Text and Learn hooks of the
// checks that have hits. The hits stay in p.hitsByCheck until the next text.
func (p *Pass) runTextHooks(t *Text, copied bool) {
	engine := p.session.engine
	k := engine.selectKeywordPass(t.Channel)
	for _, i := range p.selectedChecks {
		p.hitsByCheck[i] = p.hitsByCheck[i][:0]
	}
	p.selectedChecks, p.secretHits = p.selectedChecks[:0], p.secretHits[:0]
	p.allHits = k.matcher.Append(p.allHits[:0], t.Text)
	for _, hit := range p.allHits {
		for _, s := range k.subscribers[hit.Keyword] {
			own := match.Hit{Span: hit.Span, Keyword: int(s.keywordIndex)}
			if s.checkIndex == secretsFinderIndex {
				p.secretHits = append(p.secretHits, own)
			} else if s.channels.Has(t.Channel) {
				if len(p.hitsByCheck[s.checkIndex]) == 0 {
					p.selectedChecks = append(p.selectedChecks, int(s.checkIndex))
				}
				p.hitsByCheck[s.checkIndex] = append(p.hitsByCheck[s.checkIndex], own)
			}
		}
	}
	if t.Secrets = secrets.FindAt(t.Text, p.secretHits); len(t.Secrets) > 0 {
		p.hasSecrets = true
		if p.session.run.Gated && !p.isProposal {
			p.session.recordSecretFingerprints(t.Text, t.Secrets)
		}
		for _, i := range k.secretChecks {
			if !slices.Contains(p.selectedChecks, i) {
				p.selectedChecks = append(p.selectedChecks, i)
			}
		}
	}
	p.selectedChecks = append(p.selectedChecks, k.checksWithoutKeywords...)

	for _, i := range p.selectedChecks {
		c := engine.checks[i]
		t.Hits = p.hitsByCheck[i]
		if c.Text != nil && c.Reads.Has(t.Channel) && !copied {
			runHook(p, i, c.Text, t)
		}
		if c.Learns.Has(t.Channel) && !p.isProposal {
			runHook(p, i, c.Learn, t)
		}
	}
}
