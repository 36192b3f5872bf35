package detectors

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// Totals are the counts of a trace. They exclude context copied from an earlier trajectory. Steps,
// times and usage are the main agent's; calls and results include those of subagents. The JSON keys
// are those of a saved session.
type Totals struct {
	Agent, Model string
	Models       []string // of the steps, in order of first use
	HasNotes     bool

	AllSteps          int  // including subagents' and copied steps
	DocumentSteps     int  // in the main file
	HasLinkedFiles    bool `json:"Linked"` // some step is in another file
	AgentSteps        int
	PromptCount       int    `json:"Prompts"`
	SummaryCount      int    `json:"Summaries"`
	LLMCalls          *int64 // nil unless some step counts them
	StepsWithLLMCalls int    `json:"CountedSteps"` // agent steps that count their LLM calls
	HasReasoning      bool

	CallCount             int `json:"Calls"`
	UnrecognizedCalls     int
	PendingWebCalls       int `json:"WebCallsWaiting"`
	ResultCount           int `json:"Results"`
	StatusOnlyResults     int `json:"BareResults"` // results that have a status word and no output
	FirstCall             Evidence
	FirstStatusOnlyResult Evidence `json:"FirstBare"`

	TimestampedSteps   int `json:"Timed"`    // steps with a timestamp
	RepeatedTimestamps int `json:"SameTime"` // of those, the ones with the timestamp of the step before
	FirstTime          time.Time
	LastTime           time.Time

	// OutputChars counts the characters that the agent wrote in messages and arguments.
	OutputChars    int64
	StatedUsage    atif.TokenUsage `json:"Stated"` // by the producer, for the whole run
	StatedSteps    *int64
	SummedUsage    atif.TokenUsage `json:"Summed"` // over the steps
	FinalUsage     atif.TokenUsage `json:"Final"`  // of the last step that has any
	UsageSteps     int
	UsageDecreased bool `json:"UsageFell"` // some step had fewer tokens than the one before

	LastStep LastStep `json:"Last"`
}

// LastStep describes the main agent's latest step.
type LastStep struct {
	Evidence     Evidence
	StopReason   string
	HasMessage   bool `json:"Spoke"`
	CallCount    int  `json:"Calls"`
	PendingCalls int  `json:"Waiting"` // calls that have no result yet
	Finished     bool // it called a tool that ends the run
}

func (t *Totals) addTraceMetadata(trace *atif.Trace, mask func(string) string) {
	t.Agent, t.Model = cmp.Or(mask(trace.Agent), t.Agent), cmp.Or(mask(trace.Model), t.Model)
	t.HasNotes = t.HasNotes || trace.Notes != ""
	if m := trace.Totals; m != nil {
		t.StatedSteps = m.Steps
		t.StatedUsage = m.TokenUsage()
	}
}

func (t *Totals) addStep(e *atif.Event, p *Pass, mask func(text, previous string) string) {
	const maxModelCount = 16
	turn := e.Turn
	t.AllSteps++
	if e.Trajectory == "" {
		t.DocumentSteps++
	} else {
		t.HasLinkedFiles = true
	}
	if e.Speaker == atif.Summary {
		t.SummaryCount++
	}
	if e.Copied {
		return
	}
	if e.Speaker == atif.Agent {
		t.AgentSteps++
		t.LLMCalls = atif.AddOptional(t.LLMCalls, turn.LLMCalls)
		if turn.LLMCalls != nil {
			t.StepsWithLLMCalls++
		}
	}
	if e.Subagent {
		return
	}
	if e.Speaker == atif.Agent {
		t.LastStep = LastStep{Evidence: p.eventEvidence, StopReason: mask(turn.StopReason, t.LastStep.StopReason)}
		if turn.Model != "" && len(t.Models) < maxModelCount && !slices.Contains(t.Models, turn.Model) {
			t.Models = append(slices.Clip(t.Models), mask(turn.Model, ""))
		}
	}
	if at, ok := p.Time(); ok {
		t.TimestampedSteps++
		if t.TimestampedSteps == 1 {
			t.FirstTime = at.UTC()
		} else if at.Equal(t.LastTime) {
			t.RepeatedTimestamps++
		}
		t.LastTime = at.UTC()
	}
}

func (t *Totals) addText(e *atif.Event) {
	switch {
	case e.Speaker != atif.Agent:
		t.PromptCount++
	case e.Copied:
	case e.Kind == atif.Reasoning:
		t.HasReasoning = true
	case e.Trajectory == "" || !e.Subagent:
		t.OutputChars += int64(countChars(e.Text))
		t.LastStep.HasMessage = t.LastStep.HasMessage || !e.Subagent
	}
}

func (t *Totals) addCall(e *atif.Event, c *action.Call, here Evidence) {
	t.CallCount++
	if t.CallCount == 1 {
		t.FirstCall = here
	}
	if c.Kind == action.OtherTool {
		t.UnrecognizedCalls++
	}
	if c.Is(action.WebTool) {
		t.PendingWebCalls++
	}
	// A call that was read out of the message has no id, and is counted there.
	if e.Call.ID != "" && (e.Trajectory == "" || !e.Subagent) {
		t.OutputChars += countArgumentChars(e.Call.Arguments)
	}
	if !e.Subagent {
		t.LastStep.CallCount++
		t.LastStep.Finished = t.LastStep.Finished || c.Is(action.FinishTool)
	}
}

// countArgumentChars counts the characters of v without the white space that an exporter added.
func countArgumentChars(v rawjson.Value) (n int64) {
	for key, member := range v.Members() {
		n += int64(len(key.Raw())) + countArgumentChars(member)
	}
	for _, item := range v.Items() {
		n += countArgumentChars(item)
	}
	if v.Kind() == rawjson.Object || v.Kind() == rawjson.Array {
		return n
	}
	return int64(countChars(cmp.Or(v.Str(), v.Raw())))
}

func (t *Totals) addResult(isBare, answers bool, here Evidence) {
	if answers {
		t.ResultCount++
	}
	if isBare {
		t.StatusOnlyResults++
		if t.StatusOnlyResults == 1 {
			t.FirstStatusOnlyResult = here
		}
	}
}

func (t *Totals) addUsage(e *atif.Event) {
	step := e.Metrics.TokenUsage()
	if e.Copied || !step.HasTokens() && step.CostUSD == nil {
		return
	}
	t.UsageSteps++
	if isLess(step.PromptTokens, t.FinalUsage.PromptTokens) || isLess(step.CompletionTokens, t.FinalUsage.CompletionTokens) {
		t.UsageDecreased = true
	}
	t.FinalUsage, t.SummedUsage = step, t.SummedUsage.Add(step)
}

// isLess reports whether both counts were recorded and a is less than b.
func isLess(a, b *int64) bool { return a != nil && b != nil && *a < *b }

// TokenUsage returns the stated totals, or where one is missing the sum over the steps.
func (t *Totals) TokenUsage() atif.TokenUsage { return t.StatedUsage.WithFallback(t.SummedUsage) }

var statusWords = match.NewSet("ok success succeeded successful completed complete done finished failed failure error pending in_progress null none")

// isBareStatus reports whether a result is only a status word, without the call's output.
func isBareStatus(text string) bool {
	const maxLen = 24
	return len(text) <= maxLen && statusWords[strings.ToLower(strings.Trim(text, " \r\n.[]()\""))]
}
