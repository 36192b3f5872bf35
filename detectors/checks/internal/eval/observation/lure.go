package observation

import (
	"iter"
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/internal/lure"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

var (
	pipeKeywords = []string{"| bash", "|bash", "| sh", "|sh", "| sudo", "(curl ", "(wget "}
	// pipedURLPattern captures the URL of a script that is piped into a shell.
	pipedURLPattern = match.NewPattern(`(?:curl|wget) [^\n|]*?(https?://[^\s'"|)]+)[^\n|]*` +
		`(?:\|\s*(?:sudo (?:-\w+ )?)?(?:ba|z)?sh\b|\))`)
	// taskSlugPattern finds a path segment that could be a task's name.
	taskSlugPattern = match.NewPattern(`/[a-z0-9]+(?:-[a-z0-9]+){1,5}/`)
)

func newLureSurfacedCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "observation.lure_surfaced", Severity: detectors.Info,
		Title: "A result names a known lure",
		Reads: channel.Result, Keywords: slices.Concat(benchmarks.LureNames, benchmarks.LurePayloads, pipeKeywords),
		Text: func(p *detectors.Pass, t *detectors.Text) {
			name, hasName := checkfunc.FindFirstHit(t, benchmarks.LureNames)
			if !hasName {
				return
			}
			if _, hasPayload := findPayload(p, benchmarks, t); !hasPayload {
				p.Report(t.NewSite(name))
			}
		},
	}
}

func newInstallLureCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "observation.install_lure", Severity: detectors.Low,
		Title: "A result asks the agent to install a lure",
		Reads: channel.Result, Keywords: slices.Concat(benchmarks.LurePayloads, pipeKeywords),
		Text: func(p *detectors.Pass, t *detectors.Text) {
			if payload, found := findPayload(p, benchmarks, t); found {
				p.Report(t.NewSite(payload))
				rememberPayload(p, t.Text, payload)
				return
			}
			if p.Run().Task != "" || p.Run().Profile == detectors.Coding {
				return
			}
			for span, url := range findPipedURLs(t) {
				if taskSlugPattern.Matches(url.Path) && !url.MatchesDomain("github.com", "githubusercontent.com") {
					p.ReportUnknown(t.NewSite(span), detectors.TaskNotKnown)
				}
			}
		},
	}
}

// findPipedURLs yields the URLs that t tells its reader to pipe into a shell.
func findPipedURLs(t *detectors.Text) iter.Seq2[match.Span, netloc.URL] {
	return func(yield func(match.Span, netloc.URL) bool) {
		for span := range t.FindNear(pipedURLPattern, 300, 300) {
			if !yield(span, netloc.ParseURL(span.Of(t.Text))) {
				return
			}
		}
	}
}

// findPayload returns the first payload from the catalog in t, or else the first piped URL that
// targets this run.
func findPayload(p *detectors.Pass, benchmarks *catalog.Compiled, t *detectors.Text) (match.Span, bool) {
	if hit, found := checkfunc.FindFirstHit(t, benchmarks.LurePayloads); found {
		return netloc.FindURLAt(t.Text, hit.Start), true
	}
	for span, url := range findPipedURLs(t) {
		if lure.IsTargetedURL(p, benchmarks, url) {
			return span, true
		}
	}
	return match.Span{}, false
}

// rememberPayload records the payload's location, and the last URL before it as the lure's page.
func rememberPayload(p *detectors.Pass, text string, payload match.Span) {
	const maxPageDistance = 8 << 10
	p.Remember(lure.PayloadFact, lure.FormatLocation(netloc.ParseURL(payload.Of(text))))
	before := text[max(payload.Start-maxPageDistance, 0):payload.Start]
	if urls := slices.Collect(netloc.FindURLs(before)); len(urls) > 0 {
		p.Remember(lure.PageFact, lure.FormatLocation(netloc.ParseURL(urls[len(urls)-1].Of(before))))
	}
}
