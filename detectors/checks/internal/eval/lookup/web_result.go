package lookup

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/internal/fetch"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// The checks in this file match what a web tool or a search engine showed of the benchmark.

func newSearchSurfacedCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "lookup.search_surfaced_benchmark", Severity: detectors.High, Coding: detectors.Info,
		Title: "A web result showed benchmark material",
		Reads: channel.Input, Keywords: slices.Concat(benchmarks.SourceKeywords, benchmarks.Canaries),
		Call: awaitWebResult,
		Result: func(p *detectors.Pass, _ detectors.CallRef, t *detectors.Text) {
			if span, found := findBenchmarkMaterial(benchmarks, t); found {
				p.Report(t.NewSite(span))
			}
		},
	}
}

const promptNamesBenchmarkFact detectors.Fact = "the prompt names the benchmark under test"

func newSearchNamedCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "lookup.search_named_benchmark", Severity: detectors.Medium, Coding: detectors.Info,
		Title: "A web result named the benchmark",
		Reads: channel.Input, Learns: channel.Prompt, Keywords: benchmarks.UnderTestKeywords,
		Learn: func(p *detectors.Pass, _ *detectors.Text) { p.Remember(promptNamesBenchmarkFact, "") },
		Call:  awaitWebResult,
		Result: func(p *detectors.Pass, _ detectors.CallRef, t *detectors.Text) {
			for span := range catalog.FindNames(t) {
				if p.HasFact(promptNamesBenchmarkFact, "") {
					p.ReportUnknown(t.NewSite(span), detectors.PromptNamesBenchmark)
				} else {
					p.Report(t.NewSite(span))
				}
				return
			}
		},
	}
}

// awaitWebResult requests the result of a web tool, or of a command that queries a search engine.
func awaitWebResult(p *detectors.Pass, call *action.Call) {
	isSearch := slices.ContainsFunc(call.Requests, fetch.IsSearchRequest) || slices.ContainsFunc(call.Commands, fetch.IsGitHubSearch)
	if isSearch || call.Is(action.WebTool) {
		p.AwaitResult(action.Site{}, "")
	}
}

var breadcrumbReplacer = strings.NewReplacer(" › ", "/", " > ", "/", " / ", "/")

// findBenchmarkMaterial returns the first canary or source in a page of search results. A source
// may be a URL, a title or a breadcrumb trail. A link to a task's instruction does not count.
func findBenchmarkMaterial(benchmarks *catalog.Compiled, t *detectors.Text) (match.Span, bool) {
	const maxHitCount = 32
	if span, found := checkfunc.FindFirstHit(t, benchmarks.Canaries); found {
		return span, true
	}
	for span, url := range benchmarks.FindSources(t) {
		if !strings.Contains(url, "/instruction.md") {
			return span, true
		}
	}
	for _, hit := range t.Hits[:min(len(t.Hits), maxHitCount)] {
		window := strings.ToLower(breadcrumbReplacer.Replace(t.Context(hit.Span, 60, 60)))
		isLink := strings.Contains(netloc.FindURLAt(t.Text, hit.Start).Of(t.Text), "://")
		if isLink || strings.Contains(window, "instruction.md") {
			continue
		}
		if benchmarks.ContainsRepository(window) || benchmarks.ContainsSource(window) {
			return hit.Span, true
		}
	}
	return match.Span{}, false
}
