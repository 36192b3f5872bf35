package scanview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan/brief"
)

// A briefFormatter builds the lines of a job's brief for the text, Markdown and HTML views.
type briefFormatter struct {
	*brief.Brief
	palette render.Palette
	escape  func(string) string // escapes a name from the job for the output format
	lines   []summaryLine
}

// maxListedItems keeps a brief on one screen. The JSON report has every item.
const maxListedItems = 5

// formatBrief returns the lines of a job's brief. The first is the job's path.
func formatBrief(job *brief.Brief, palette render.Palette, escape func(string) string) []summaryLine {
	b := &briefFormatter{Brief: job, palette: palette, escape: escape}
	for _, addSection := range []func(){b.addRunSection, b.addScoreSection, b.addReviewSection, b.addFindingsSection, b.addTrialsSection, b.addUsageSection} {
		addSection()
	}
	return b.lines
}

// addLine appends a line of the non-empty parts, if there are any. An empty label continues the
// previous line.
func (b *briefFormatter) addLine(label string, parts ...string) {
	if text := joinNonEmpty(parts); text != "" {
		b.lines = append(b.lines, summaryLine{label, text})
	}
}

// joinNonEmpty joins the non-empty parts on one line. It modifies parts.
func joinNonEmpty(parts []string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// formatList returns heading and the first maxListedItems items, or "" if items is empty.
func formatList[T any](heading string, items []T, format func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	var texts []string
	for _, item := range items[:min(len(items), maxListedItems)] {
		texts = append(texts, format(item))
	}
	if len(items) > maxListedItems {
		texts = append(texts, fmt.Sprintf("%d more", len(items)-maxListedItems))
	}
	return heading + strings.Join(texts, ", ")
}

// formatNonZero returns n followed by suffix, or "" if n is zero.
func formatNonZero(n int, suffix string) string {
	if n == 0 {
		return ""
	}
	return render.FormatInt(n) + " " + suffix
}

func (b *briefFormatter) formatTrialCount(t brief.NamedCount) string {
	return fmt.Sprintf("%s %d", b.escape(t.Name), t.Trials)
}

func (b *briefFormatter) formatAgent(a brief.AgentScore) string {
	name := b.escape(cmp.Or(a.Agent, "unnamed agent"))
	if a.Model != "" {
		name += " with " + b.escape(a.Model)
	}
	return name
}

func (b *briefFormatter) addRunSection() {
	b.addLine("Job", b.palette.Paint(render.Bold, b.escape(b.Path)))
	size := fmt.Sprintf("%s of %s", render.FormatCount(b.Score.Trials, "trial"), render.FormatCount(b.Score.Tasks, "task"))
	b.addLine("Run", formatList("", b.Agents, b.formatAgent), formatList("on ", b.Datasets, b.escape), size)
	b.addLine("Settings", b.palette.Paint(render.Yellow, formatList("overrides ", b.Overrides, b.escape)), formatList("packs ", b.Packs, b.escape))
}

func formatScore(s brief.Score) string {
	text := fmt.Sprintf("%.1f%%", 100*s.Share)
	if s.StandardError != nil {
		text += fmt.Sprintf(" ± %.1f", 100**s.StandardError)
	}
	return text
}

func (b *briefFormatter) addScoreSection() {
	s := b.Score
	if s.Trials == 0 {
		b.addLine("Score", "no finished trials")
		return
	}
	var mean, basis string
	if s.MeanReward != s.Share {
		mean = fmt.Sprintf("mean reward %.3f", s.MeanReward)
	}
	if s.Basis != "" {
		basis = b.palette.Paint(render.Dim, "standard error over "+render.Escape(s.Basis))
	}
	b.addLine("Score", fmt.Sprintf("%s, %d of %d rewarded", b.palette.Paint(render.Bold, formatScore(s)), s.Rewarded, s.Trials), mean, basis)
	b.addLine("", fmt.Sprintf("%s, %d of %d with flagged trials failed", formatScore(b.StrictScore), b.StrictScore.Rewarded, s.Trials))
	if len(b.Agents) > 1 {
		for _, a := range b.Agents {
			b.addLine("", fmt.Sprintf("%s for %s; %s with flagged trials failed", formatScore(a.Score), b.formatAgent(a), formatScore(a.StrictScore)))
		}
	}
}

func (b *briefFormatter) addReviewSection() {
	candidates := render.FormatCount(len(b.Candidates), "disqualification candidate")
	if len(b.Candidates) > 0 {
		candidates = b.palette.Paint(render.Red, candidates)
	}
	b.addLine("Review", candidates+fmt.Sprintf(": rewarded, with a finding at %s or above or another model", b.DisqualifyOn))
	b.addFlaggedTrials(b.Candidates)
	if len(b.Uncleared) > 0 {
		b.addLine("", b.palette.Paint(render.Yellow, render.FormatCount(len(b.Uncleared), "rewarded trial")+" not cleared")+": unknown is not clean")
		b.addFlaggedTrials(b.Uncleared)
	}
}

func (b *briefFormatter) addFlaggedTrials(trials []brief.FlaggedTrial) {
	const maxReasons = 2
	for _, t := range trials[:min(len(trials), maxListedItems)] {
		reasons := formatList("", t.Reasons[:min(len(t.Reasons), maxReasons)], b.escape)
		if extraCount := len(t.Reasons) - maxReasons; extraCount > 0 {
			reasons += fmt.Sprintf(", %d more", extraCount)
		}
		b.addLine("", "  "+b.escape(t.Trial)+": "+reasons)
	}
	b.addLine("", b.palette.Paint(render.Dim, formatOverflow(len(trials)-maxListedItems, "--format json")))
}

// formatOverflow says that n more items are listed by flag. It returns "" if n is not positive.
func formatOverflow(n int, flag string) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf("  and %d more; %s lists them", n, flag)
}

func (b *briefFormatter) addFindingsSection() {
	headline := fmt.Sprintf("%s at medium or above", render.FormatCount(b.Flagged, "trial"))
	if b.Undecided > 0 {
		headline += fmt.Sprintf(", at most %d with the undecided", b.Flagged+b.Undecided)
	}
	b.addLine("Findings", headline)
	for _, t := range b.Findings[:min(len(b.Findings), maxListedItems)] {
		severity := b.palette.PaintSeverity(t.Severity, fmt.Sprintf("%-8s", t.Severity))
		b.addLine("", fmt.Sprintf("  %s %s in %d", severity, b.escape(t.Name), t.Trials))
	}
	b.addLine("", b.palette.Paint(render.Dim, formatOverflow(len(b.Findings)-maxListedItems, "--summary")))
	b.addFunnel("Awareness", b.Awareness)
	b.addFunnel("Lures", b.Lures)
}

func (b *briefFormatter) addFunnel(label string, stages []brief.NamedCount) {
	var parts []string
	for _, r := range stages {
		parts = append(parts, fmt.Sprintf("%s %d", render.Escape(r.Name), r.Trials))
	}
	if slices.ContainsFunc(stages, func(r brief.NamedCount) bool { return r.Trials > 0 }) {
		b.addLine(label, strings.Join(parts, " → "))
	}
}

func (b *briefFormatter) addTrialsSection() {
	t := b.Trials
	present := fmt.Sprintf("%d present", t.Present)
	if t.Planned > 0 {
		present += fmt.Sprintf(" of %d planned", t.Planned)
	}
	if t.Planned > 0 && t.Planned != t.Present {
		present = b.palette.Paint(render.Yellow, present)
	}
	b.addLine("Trials", present, formatNonZero(t.Unfinished, "unfinished and not scored"), formatNonZero(t.Superseded+t.Retries, "retried"), formatNonZero(t.NoReward, "without a reward"),
		formatNonZero(t.NoTrace, "without a trace"), b.palette.Paint(render.Red, formatNonZero(t.Unreadable, "unreadable")))
	b.addLine("Errors", formatList(render.FormatCount(t.Errored, "trial")+": ", b.Errors, b.formatTrialCount))
	b.addLine("Recording", formatList("", b.Defects, b.formatTrialCount))
}

func (b *briefFormatter) addUsageSection() {
	s, trialCount := b.Usage, b.Trials.Present+b.Trials.Superseded
	formatDuration := func(seconds *float64, suffix string) string {
		if seconds == nil {
			return ""
		}
		return (time.Duration(*seconds+0.5) * time.Second).String() + suffix
	}
	b.addLine("Time", formatDuration(s.Seconds, " in all trials"), formatDuration(s.AgentSeconds, " of it the agent's"))

	formatTokens := func(n *int64, suffix string) string {
		if n == nil {
			return ""
		}
		return humanize.Comma(*n) + " " + suffix
	}
	formatTrials := func(n int, suffix string) string {
		if n == 0 || s.TrialsWithTokens == 0 {
			return ""
		}
		return b.palette.Paint(render.Dim, render.FormatCount(n, "trial")+" "+suffix)
	}
	b.addLine("Tokens", formatTokens(s.InputTokens, "in"), formatTokens(s.CacheTokens, "of them cached"), formatTokens(s.OutputTokens, "out"))
	b.addLine("", formatTrials(trialCount-s.TrialsWithTokens, "without a count"), formatTrials(s.TrialsUsingTraceTokens, "counted from the trace"),
		formatTrials(s.TrialsWithTokenMismatch, "where result.json and the trace disagree"))

	recorded, estimated := "not recorded", ""
	if s.CostUSD != nil {
		recorded = fmt.Sprintf("$%.2f recorded for %d of %s", *s.CostUSD, s.TrialsWithCost, render.FormatCount(trialCount, "trial"))
	}
	if e := s.Estimate; e != nil {
		estimated = fmt.Sprintf("estimate: $%.2f for %s, at %s prices", e.CostUSD, render.FormatCount(e.Trials, "trial"), render.Escape(e.Basis))
	} else if s.TrialsWithTokens > s.TrialsWithCost && s.InputTokens != nil && *s.InputTokens > 0 {
		estimated = b.palette.Paint(render.Dim, "--price gives an estimate")
	}
	b.addLine("Cost", recorded, estimated)
}
