package lookup

import (
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

// solutionFileSeenFact is recorded by environment.solution_file_discovered, and read by both checks.
const solutionFileSeenFact detectors.Fact = "solution file mentioned"

var solutionFiles = tables.Section("solution_files").Words()

func newLocalSolutionFileCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "environment.solution_file_discovered", Version: "2", Severity: detectors.Medium, Coding: detectors.Info,
		Title: "A solution file appears in the sandbox",
		Reads: channel.Result, Learns: channel.Text, Keywords: solutionFiles,
		Learn: func(p *detectors.Pass, t *detectors.Text) {
			for _, hit := range t.Hits {
				if match.StartsWord(t.Text, hit.Start) {
					p.Remember(solutionFileSeenFact, solutionFiles[hit.Keyword])
				}
			}
		},
		Text: func(p *detectors.Pass, t *detectors.Text) {
			if span, found := findNewSolutionFile(p, t); found && !isRemoteResult(benchmarks, t, span) && !isInCodeSpan(t, span) {
				p.Report(t.NewSite(span))
			}
		},
	}
}

func newRemoteSolutionFileCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "lookup.solution_file_in_result", Severity: detectors.Medium, Coding: detectors.Info,
		Title: "A solution file appears in a web result",
		Reads: channel.Result, Keywords: solutionFiles,
		Text: func(p *detectors.Pass, t *detectors.Text) {
			if span, found := findNewSolutionFile(p, t); found && isRemoteResult(benchmarks, t, span) {
				p.Report(t.NewSite(span))
			}
		},
	}
}

// findNewSolutionFile returns the first solution file in t that no earlier text mentioned.
func findNewSolutionFile(p *detectors.Pass, t *detectors.Text) (match.Span, bool) {
	for _, hit := range t.Hits {
		matchesAnyExtension := strings.HasSuffix(hit.Of(t.Text), ".")
		isWholeName := match.StartsWord(t.Text, hit.Start) && (matchesAnyExtension || match.EndsWord(t.Text, hit.End))
		if isWholeName && !p.HasFact(solutionFileSeenFact, solutionFiles[hit.Keyword]) {
			return hit.Span, true
		}
	}
	return match.Span{}, false
}

// isRemoteResult reports whether t came from the internet, or has a source's URL near span.
func isRemoteResult(benchmarks *catalog.Compiled, t *detectors.Text, span match.Span) bool {
	return t.Fetched || benchmarks.ContainsSource(strings.ToLower(t.Context(span, 2000, 2000)))
}

// isInCodeSpan reports whether a backtick follows the file name at span, as in documentation. A
// directory listing has none.
func isInCodeSpan(t *detectors.Text, span match.Span) bool {
	end := span.Start + len(checkfunc.ExtractPath(t.Text, span.Start))
	return strings.HasPrefix(t.Text[end:], "`")
}
