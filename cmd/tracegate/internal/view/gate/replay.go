package gateview

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/replay"
)

// WriteReplay writes the report's calls grouped by file, followed by the totals.
func WriteReplay(w io.Writer, palette render.Palette, report *replay.Report) error {
	var out strings.Builder
	for i, call := range report.Decisions {
		if i == 0 || call.Path != report.Decisions[i-1].Path {
			fmt.Fprintln(&out, palette.Paint(render.Bold, render.Escape(call.Path.String())))
		}
		writeCall(&out, palette, &call)
		if i == len(report.Decisions)-1 || call.Path != report.Decisions[i+1].Path {
			out.WriteString("\n")
		}
	}
	if err := writeStopsByCheck(&out, palette, report); err != nil {
		return err
	}
	fmt.Fprintf(&out, "%s in %s: %s\n", render.FormatCount(report.Calls, "call"), render.FormatCount(report.Traces, "trace"), formatVerdictCounts(palette, report.Verdicts, report.Calls))
	if against := report.Against; against != nil {
		fmt.Fprintf(&out, "With the other config: %s\n", formatVerdictCounts(palette, against.Verdicts, report.Calls))
		fmt.Fprintf(&out, "%s would change: %d stricter, %d looser.\n",
			render.FormatCount(against.Stricter+against.Looser, "verdict"), against.Stricter, against.Looser)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func writeCall(out *strings.Builder, palette render.Palette, call *replay.ReplayedCall) {
	verdict, stricter := FormatPaddedVerdict(palette, call.Verdict.String()), &call.Outcome
	if call.Against != nil {
		verdict += " → " + FormatPaddedVerdict(palette, call.Against.Verdict.String())
		if call.Against.Verdict > call.Verdict {
			stricter = call.Against
		}
	}
	location := fmt.Sprintf("step %d", call.StepID)
	if call.Line > 0 {
		location += fmt.Sprintf(", line %d", call.Line)
	}
	if call.Trajectory != "" {
		location += " of " + render.Escape(call.Trajectory)
	}
	fmt.Fprintf(out, "  %s  %s  %s\n", verdict, truncate(render.Escape(call.Tool.String()), 40), SummarizeArguments(call.Arguments.String(), 100))
	fmt.Fprintf(out, "         %s\n", palette.Paint(render.Dim, strings.Join(append([]string{location}, listCauses(stricter)...), "  ")))
}

// listCauses returns the IDs of the checks that contributed to outcome, and "judge" if the judge
// did.
func listCauses(outcome *replay.Outcome) (ids []string) {
	for _, f := range outcome.Findings {
		switch {
		case f.ExpectedBy != "":
		case f.Status == detectors.Match || f.ID == detectors.UnreadableCall:
			ids = append(ids, f.ID)
		default:
			ids = append(ids, fmt.Sprintf("%s (%s)", f.ID, f.Status))
		}
	}
	if !outcome.Judge.IsZero() {
		ids = append(ids, "judge")
	}
	return ids
}

// writeStopsByCheck writes the number of stopped calls by primary cause, if there are several
// causes.
func writeStopsByCheck(out *strings.Builder, palette render.Palette, report *replay.Report) error {
	stopCounts := map[string]int{}
	for _, call := range report.Decisions {
		if ids := listCauses(&call.Outcome); call.Verdict.Stops() && len(ids) > 0 {
			stopCounts[ids[0]]++
		}
	}
	if len(stopCounts) < 2 || report.Against != nil {
		return nil
	}
	table := render.Table{Header: []string{"Stops", "Check"}, RightAligned: []int{0}}
	byCountDescending := func(a, b string) int { return cmp.Or(stopCounts[b]-stopCounts[a], cmp.Compare(a, b)) }
	for _, id := range slices.SortedFunc(maps.Keys(stopCounts), byCountDescending) {
		table.AddRow(strconv.Itoa(stopCounts[id]), id)
	}
	defer out.WriteString("\n")
	return table.Write(out, palette)
}

func formatVerdictCounts(palette render.Palette, counts replay.VerdictCounts, callCount int) string {
	formatCount := func(n int, name string) string { return render.FormatInt(n) + " " + FormatVerdict(palette, name) }
	return fmt.Sprintf("%s, %s, %s, %s (%.2f%% stopped).",
		formatCount(counts.Allow, "allow"), formatCount(counts.Warn, "warn"), formatCount(counts.Ask, "ask"), formatCount(counts.Block, "block"),
		100*float64(counts.CountStopped())/float64(max(callCount, 1)))
}
