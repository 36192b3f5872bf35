// Package traceview writes a trace's timeline for a terminal.
package traceview

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/corpus/scan/excerpt"
	"github.com/tracegate/tracegate/detectors"
)

// A Filter selects steps by ID range and by case-insensitive text. The zero Filter selects all.
type Filter struct {
	FirstStepID, LastStepID int // inclusive; zero selects every step
	Text                    string
}

// Apply removes in place the steps that f does not select.
func (f Filter) Apply(steps []excerpt.Step) []excerpt.Step {
	return slices.DeleteFunc(steps, func(step excerpt.Step) bool {
		inRange := f.FirstStepID == 0 || f.FirstStepID <= step.StepID && step.StepID <= f.LastStepID
		return !inRange || f.Text != "" && !slices.ContainsFunc(step.Blocks, f.matchesBlock)
	})
}

func (f Filter) matchesBlock(b excerpt.Block) bool {
	var text strings.Builder
	for _, segment := range b.Segments {
		text.WriteString(segment.Text.String())
	}
	return f.matchesText(text.String()) || b.Kind == excerpt.CallBlock && f.matchesText(b.Label.String())
}

func (f Filter) matchesText(text string) bool {
	return f.Text != "" && strings.Contains(strings.ToLower(text), strings.ToLower(f.Text))
}

// A View writes the timelines of traces.
type View struct {
	Filter
	NoTruncate bool // show long lines and blocks in full
	Palette    render.Palette

	out        strings.Builder
	severities map[string]detectors.Severity // by check ID, for the current trace; omits expected findings
}

// Write writes one trace's timeline.
func (v *View) Write(w io.Writer, in *scan.Input) error {
	v.out.Reset()
	v.severities = map[string]detectors.Severity{}
	for _, a := range in.Findings() {
		if a.IsCounted() {
			v.severities[a.ID] = a.Severity
		}
	}
	details := []string{in.Format, in.AgentName, in.ModelName, render.FormatCount(in.AgentSteps, "agent step"), render.FormatCount(in.ToolCalls, "call")}
	details = slices.DeleteFunc(details, func(part string) bool { return part == "" })
	fmt.Fprintf(&v.out, "%s\n%s  %s\n\n", v.Palette.Paint(render.Bold, render.Escape(in.Name())),
		v.Palette.PaintSeverity(in.Severity, fmt.Sprintf("score %d, %s", in.Score, in.Severity)), v.paintDim(strings.Join(details, " · ")))
	for _, step := range in.Timeline {
		v.writeStep(step)
	}
	_, err := io.WriteString(w, v.out.String())
	return err
}

func (v *View) paintDim(text string) string { return v.Palette.Paint(render.Dim, render.Escape(text)) }

func (v *View) writeStep(step excerpt.Step) {
	style := render.Bold + ";" + render.Green
	if step.Speaker == atif.Agent {
		style = render.Bold + ";" + render.Cyan
	}
	heading := strings.TrimSpace(fmt.Sprintf("%s step %d · %s", step.Trajectory, step.StepID, step.Speaker))
	annotations := step.Time.String()
	if step.Copied {
		annotations += " copied context"
	}
	v.out.WriteString(strings.TrimSpace(v.Palette.Paint(style, render.Escape(heading))+"  "+v.paintDim(annotations)) + "\n")
	v.writeFindingLabels(step.CheckIDs)
	for _, b := range step.Blocks {
		v.writeBlock(b)
		v.writeFindingLabels(b.CheckIDs)
	}
	v.out.WriteString("\n")
}

const gutterWidth = 10

func (v *View) writeBlock(b excerpt.Block) {
	label := map[excerpt.BlockKind]string{excerpt.MessageBlock: "says", excerpt.ReasoningBlock: "thinks", excerpt.ResultBlock: "result"}[b.Kind]
	lines := v.renderBlockLines(b)
	switch {
	case b.Kind == excerpt.CallBlock && b.Call != nil:
		label, lines = fmt.Sprintf("call %d", *b.Call), []string{v.Palette.Paint(render.Bold, render.Escape(b.Label.String()))}
	case b.Kind == excerpt.GapBlock:
		label, lines = "gap", []string{v.Palette.Paint(render.Magenta, render.Escape(b.Label.String()))}
	case b.Kind == excerpt.ArgumentBlock && !b.Label.IsZero():
		lines[0] = v.paintDim(b.Label.String()+":") + " " + lines[0]
	case b.Failed:
		label = "failed"
	case b.Kind == excerpt.ResultBlock && b.Call != nil:
		label += fmt.Sprintf(" %d", *b.Call)
	}
	// The bar prevents trace text from imitating a heading or a finding.
	for _, line := range lines {
		v.out.WriteString(strings.TrimRight(v.paintDim(fmt.Sprintf("%*s │", gutterWidth, label))+" "+line, " ") + "\n")
		label = ""
	}
}

func (v *View) writeFindingLabels(ids []string) {
	for _, id := range ids {
		label := "expected"
		if severity := v.severities[id]; severity != 0 {
			label = severity.String()
		}
		fmt.Fprintf(&v.out, "%*s %s\n", gutterWidth, "", v.Palette.PaintSeverity(v.severities[id], "▲ "+label+" "+id))
	}
}
