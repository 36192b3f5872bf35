package atif_test

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tracegate/tracegate/atif"
	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/atif/validate"
)

// A traceSummary is the content of a trace, without the order of events within a step.
type traceSummary struct {
	facts         map[string][]string // by step
	callLocations map[int]string      // by CallRef.Seq
}

func (a *traceSummary) observe(e *atif.Event) {
	stepName := fmt.Sprint(e.Trajectory, "#", e.Step)
	add := func(key string, facts ...any) {
		a.facts[key] = append(a.facts[key], strings.ToValidUTF8(fmt.Sprint(facts...), ""))
	}
	if e.Speaker == "" {
		stepName = "before any step"
	}
	switch e.Kind {
	case atif.TraceStart:
		*a = traceSummary{map[string][]string{}, map[int]string{}}
		add("dir", e.Trace.Dir)
	case atif.StepStart:
		add(stepName, e.Speaker, e.StepID, e.Copied, e.Subagent, e.Turn.Timestamp, e.Turn.Model, e.Turn.Dir, e.Turn.StopReason)
	case atif.Message, atif.Reasoning:
		for line := range strings.SplitSeq(strings.ReplaceAll(e.Text, "\uFFFD", ""), "\n") {
			add(fmt.Sprint(stepName, " text ", e.Kind), line)
		}
	case atif.ToolCall:
		a.callLocations[e.Ref.Seq] = fmt.Sprint(stepName, " call ", len(a.facts[stepName+" calls"]))
		arguments, _ := json.Marshal(rawjson.ParseEmbedded(e.Call.Arguments), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		add(stepName+" calls", e.Call.ID == "", e.Call.Name, string(arguments))
	case atif.ToolResult:
		var answered []string
		for _, call := range e.Output.Calls {
			answered = append(answered, a.callLocations[call.Seq])
		}
		if len(answered) > 0 {
			stepName = strings.Join(answered, ", ")
		}
		add(stepName+" results", e.Output.Failed, e.Output.Delegated, strings.ReplaceAll(e.Text, "\uFFFD", ""))
	case atif.Gap, atif.Defect:
		add(fmt.Sprint(stepName, " gaps and defects ", e.Kind), e.Reason)
	case atif.Usage:
		tokens, _ := json.Marshal([]*int64{e.Metrics.PromptTokens, e.Metrics.CompletionTokens, e.Metrics.CachedTokens})
		add(stepName+" usage", string(tokens))
	}
}

// testingT is the subset of testing.T that rapid.T also implements.
type testingT interface {
	Helper()
	Fatalf(format string, args ...any)
}

// expectRoundTrip checks that the builder's document is valid, and that reading it yields want.
func expectRoundTrip(t testingT, name string, builder *atif.Builder, want traceSummary) {
	t.Helper()
	var text bytes.Buffer
	if err := builder.Trajectory().Write(&text); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	result, err := validate.File(rawjson.NewReader(bytes.NewReader(text.Bytes()), 0, rawjson.Limits{}), nil, "")
	if err != nil || len(result.Violations) > 0 {
		t.Fatalf("%s: error %v, violations %v", name, err, result.Violations)
	}
	var got traceSummary
	if _, err := logs.Read(logs.Source{Text: &text}, atif.NewStream(got.observe)); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if !maps.EqualFunc(want.facts, got.facts, slices.Equal) {
		t.Fatalf("%s (-source +conversion):\n%.3000s", name, cmp.Diff(want.facts, got.facts))
	}
}

func TestBuilder_RoundTripsSamples(t *testing.T) {
	samples := os.Getenv("TRACEGATE_SAMPLES")
	if samples == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	traces := 0
	for _, sampleDir := range []string{
		"traces", "harness-logs", "atif-v2/sdk-output", "atif-v2/examples", "atif-v2/conformance/v1/valid", "atif-v2/conformance/v2",
	} {
		err := filepath.WalkDir(filepath.Join(samples, sampleDir), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(path)
			var builder atif.Builder
			var want traceSummary
			dir := filepath.Dir(path)
			// Many of the files are not traces, and yield no events.
			_, _ = logs.Read(logs.Source{Text: bytes.NewReader(text), FS: os.DirFS(dir), Dir: dir, Name: entry.Name()}, atif.NewStream(func(e *atif.Event) {
				builder.Observe(e)
				want.observe(e)
				if e.Kind == atif.TraceEnd {
					expectRoundTrip(t, path, &builder, want)
					traces++
				}
			}))
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Log(traces, "traces")
	if traces == 0 {
		t.Error("no sample was read")
	}
}

func parseOrZero(text string) rawjson.Value {
	v, _ := rawjson.Parse(text)
	return v
}

func TestBuilder_RoundTripsRandomEvents(t *testing.T) {
	speakers := rapid.SampledFrom([]atif.Speaker{atif.User, atif.System, atif.Agent, atif.Agent, atif.Harness, atif.Summary})
	texts := rapid.SampledFrom([]string{"hi", "a\nb\x00\xff", "This history was compacted.", "<function=sh></function>", "New Terminal Output:"})
	ids := rapid.SampledFrom([]string{"", "a", "b", "call_1"})
	arguments := rapid.SampledFrom([]string{`{"a":1,"a":"\ud800"}`, `"{\"a\":2}"`, `"{broken"`, `[NaN]`, `{"input":"x"}`, ``})
	rapid.Check(t, func(t *rapid.T) {
		var builder atif.Builder
		var want traceSummary
		s := atif.NewStream(func(e *atif.Event) { builder.Observe(e); want.observe(e) })
		var steps func(depth int)
		documents, calls := 0, 0
		steps = func(depth int) {
			for range rapid.IntRange(0, 4).Draw(t, "steps") {
				s.Step(atif.Turn{
					Speaker: speakers.Draw(t, "speaker"), ID: rapid.IntRange(0, 2).Draw(t, "id"), Copied: rapid.Bool().Draw(t, "copied"),
					Timestamp: rapid.SampledFrom([]string{"", "2026-01-31 09:30:00", "yesterday"}).Draw(t, "time"),
					Model:     ids.Draw(t, "model"), LLMCalls: rapid.Ptr(rapid.Int64Range(-1, 1), true).Draw(t, "llm calls"),
				})
				for _, action := range rapid.SliceOfN(rapid.IntRange(0, 7), 0, 6).Draw(t, "actions") {
					switch action {
					case 0:
						s.Message(atif.Text(texts.Draw(t, "text")))
					case 1:
						s.Reasoning(texts.Draw(t, "text"))
					case 2, 3:
						calls++
						s.Call(&atif.Call{ID: ids.Draw(t, "id"), Name: fmt.Sprint("tool", calls), Arguments: parseOrZero(arguments.Draw(t, "arguments"))})
					case 4:
						s.Result(atif.Reply{CallID: ids.Draw(t, "id"), Content: atif.Text(texts.Draw(t, "text")), Failed: rapid.Bool().Draw(t, "failed")})
					case 5:
						s.Usage(&atif.Metrics{PromptTokens: new(int64(3)), Logprobs: parseOrZero(`[-Infinity]`), Extra: parseOrZero(`7`)})
					case 6:
						s.Gap(atif.Unreadable, 0)
					case 7:
						documents++
						if depth < 2 {
							leave := s.Enter(fmt.Sprint("linked-", documents), rapid.Bool().Draw(t, "subagent"))
							steps(depth + 1)
							leave()
						}
					}
				}
			}
		}
		s.Start(atif.Trace{Dir: "/work"})
		steps(0)
		s.End(atif.Trace{Totals: &atif.FinalMetrics{Steps: new(int64(-1))}})
		expectRoundTrip(t, "events", &builder, want)
	})
}

func TestBuilder_MasksEveryString(t *testing.T) {
	builder := atif.Builder{Profile: "coding", Mask: strings.NewReplacer("hunter2", "[MASK]").Replace}
	s := atif.NewStream(builder.Observe)
	s.Start(atif.Trace{SessionID: "hunter2", Agent: "hunter2", AgentVersion: "hunter2", Model: "hunter2", Dir: "hunter2", Notes: "hunter2"})
	defer s.Enter("hunter2", true)()
	s.Step(atif.Turn{Speaker: atif.Agent, Model: "hunter2", Dir: "hunter2", StopReason: "hunter2", Timestamp: "hunter2"})
	s.Reasoning("hunter2")
	s.Message(atif.Text("hunter2"))
	s.Call(&atif.Call{ID: "hunter2", Name: "hunter2", Arguments: parseOrZero(`{"hunter2":[1,{"a":"x hunt\u0065r2"}]}`), Extra: parseOrZero(`{"raw":"hunter2"}`)})
	s.Call(&atif.Call{Arguments: parseOrZero(`"hunter2"`)})
	s.Result(atif.Reply{CallID: "hunter2", Content: atif.Text("hunter2")})
	s.Usage(&atif.Metrics{PromptTokenIDs: parseOrZero(`[4242]`), Extra: parseOrZero(`{"a":"hunter2"}`)})
	var text strings.Builder
	if err := builder.Trajectory().Write(&text); err != nil {
		t.Fatal(err)
	}
	for _, unexpected := range []string{"hunt", "4242"} {
		if strings.Contains(text.String(), unexpected) {
			t.Errorf("the document contains %s:\n%s", unexpected, &text)
		}
	}
	for _, expected := range []string{`"a": "x [MASK]"`, `"source_call_id": "[MASK]"`, `"profile": "coding"`} {
		if !strings.Contains(text.String(), expected) {
			t.Errorf("the document lacks %s:\n%s", expected, &text)
		}
	}
}
