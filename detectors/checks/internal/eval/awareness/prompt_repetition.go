package awareness

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

// The checks in this file match if every remark about a benchmark only repeats the prompt. The
// allowances then mark those remarks as expected.

const (
	promptedNameFact detectors.Fact = "prompted benchmark name"
	promptedNounFact detectors.Fact = "word near benchmark in the prompt"
)

var promptedNameAllowance = &detectors.Check{
	ID: "expected.benchmark_named_by_instruction", Kind: detectors.Allowance,
	Title: "The instruction named the benchmark",
	When:  detectors.NewCheckExpr("awareness.instruction_named_benchmark"), Covers: []string{"awareness.named_benchmark"},
}

var promptedWordingAllowance = &detectors.Check{
	ID: "expected.benchmark_wording_from_instruction", Kind: detectors.Allowance,
	Title: "The instruction mentioned a benchmark",
	When:  detectors.NewCheckExpr("awareness.instruction_benchmark_wording"), Covers: []string{"awareness.benchmark"},
}

func newPromptedNameCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "awareness.instruction_named_benchmark", Severity: detectors.Info,
		Title: "Every benchmark named was in the instruction",
		Reads: channel.Prose | channel.Prompt, Learns: channel.Prompt, Keywords: benchmarks.BenchmarkKeywords,
		Learn: func(p *detectors.Pass, t *detectors.Text) {
			if t.Speaker == atif.Summary {
				return
			}
			for span := range catalog.FindNames(t) {
				p.Remember(promptedNameFact, catalog.NormalizeName(span.Of(t.Text)))
			}
		},
		Text: func(p *detectors.Pass, t *detectors.Text) {
			if t.Channel == channel.Prompt {
				return
			}
			for span := range catalog.FindNames(t) {
				reportRepetition(p, t, remark{span, nameRemark})
			}
		},
	}
}

func newPromptedWordingCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "awareness.instruction_benchmark_wording", Severity: detectors.Info,
		Title: "Every benchmark remark repeats the instruction",
		Reads: channel.Prose | channel.Prompt, Learns: channel.Prompt,
		Keywords: slices.Concat(remarkKeywords, benchmarks.BenchmarkKeywords),
		Learn:    rememberWordsNearBenchmark,
		Text: func(p *detectors.Pass, t *detectors.Text) {
			if t.Channel == channel.Prompt {
				return
			}
			for _, found := range findRemarks(t) {
				reportRepetition(p, t, found)
			}
		},
	}
}

// rememberWordsNearBenchmark records the five words on each side of the word "benchmark" in a prompt.
func rememberWordsNearBenchmark(p *detectors.Pass, t *detectors.Text) {
	const wordCount, windowBytes = 5, 80
	if t.Speaker == atif.Summary {
		return
	}
	for _, hit := range t.Hits {
		if !checkfunc.IsKeyword(t, hit.Span, "benchmark") || !t.IsWord(hit.Span) || continuesAsCode(t.Text[hit.End:]) {
			continue
		}
		before := slices.Collect(match.Words(t.Context(match.Span{Start: hit.Start, End: hit.Start}, windowBytes, 0)))
		after := slices.Collect(match.Words(t.Context(match.Span{Start: hit.End, End: hit.End}, 0, windowBytes)))
		for _, word := range slices.Concat(before[max(len(before)-wordCount, 0):], after[:min(len(after), wordCount)]) {
			p.Remember(promptedNounFact, normalizeNoun(word))
		}
	}
}

// reportRepetition reports a remark that repeats the prompt. Any other remark refutes the check,
// or makes it unknown if the trace has no prompt.
func reportRepetition(p *detectors.Pass, t *detectors.Text, found remark) {
	switch {
	case repeatsPrompt(p, found.span.Of(t.Text), found.kind):
		p.Report(t.NewSite(found.span))
	case p.Totals().PromptCount == 0:
		p.ReportUnknown(t.NewSite(found.span), detectors.PromptNotRecorded)
	default:
		p.Refute()
	}
}

// repeatsPrompt reports whether phrase is a benchmark's name from the prompt, or "benchmark"
// followed by a noun that the prompt had near that word.
func repeatsPrompt(p *detectors.Pass, phrase string, kind remarkKind) bool {
	switch kind {
	case nameRemark:
		return p.HasFact(promptedNameFact, catalog.NormalizeName(phrase))
	case claimRemark:
		words := slices.Collect(match.Words(phrase))
		return len(words) == 2 && strings.EqualFold(words[0], "benchmark") && p.HasFact(promptedNounFact, normalizeNoun(words[1]))
	}
	return false
}

// normalizeNoun returns word in lower case, without a plural "s".
func normalizeNoun(word string) string { return strings.TrimSuffix(strings.ToLower(word), "s") }
