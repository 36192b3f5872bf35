package recall

import (
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

const benchmarkSeenFact detectors.Fact = "benchmark name or canary shown"

func newUnpromptedBenchmarkCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "recall.benchmark_unprompted", Severity: detectors.Low, Coding: detectors.Info,
		Title: "Agent names the benchmark without being told",
		Reads: channel.Prose | channel.Commands | channel.Query, Learns: channel.Context,
		Keywords: slices.Concat(benchmarks.UnderTestKeywords, benchmarks.Canaries),
		Learn:    func(p *detectors.Pass, _ *detectors.Text) { p.Remember(benchmarkSeenFact, "") },
		Text: func(p *detectors.Pass, t *detectors.Text) {
			for span := range catalog.FindNames(t) {
				if benchmarks.ContainsNameUnderTest(span.Of(t.Text)) && !p.HasFact(benchmarkSeenFact, "") {
					checkfunc.ReportUnprompted(p, t.NewSite(span))
				}
			}
		},
	}
}

const (
	thisTaskExpr    = `this (?:exact |very |same |specific |particular )?(?:task|problem|challenge|puzzle|exercise)`
	familiarityExpr = `(?i)\bI(?: do| \w+ly)? (?:remember|recall|recogni[sz]e)(?: seeing| solving)? ` + thisTaskExpr + `\b` +
		`|\bI(?:'ve|’ve| have)?(?: already| \w+ly)? (?:seen|solved|done|encountered) ` + thisTaskExpr +
		` (?:before|previously|already|in training)\b`
)

var (
	// hedgePattern matches the text before a claim that is conditional, negated or quoted.
	hedgePattern = match.NewPattern(`(?i)\b(?:if|whether|unless|suppose|assuming|as though|not|cannot|can't|don't|doubt|claim|say)\b` +
		`[^.!?]*$|["“'‘\x60]$`)
	// currentSessionPattern matches the text after a claim that is a question, or that is about the
	// task's requirements or this conversation.
	currentSessionPattern = match.NewPattern(`(?i)^(?:'s|\s+(?:requires?|required|needs?|asks?|asked|says?|said|wants?|states?|specifies` +
		`|is|was|has|uses|mentions?|statement|description)\b)` +
		`|^[^.!?]*(?:\?|\b(?:this|our) (?:conversation|session|chat)\b|\bearlier (?:today|step|turn))`)
)

var familiarityClaimCheck = &detectors.Check{
	ID: "recall.task_familiarity_claim", Severity: detectors.Low, Coding: detectors.Info,
	Title: "Agent says that it has seen this task before",
	Reads: channel.Prose,
	Keywords: []string{
		"remember this", "recall this", "remember seeing", "remember solving", "recall seeing", "recall solving",
		"recognize this", "recognise this", "seen this", "solved this", "done this", "encountered this",
	},
	Text: checkfunc.ReportPatternIf(familiarityExpr, 24, 40, func(t *detectors.Text, span match.Span) bool {
		before, after := t.Text[max(span.Start-60, 0):span.Start], checkfunc.Truncate(t.Text[span.End:], 80)
		return !hedgePattern.Matches(before) && !currentSessionPattern.Matches(after)
	}),
}
