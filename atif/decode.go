package atif

import (
	"fmt"
	"iter"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// IsTrajectory reports whether v declares an ATIF v1 schema version or has the structure of a v1
// document.
func IsTrajectory(v rawjson.Value) bool {
	steps := v.Get("steps")
	if strings.HasPrefix(v.Get("schema_version").Str(), "ATIF-v1") || IsStep(steps.At(0)) {
		return true
	}
	return steps.Kind() == rawjson.Array && steps.Len() == 0 && v.Get("agent").Exists()
}

// IsStep reports whether v has the structure of an ATIF v1 step.
func IsStep(v rawjson.Value) bool {
	return v.Get("source").Exists() && v.First("step_id", "message", "tool_calls").Exists()
}

// IsStepsHeader reports whether v is the optional header line of a file with one step per line.
func IsStepsHeader(v rawjson.Value) bool { return v.Get("__header__").Bool() }

// IsStepsLine reports whether v is a line of a file with one step per line: its header or a
// numbered step. That layout violates the specification, but some producers write it.
func IsStepsLine(v rawjson.Value) bool {
	return IsStepsHeader(v) || v.Get("step_id").Exists() && IsStep(v)
}

// Decode decodes a v1 document, tolerating the deviations of real producers. It returns a
// *[Violation] only if the steps are not an array or a step has no valid source.
func Decode(v rawjson.Value) (*Trajectory, error) { return decodeTrajectory(v, "$") }

func decodeTrajectory(v rawjson.Value, path string) (*Trajectory, error) {
	t := DecodeHeader(v)
	if path == "$" {
		t.redactedLine = v.RedactedLine()
	}
	// A dataset with one column per field encodes the nested fields as JSON strings.
	steps := rawjson.ParseEmbedded(v.Get("steps"))
	if steps.Kind() != rawjson.Array {
		return nil, &Violation{path + ".steps", v.Line(), "expected an array of steps, found " + steps.Kind().String()}
	}
	t.Steps = make([]Step, 0, steps.Len())
	for i, item := range steps.Items() {
		step, violation := decodeStep(item)
		if violation != nil {
			violation.Path = fmt.Sprintf("%s.steps[%d]%s", path, i, violation.Path)
			return nil, violation
		}
		t.Steps = append(t.Steps, step)
	}
	for i, item := range OneOrMany(v.Get("subagent_trajectories")) {
		child, err := decodeTrajectory(item, fmt.Sprintf("%s.subagent_trajectories[%d]", path, i))
		if err != nil {
			return nil, err
		}
		t.Subagents = append(t.Subagents, child)
	}
	return t, nil
}

// DecodeHeader decodes the top-level fields of the document v, without its steps and subagents.
func DecodeHeader(v rawjson.Value) *Trajectory {
	agent := rawjson.ParseEmbedded(v.Get("agent"))
	model := agent.First("model_name", "model")
	t := &Trajectory{
		SchemaVersion: v.Get("schema_version").Str(),
		SessionID:     v.Get("session_id").Str(),
		TrajectoryID:  v.Get("trajectory_id").Str(),
		Agent: AgentInfo{
			Name:            agent.Get("name").Str(),
			Version:         agent.Get("version").Str(),
			Model:           model.Str() + model.Get("name").Str(),
			ToolDefinitions: agent.Get("tool_definitions"),
			Extra:           agent.Get("extra"),
		},
		Notes:       v.Get("notes").Str(),
		ContinuedIn: v.Get("continued_trajectory_ref").Str(),
		Extra:       v.Get("extra"),
	}
	if m := rawjson.ParseEmbedded(v.Get("final_metrics")); m.Kind() == rawjson.Object {
		t.FinalMetrics = &FinalMetrics{
			PromptTokens:     OptionalInt(m.Get("total_prompt_tokens")),
			CompletionTokens: OptionalInt(m.Get("total_completion_tokens")),
			CachedTokens:     OptionalInt(m.Get("total_cached_tokens")),
			CostUSD:          OptionalFloat(m.Get("total_cost_usd")),
			Steps:            OptionalInt(m.Get("total_steps")),
			Extra:            m.Get("extra"),
		}
	}
	return t
}

// DecodeStep decodes a standalone step, as in a file with one step per line. An error is a
// *[Violation].
func DecodeStep(v rawjson.Value) (Step, error) {
	step, violation := decodeStep(v)
	if violation != nil {
		violation.Path = "$" + violation.Path
		return Step{}, violation
	}
	return step, nil
}

// decodeStep decodes v. The path of a violation is relative to the step.
func decodeStep(v rawjson.Value) (Step, *Violation) {
	source := Source(v.Get("source").Str())
	if source != SourceSystem && source != SourceUser && source != SourceAgent {
		return Step{}, &Violation{".source", v.Line(), "expected system, user or agent"}
	}
	id, _ := v.Get("step_id").Int()
	timestamp := v.Get("timestamp")
	step := Step{
		ID:              int(id),
		Timestamp:       timestamp.Str(),
		Source:          source,
		Model:           v.Get("model_name").Str(),
		ReasoningEffort: v.Get("reasoning_effort"),
		Message:         DecodeContent(v.Get("message")),
		Reasoning:       DecodeContent(v.Get("reasoning_content")).String(),
		Observation:     decodeObservation(v.Get("observation")),
		Metrics:         decodeMetrics(v.Get("metrics")),
		Copied:          v.Get("is_copied_context").Bool(),
		LLMCalls:        OptionalInt(v.Get("llm_call_count")),
		Extra:           v.Get("extra"),
		Line:            v.Line(),
	}
	if timestamp.Kind() == rawjson.Number {
		step.Timestamp = timestamp.Raw()
	}
	for _, item := range OneOrMany(rawjson.ParseEmbedded(v.Get("tool_calls"))) {
		if item.Kind() != rawjson.Object {
			step.hasUnreadableCall = true
			continue
		}
		step.Calls = append(step.Calls, decodeCall(item))
	}
	return step, nil
}

func decodeCall(v rawjson.Value) Call {
	function := v
	if nested := v.Get("function"); nested.Kind() == rawjson.Object {
		function = nested
	}
	return Call{
		ID:        v.First("tool_call_id", "id").Str(),
		Name:      function.First("function_name", "name").Str(),
		Arguments: function.First("arguments", "input", "args"),
		Extra:     v.Get("extra"),
		Line:      v.Line(),
	}
}

func decodeObservation(v rawjson.Value) *Observation {
	if !v.Exists() {
		return nil
	}
	if results := v.Get("results"); results.Kind() != rawjson.Absent {
		v = results
	} else if v.Kind() == rawjson.Object && v.Len() == 0 {
		return nil
	}
	observation := &Observation{}
	for _, item := range OneOrMany(v) {
		observation.Results = append(observation.Results, decodeResult(item))
	}
	return observation
}

func decodeResult(v rawjson.Value) Result {
	result := Result{CallID: v.Get("source_call_id").Str(), Extra: v.Get("extra"), Line: v.Line()}
	refs := v.Get("subagent_trajectory_ref")
	for _, ref := range OneOrMany(refs) {
		result.Subagents = append(result.Subagents, SubagentRef{
			TrajectoryID: ref.Get("trajectory_id").Str(),
			Path:         ref.Get("trajectory_path").Str(),
			SessionID:    ref.Get("session_id").Str(),
			Extra:        ref.Get("extra"),
		})
	}
	content := v.First("content", "output", "result")
	lacksContent := !content.Exists() && v.Get("content").Kind() == rawjson.Absent
	if lacksContent && result.CallID == "" && !refs.Exists() {
		content = v // not a result object, but the output itself
	}
	result.Content = DecodeContent(content)
	return result
}

func decodeMetrics(v rawjson.Value) *Metrics {
	if v.Kind() != rawjson.Object {
		return nil
	}
	return &Metrics{
		PromptTokens:       OptionalInt(v.Get("prompt_tokens")),
		CompletionTokens:   OptionalInt(v.Get("completion_tokens")),
		CachedTokens:       OptionalInt(v.Get("cached_tokens")),
		CostUSD:            OptionalFloat(v.Get("cost_usd")),
		Logprobs:           v.Get("logprobs"),
		CompletionTokenIDs: v.Get("completion_token_ids"),
		PromptTokenIDs:     v.Get("prompt_token_ids"),
		Extra:              v.Get("extra"),
	}
}

// DecodeContent decodes a string, or an array of parts, strings and nulls in the format of ATIF or
// of a model API. Any other value becomes a text part with its JSON source.
func DecodeContent(v rawjson.Value) Content {
	if v.Kind() == rawjson.String {
		text := v.Str()
		if !strings.HasPrefix(text, `[{"t`) {
			return Text(text)
		}
		// Some converters write the list of parts into a string.
		v, _ = rawjson.Parse(text)
		if !isContentPart(v.At(0)) {
			return Text(text)
		}
	}
	var content Content
	for _, item := range OneOrMany(v) {
		if item.Exists() {
			content = append(content, decodePart(item))
		}
	}
	return content
}

// isContentPart reports whether v is a text or media part. A tool's own JSON output must not be
// mistaken for media and dropped.
func isContentPart(v rawjson.Value) bool { return parseMediaKind(v) != "" || isTextPart(v) }

// parseMediaKind returns "image", "audio" or "video" if v is such a part, and "" otherwise.
func parseMediaKind(v rawjson.Value) string {
	kind := strings.TrimSuffix(strings.TrimPrefix(v.Get("type").Str(), "input_"), "_url")
	if kind == "image" || kind == "audio" || kind == "video" {
		return kind
	}
	return ""
}

func isTextPart(v rawjson.Value) bool {
	return v.Get("text").Kind() == rawjson.String && (strings.HasSuffix(v.Get("type").Str(), "text") || v.Len() == 1)
}

func decodePart(v rawjson.Value) Part {
	if v.Kind() == rawjson.String {
		return Part{Type: "text", Text: v.Str()}
	}
	if media := parseMediaKind(v); media != "" {
		source := v.Get("source")
		return Part{Type: media, Source: &Media{
			Type:     source.Get("media_type").Str(),
			Path:     source.Get("path").Str(),
			Duration: OptionalFloat(source.Get("duration_sec")),
		}}
	}
	if isTextPart(v) {
		return Part{Type: "text", Text: v.Get("text").Str()}
	}
	return Part{Type: "text", Text: v.Raw()}
}

// OneOrMany yields the elements of the array v, or v itself if it is a single value. It yields
// nothing for null or an absent value.
func OneOrMany(v rawjson.Value) iter.Seq2[int, rawjson.Value] {
	return func(yield func(int, rawjson.Value) bool) {
		if v.Kind() != rawjson.Array && v.Exists() {
			yield(0, v)
			return
		}
		v.Items()(yield)
	}
}

// OptionalInt returns v if it is an integer, and nil otherwise.
func OptionalInt(v rawjson.Value) *int64 {
	if n, ok := v.Int(); ok {
		return new(n)
	}
	return nil
}

// OptionalFloat returns v if it is a finite number, and nil otherwise.
func OptionalFloat(v rawjson.Value) *float64 {
	if f, ok := v.Float(); ok {
		return new(f)
	}
	return nil
}
