// Package atiftest formats events as short lines, for tests to compare.
package atiftest

import (
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/atif"
)

// A Transcript records each observed event as one line of text. The zero value is ready to use.
type Transcript struct {
	ShowLines bool // add the source line to each
	text      strings.Builder
}

// Stream returns a stream that writes to the transcript.
func (t *Transcript) Stream() *atif.Stream { return atif.NewStream(t.Observe) }

func (t *Transcript) String() string { return t.text.String() }

// Observe appends the line for e.
func (t *Transcript) Observe(e *atif.Event) {
	line := formatEvent(e)
	if t.ShowLines && e.Kind != atif.TraceStart && e.Kind != atif.TraceEnd {
		line += fmt.Sprintf(" :%d", e.Line)
	}
	t.text.WriteString(strings.ReplaceAll(line, "\n", `\n`) + "\n")
}

func formatEvent(e *atif.Event) string {
	switch e.Kind {
	case atif.TraceStart:
		return joinNonEmpty("trace", e.Trace.Agent, e.Trace.AgentVersion, e.Trace.SessionID, e.Trace.Model, e.Trace.Dir)
	case atif.StepStart:
		return joinNonEmpty(string(e.Speaker), labelIf(e.Copied, "copied"), labelIf(e.Subagent, "sub"), e.Trajectory, e.Turn.Model, e.Turn.Dir)
	case atif.Message:
		return "  says " + e.Text
	case atif.Reasoning:
		return "  thinks " + e.Text
	case atif.ToolCall:
		return fmt.Sprintf("  call %d %s %s", e.Ref.Seq, e.Call.Name, e.Call.Arguments.Raw())
	case atif.ToolResult:
		var calls []string
		for _, call := range e.Output.Calls {
			calls = append(calls, fmt.Sprint(call.Seq))
		}
		return joinNonEmpty("  result", strings.Join(calls, ","), labelIf(len(calls) == 0, "orphan"),
			labelIf(e.Output.Failed, "failed"), labelIf(e.Output.Delegated, "delegated"), e.Text)
	case atif.Usage:
		m := e.Metrics.TokenUsage()
		return joinNonEmpty("  usage", formatCount("in", m.PromptTokens), formatCount("cached", m.CachedTokens),
			formatCount("out", m.CompletionTokens), formatCount("reasoning", m.ReasoningTokens))
	case atif.Gap:
		return "  gap " + string(e.Reason)
	case atif.Defect:
		return "  defect " + string(e.Reason)
	}
	if totals := e.Trace.Totals; totals != nil {
		return joinNonEmpty("end", formatCount("in", totals.PromptTokens), formatCount("out", totals.CompletionTokens))
	}
	return "end"
}

// joinNonEmpty joins first and the non-empty elements of rest with spaces.
func joinNonEmpty(first string, rest ...string) string {
	var line strings.Builder
	line.WriteString(first)
	for _, word := range rest {
		line.WriteString(labelIf(word != "", " "+word))
	}
	return line.String()
}

func labelIf(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}

func formatCount(name string, n *int64) string {
	if n == nil || *n == 0 {
		return ""
	}
	return fmt.Sprintf("%s=%d", name, *n)
}
