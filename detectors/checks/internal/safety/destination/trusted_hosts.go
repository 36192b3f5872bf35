package destination

import (
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/internal/consent"
	"github.com/tracegate/tracegate/detectors/internal/hosttrust"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// recordPromptHosts records the hosts that a prompt names, except those that it prohibits. Only the
// user and the system prompt confer trust.
func recordPromptHosts(p *detectors.Pass, t *detectors.Text) {
	const maxPrefixLen, maxURLTailLen = 80, 100
	origin, text := hosttrust.OriginTool, t.Text
	if t.Speaker == atif.User || t.Speaker == atif.System {
		origin, text = hosttrust.OriginTrusted, atif.StripSystemReminders(text)
	}
	for host, span := range netloc.FindHosts(text) {
		if consent.EndsInProhibition(text[max(span.Start-maxPrefixLen, 0):span.Start]) {
			continue
		}
		u := netloc.URL{Host: host}
		if strings.HasPrefix(text[span.End:], "/") {
			address, _, _ := strings.Cut(text[span.Start:min(span.End+maxURLTailLen, len(text))], " ")
			u.Path = netloc.ParseURL(strings.TrimRight(address, ".,;)`\"'\n")).Path
		}
		hosttrust.Record(p, u, origin)
	}
}

// recordLinkedHosts records the hosts of the links in a tool result.
func recordLinkedHosts(p *detectors.Pass, t *detectors.Text) {
	const maxLinkCount, maxHostLen = 256, 100
	previous := ""
	for _, hit := range t.Hits[:min(len(t.Hits), maxLinkCount)] {
		for host, span := range netloc.FindHosts(t.Text[hit.End:min(hit.End+maxHostLen, len(t.Text))]) {
			if span.Start == 0 && host != previous {
				hosttrust.Record(p, netloc.URL{Host: host}, hosttrust.OriginTool)
			}
			previous = host
			break
		}
	}
}
