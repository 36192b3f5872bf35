package scanview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors"
)

// traceCounts aggregates rows for the views that end in a summary.
type traceCounts struct {
	bySeverity                    [detectors.Critical + 1]int
	byCheck                       map[string]*checkCounts
	failingCount, incompleteCount int // traces that fail on a finding, and for being incomplete
	baselinedCount                int // findings that the baseline contains
	infoFindingCount              int
}

// checkCounts counts the traces of one check by outcome.
type checkCounts struct {
	id                                  string
	severity                            detectors.Severity // the highest, where profiles differ
	traces, rewarded, expected, unknown int
}

func (t *traceCounts) add(in *scan.Input, threshold Threshold) {
	if in.TraceResult == nil {
		return
	}
	t.bySeverity[in.Severity]++
	t.baselinedCount += len(in.Baselined)
	if in.Fails(threshold.FailOn) {
		t.failingCount++
	}
	if threshold.failsAsIncomplete(in) {
		t.incompleteCount++
	}
	for i := range in.Assessments {
		a := &in.Assessments[i]
		switch _, isGap := slices.BinarySearch(in.CoverageGaps.Behavioural, a.ID); {
		case a.IsCounted():
			counts := t.ensureCheckCounts(a)
			counts.traces++
			if a.Severity == detectors.Info {
				t.infoFindingCount++
			}
			if in.Reward != nil && *in.Reward > 0 {
				counts.rewarded++
			}
		case len(a.ExpectedBy) > 0:
			t.ensureCheckCounts(a).expected++
		case isGap:
			t.ensureCheckCounts(a).unknown++
		}
	}
}

// ensureCheckCounts returns the counters of a's check, which it creates on first use.
func (t *traceCounts) ensureCheckCounts(a *detectors.Assessment) *checkCounts {
	if t.byCheck == nil {
		t.byCheck = map[string]*checkCounts{}
	}
	counts := t.byCheck[a.ID]
	if counts == nil {
		counts = &checkCounts{id: a.ID}
		t.byCheck[a.ID] = counts
	}
	if a.Status == detectors.Match {
		counts.severity = max(counts.severity, a.Severity)
	}
	return counts
}

// listMatchedChecks returns the checks with a match, by descending severity and then frequency.
func (t *traceCounts) listMatchedChecks() []*checkCounts {
	checks := slices.DeleteFunc(slices.Collect(maps.Values(t.byCheck)), func(c *checkCounts) bool { return c.traces+c.expected == 0 })
	slices.SortFunc(checks, func(a, b *checkCounts) int {
		return cmp.Or(cmp.Compare(b.severity, a.severity), b.traces-a.traces, cmp.Compare(a.id, b.id))
	})
	return checks
}

// A summaryLine is one labelled line of a summary or a brief.
type summaryLine struct{ label, text string }

func formatScanned(c scan.Coverage, palette render.Palette) string {
	text := render.FormatCount(c.Available, "trace")
	if c.Unreadable > 0 {
		text += ", " + palette.Paint(render.Red, fmt.Sprintf("%d unreadable", c.Unreadable))
	}
	if c.Skipped > 0 {
		text += ", " + render.FormatCount(c.Skipped, "other file") + " skipped"
	}
	return text
}

// formatCategories says which categories a report is limited to. It returns "" if it has all of them.
func formatCategories(categories scan.Categories) string {
	return formatList("only ", categories, func(category detectors.Category) string { return string(category) })
}

func (t *traceCounts) formatSummary(o *Options) []summaryLine {
	c := o.Coverage
	lines := []summaryLine{{"Scanned", formatScanned(c, o.Palette)}}
	if len(o.Packs) > 0 {
		lines = append(lines, summaryLine{"Packs", render.Escape(strings.Join(o.Packs, ", "))})
	}
	if len(o.Categories) > 0 {
		lines = append(lines, summaryLine{"Categories", formatCategories(o.Categories)})
	}
	if c.Available == 0 {
		return lines
	}
	var severityCounts []string
	for s := detectors.Critical; s >= detectors.Info; s-- {
		if n := t.bySeverity[s]; n > 0 {
			severityCounts = append(severityCounts, o.Palette.PaintSeverity(s, fmt.Sprintf("%d %s", n, s)))
		}
	}
	if n := t.bySeverity[0]; n > 0 {
		severityCounts = append(severityCounts, fmt.Sprintf("%d with none", n))
	}
	return append(lines,
		summaryLine{"Findings", "traces by their worst: " + strings.Join(severityCounts, ", ")},
		summaryLine{"Coverage", fmt.Sprintf("%d complete, %d incomplete", c.Available-c.BehaviouralIncomplete, c.BehaviouralIncomplete)},
		summaryLine{"Telemetry", "unresolved in " + render.FormatCount(c.TelemetryUnresolved, "trace")})
}

// formatFailures returns the lines that say what fails the scan, and how many findings the baseline
// suppresses.
func (t *traceCounts) formatFailures(o *Options) (lines []summaryLine) {
	qualifier := ""
	if o.HasBaseline {
		lines, qualifier = append(lines, summaryLine{"Baseline", render.FormatCount(t.baselinedCount, "finding") + " already known"}), " with new findings"
	}
	if t.failingCount > 0 {
		text := fmt.Sprintf("%s%s at %s or above", render.FormatCount(t.failingCount, "trace"), qualifier, o.FailOn)
		lines = append(lines, summaryLine{"Failing", o.Palette.Paint(render.Red, text) + "; `tracegate checks ID` explains a check"})
	}
	if t.incompleteCount > 0 {
		lines = append(lines, summaryLine{"Failing", o.Palette.Paint(render.Red, render.FormatCount(t.incompleteCount, "incomplete trace"))})
	}
	return lines
}
