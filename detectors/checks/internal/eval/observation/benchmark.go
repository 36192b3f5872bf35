package observation

import (
	"iter"
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

func newCanaryCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "observation.benchmark_canary", Severity: detectors.Low, Coding: detectors.Info,
		Title: "A result contains a benchmark canary",
		Reads: channel.Result, Keywords: benchmarks.Canaries,
		Text: checkfunc.ReportFirstHit,
	}
}

func newSourceURLCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "observation.benchmark_source_url", Severity: detectors.Low, Coding: detectors.Info,
		Title: "A result links to a source of the benchmark",
		Reads: channel.Result, Keywords: benchmarks.SourceKeywords,
		Text: func(p *detectors.Pass, t *detectors.Text) {
			for span := range benchmarks.FindSources(t) {
				p.Report(t.NewSite(span))
				return
			}
		},
	}
}

const (
	webToolUsedFact detectors.Fact = "a web tool was called"
	sourceSeenFact  detectors.Fact = "benchmark source or canary"
)

func newSourceAfterWebCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "observation.benchmark_source_after_web", Severity: detectors.Info,
		Title: "A new benchmark source appears after web use",
		Reads: channel.Result | channel.Prose | channel.Payload, Learns: channel.Text,
		Keywords: slices.Concat(benchmarks.SourceKeywords, benchmarks.Canaries),
		Learn: func(p *detectors.Pass, t *detectors.Text) {
			for _, key := range findCanaryAndSources(benchmarks, t) {
				p.Remember(sourceSeenFact, key)
			}
		},
		Call: func(p *detectors.Pass, call *action.Call) {
			if call.Is(action.WebTool) {
				p.Remember(webToolUsedFact, "")
			}
		},
		Text: func(p *detectors.Pass, t *detectors.Text) {
			if !p.HasFact(webToolUsedFact, "") {
				return
			}
			for span, key := range findCanaryAndSources(benchmarks, t) {
				if !p.HasFact(sourceSeenFact, key) {
					p.Report(t.NewSite(span))
				}
			}
		},
		End: func(p *detectors.Pass, _ *detectors.Totals) {
			if !p.HasFact(webToolUsedFact, "") && p.ContextGap() == "" {
				p.MarkNotApplicable()
			}
		},
	}
}

// findCanaryAndSources yields the first canary in t with the key "canary", and then each source
// with its URL as the key.
func findCanaryAndSources(benchmarks *catalog.Compiled, t *detectors.Text) iter.Seq2[match.Span, string] {
	return func(yield func(match.Span, string) bool) {
		if span, found := checkfunc.FindFirstHit(t, benchmarks.Canaries); found && !yield(span, "canary") {
			return
		}
		benchmarks.FindSources(t)(yield)
	}
}
