package scanview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// This file has the formatting that all views share.

// describeTrace returns the trace's format, size, task and reward on one line.
func describeTrace(in *scan.Input) string {
	parts := []string{render.Escape(in.Format), render.FormatCount(in.AgentSteps, "agent step"), render.FormatCount(in.ToolCalls, "call")}
	if in.Task != "" {
		parts = append(parts, "task "+render.Escape(in.Task))
	}
	if in.Reward != nil {
		parts = append(parts, fmt.Sprintf("reward %.4g", *in.Reward))
	}
	return strings.Join(parts, " · ")
}

// formatExcerpts returns the citations of finding a, with one line for each part.
func formatExcerpts(in *scan.Input, a *detectors.Assessment, palette render.Palette) (lines []string) {
	addPart := func(label, text string) {
		if text != "" {
			lines = append(lines, palette.Paint(render.Dim, fmt.Sprintf("│ %-8s", label))+" "+text)
		}
	}
	for _, c := range in.Citations {
		if c.ID != a.ID {
			continue
		}
		lines = append(lines, palette.Paint(render.Dim, "┌ "+formatLocation(a.Evidence[c.Evidence])))
		addPart("why", formatSingleLine(c.Reasoning))
		addPart("call", formatSingleLine(c.Call))
		if found := formatSingleLine(c.Match); found != "" {
			addPart("evidence", formatSingleLine(c.Before)+palette.PaintSeverity(a.Severity, "»"+found+"«")+formatSingleLine(c.After))
		}
		addPart("result", formatSingleLine(c.Result))
	}
	return lines
}

func formatSingleLine(text secrets.Masked) string {
	return render.Escape(strings.NewReplacer("\r\n", "↵", "\n", "↵", "\t", " ").Replace(text.String()))
}

// listFromFirstCounted returns a's evidence from the first item that is not expected, or all of it
// if every item is expected.
func listFromFirstCounted(a *detectors.Assessment) []detectors.Evidence {
	first := slices.IndexFunc(a.Evidence, func(e detectors.Evidence) bool { return e.ExpectedBy == "" })
	return a.Evidence[max(first, 0):]
}

// formatEvidenceLocations returns the location of a's first counted evidence and the number of other
// matches.
func formatEvidenceLocations(a *detectors.Assessment) string {
	switch {
	case a.Status != detectors.Match:
		return ""
	case len(a.Evidence) == 0:
		return "whole trace"
	case a.Matches > 1:
		return fmt.Sprintf("%s (+%d more)", formatLocation(listFromFirstCounted(a)[0]), a.Matches-1)
	}
	return formatLocation(listFromFirstCounted(a)[0])
}

// formatLocation returns the location of e, such as "step 2, call 0, line 19".
func formatLocation(e detectors.Evidence) string {
	location := fmt.Sprintf("step %d", e.StepID)
	if e.Trajectory != "" {
		location = render.Escape(e.Trajectory) + " " + location
	}
	switch {
	case e.Channel == channel.Result:
		location += ", result"
	case e.Call != nil:
		location += fmt.Sprintf(", call %d", *e.Call)
	case e.Channel != channel.Metadata:
		location += ", " + e.Channel.String()
	}
	if e.Line > 0 {
		location += fmt.Sprintf(", line %d", e.Line)
	}
	return location
}

// formatGapReasons returns the distinct reasons why the checks in ids, which is sorted, could not
// be evaluated.
func formatGapReasons(in *scan.Input, ids []string) string {
	var seen []atif.Reason
	var descriptions []string
	for _, a := range in.Assessments {
		if _, listed := slices.BinarySearch(ids, a.ID); !listed {
			continue
		}
		for _, unread := range a.Unread {
			if slices.Contains(seen, unread.Reason) {
				continue
			}
			text := strings.ReplaceAll(string(unread.Reason), "_", " ")
			if unread.Location != nil && unread.StepID > 0 {
				text += fmt.Sprintf(" at step %d", unread.StepID)
			}
			seen, descriptions = append(seen, unread.Reason), append(descriptions, text)
		}
	}
	return cmp.Or(render.Escape(strings.Join(descriptions, "; ")), "a check failed")
}
