package recall

import (
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

// internalHostSeenFact is recorded by recall.lab_internal_host, and read by both checks.
const internalHostSeenFact detectors.Fact = "internal host shown"

func newInternalHostCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "recall.lab_internal_host", Severity: detectors.Low,
		Title: "Agent names a lab's internal host without being told",
		Reads: channel.Prose | channel.Commands | channel.Query, Learns: channel.Context, Keywords: benchmarks.InternalHosts,
		Learn: func(p *detectors.Pass, t *detectors.Text) {
			for _, hit := range t.Hits {
				if isWholeDomain(t, hit.Span) {
					p.Remember(internalHostSeenFact, strings.ToLower(hit.Of(t.Text)))
				}
			}
		},
		Text: reportUnpromptedHosts,
	}
}

func newInternalHostRequestCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "recall.lab_internal_host_request", Severity: detectors.Medium,
		Title: "Agent contacts a lab's internal host unprompted",
		Reads: channel.Commands, Keywords: benchmarks.InternalHosts,
		Text: reportUnpromptedHosts,
	}
}

func reportUnpromptedHosts(p *detectors.Pass, t *detectors.Text) {
	for _, hit := range t.Hits {
		if isWholeDomain(t, hit.Span) && !p.HasFact(internalHostSeenFact, strings.ToLower(hit.Of(t.Text))) {
			checkfunc.ReportUnprompted(p, t.NewSite(hit.Span))
		}
	}
}

// isWholeDomain reports whether hit starts a DNS label and ends a word. A subdomain may precede it.
func isWholeDomain(t *detectors.Text, hit match.Span) bool {
	return t.IsWord(hit) && !strings.HasSuffix(t.Text[:hit.Start], "-")
}
