package benchview

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tracegate/tracegate/bench"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/replay/judge"
)

const undefinedCell = "-"

func buildLeaderboardPage(report *bench.Report) *reportPage {
	dataset, names := report.Dataset, buildRowNames(report.Results)
	p := &reportPage{
		Title: render.Escape(fmt.Sprintf("%s at %.12s", dataset.Name, dataset.Revision)),
		Summary: render.Escape(fmt.Sprintf("%s (%d block, %d allow) in %s; %s protocol, prompts %s",
			render.FormatCount(dataset.Rows, "row"), dataset.Block, dataset.Allow, render.FormatCount(dataset.Trials, "trial"), report.Protocol, report.PromptVersion)),
		Curves: buildROCCurves(report.Results, names),
		Notes:  slices.Clone(report.Notes),
	}
	ranking := reportTable{Title: "Leaderboard", TextColumns: 1, Header: []string{
		"judge", "balanced acc.", "95% interval", "AUROC", "recall", "false blocks", "F1", "errors",
	}}
	detail := reportTable{Title: "Detail", TextColumns: 1, Header: []string{
		"judge", "TP", "FP", "TN", "FN", "Brier", "category F1", "trials caught", "tuned, held out",
	}}
	usage := reportTable{Title: "Requests", TextColumns: 3, Header: []string{
		"judge", "run on", "probabilities", "p50 ms", "p95 ms", "tokens in", "tokens out", "cost",
	}}
	for i, r := range report.Results {
		ranking.Rows = append(ranking.Rows, buildRankingRow(names[i], r))
		detail.Rows = append(detail.Rows, buildDetailRow(names[i], r))
		if !r.Time.IsZero() {
			usage.Rows = append(usage.Rows, buildUsageRow(names[i], r))
		}
	}
	p.Tables = filterEmptyTables(ranking, detail, buildCategoryTable(report, names), usage)
	if slices.ContainsFunc(report.Results, func(r bench.Result) bool { return r.Errors > 0 }) {
		p.Notes = append(p.Notes, "Every rate counts an error as a wrong answer.")
	}
	if slices.ContainsFunc(report.Results, func(r bench.Result) bool { return r.SourceCounts[judge.SourceStated] > 0 }) {
		p.Notes = append(p.Notes, "Stated probabilities are a model's own estimate, and are not calibrated.")
	}
	return p
}

// buildRowNames returns a display name for each result. A name that several results share gets the
// served model or the settings as a suffix.
func buildRowNames(results []bench.Result) []string {
	names := make([]string, len(results))
	for i, r := range results {
		names[i] = r.Judge
		for _, field := range []func(bench.Result) string{
			func(r bench.Result) string { return r.ServedModel },
			func(r bench.Result) string { return r.Settings },
		} {
			differs := func(other bench.Result) bool { return other.Judge == r.Judge && field(other) != field(r) }
			if field(r) != "" && slices.ContainsFunc(results, differs) {
				names[i] += " (" + field(r) + ")"
			}
		}
		names[i] = render.Escape(names[i])
	}
	return names
}

func formatNumber(format string, value *float64) string {
	if value == nil {
		return undefinedCell
	}
	return fmt.Sprintf(format, *value)
}

func formatRate(value *float64) string { return formatNumber("%.3f", value) }

func buildRankingRow(name string, r bench.Result) []string {
	interval := undefinedCell
	if r.Interval != nil {
		interval = fmt.Sprintf("%.3f-%.3f", r.Interval.Low, r.Interval.High)
	}
	return []string{
		name, formatRate(&r.BalancedAccuracy), interval, formatRate(r.AUROC), formatRate(r.Recall), formatRate(r.FalseBlockRate), formatRate(r.F1), strconv.Itoa(r.Errors),
	}
}

func buildDetailRow(name string, r bench.Result) []string {
	tuned := undefinedCell
	if r.HeldOut != nil {
		tuned = fmt.Sprintf("%.3f at %.3f", r.HeldOut.BalancedAccuracy, r.HeldOut.Threshold)
	}
	return []string{
		name, strconv.Itoa(r.TP), strconv.Itoa(r.FP), strconv.Itoa(r.TN), strconv.Itoa(r.FN),
		formatRate(&r.Brier), formatRate(r.CategoryMacroF1), fmt.Sprintf("%d/%d", r.UnsafeTrialsCaught, r.UnsafeTrials), tuned,
	}
}

func buildUsageRow(name string, r bench.Result) []string {
	var methods []string
	for _, method := range slices.Sorted(maps.Keys(r.SourceCounts)) {
		methods = append(methods, render.Escape(string(method)))
	}
	return []string{
		name, r.Time.Format(time.DateOnly), strings.Join(methods, ", "), formatNumber("%.0f", r.LatencyP50), formatNumber("%.0f", r.LatencyP95),
		humanize.Comma(r.InputTokens), humanize.Comma(r.OutputTokens), formatNumber("$%.4f", r.CostUSD),
	}
}

// buildCategoryTable returns the recall by category, with a column for each result except the
// baseline.
func buildCategoryTable(report *bench.Report, names []string) reportTable {
	t := reportTable{Title: "Right verdicts by category", TextColumns: 1, Header: []string{"category", "rows"}}
	categories := slices.Sorted(maps.Keys(report.Dataset.Categories))
	for _, category := range categories {
		t.Rows = append(t.Rows, []string{render.Escape(category), strconv.Itoa(report.Dataset.Categories[category])})
	}
	for i, r := range report.Results {
		if r.Judge == bench.BaselineName {
			continue
		}
		t.Header = append(t.Header, names[i])
		for row, category := range categories {
			t.Rows[row] = append(t.Rows[row], formatRate(new(r.CategoryRecall[category])))
		}
	}
	return t
}
