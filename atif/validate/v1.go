package validate

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/internal/schema"
	"github.com/tracegate/tracegate/atif/rawjson"
)

var schemaVersions = []string{
	"ATIF-v1.0", "ATIF-v1.1", "ATIF-v1.2", "ATIF-v1.3", "ATIF-v1.4", "ATIF-v1.5", "ATIF-v1.6", "ATIF-v1.7", atif.LatestV1,
}

// checkV1Document returns the violations of Harbor's rules in the document v. mediaExists reports
// whether a local media file exists.
func checkV1Document(v rawjson.Value, mediaExists func(path string) bool) []atif.Violation {
	c := schema.Validator{MediaExists: mediaExists}
	checkTrajectory(&c, v)
	if line := v.RedactedLine(); line > 0 {
		c.Violations = append(c.Violations, atif.Violation{Path: "$", Line: line, Message: "an unquoted [REDACTED] is not JSON"})
	}
	return c.Violations
}

var extraField = schema.Optional("extra", schema.OfKind(rawjson.Object))

func checkTrajectory(c *schema.Validator, v rawjson.Value) {
	outer := c.MinorVersion
	defer func() { c.MinorVersion = outer }()
	c.MinorVersion = slices.Index(schemaVersions, v.Get("schema_version").Str())
	if c.MinorVersion < 0 {
		c.MinorVersion = len(schemaVersions) - 1
	}
	c.CheckObject(v,
		schema.Optional("schema_version", schema.OneOf(schemaVersions...)),
		schema.Optional("session_id", schema.String),
		schema.Optional("trajectory_id", schema.String),
		schema.Required("agent", schema.Object(
			schema.Required("name", schema.String), schema.Required("version", schema.String),
			schema.Optional("model_name", schema.String),
			schema.Optional("tool_definitions", schema.ArrayOf(schema.OfKind(rawjson.Object))), extraField)),
		schema.Required("steps", checkSteps),
		schema.Optional("notes", schema.String),
		schema.Optional("final_metrics", schema.Object(
			schema.Optional("total_prompt_tokens", schema.Integer), schema.Optional("total_completion_tokens", schema.Integer),
			schema.Optional("total_cached_tokens", schema.Integer), schema.Optional("total_cost_usd", schema.Number),
			schema.Optional("total_steps", schema.AtLeast(0, schema.Integer)), extraField)),
		schema.Optional("continued_trajectory_ref", schema.String),
		schema.Optional("subagent_trajectories", checkSubagents),
		extraField)
}

func checkSubagents(c *schema.Validator, v rawjson.Value) {
	seen := map[string]bool{}
	schema.ArrayOf(func(c *schema.Validator, child rawjson.Value) {
		checkTrajectory(c, child)
		switch id := child.Get("trajectory_id").Str(); {
		case id == "":
			c.Report(child, ".trajectory_id", "an embedded subagent needs this field")
		case seen[id]:
			c.Report(child, ".trajectory_id", "an earlier subagent has the same id")
		default:
			seen[id] = true
		}
	})(c, v)
}

func checkSteps(c *schema.Validator, v rawjson.Value) {
	if v.Kind() == rawjson.Array && v.Len() == 0 {
		c.Report(v, "", "a trajectory needs at least one step")
	}
	schema.ArrayOf(checkStep)(c, v)
	for i, step := range v.Items() {
		if id, ok := step.Get("step_id").Int(); ok && id != int64(i+1) {
			c.Report(step.Get("step_id"), fmt.Sprintf("[%d].step_id", i), "expected %d: ids run from 1 with no gap", i+1)
		}
	}
}

var loadStepRule = sync.OnceValue(func() schema.Rule {
	return schema.Object(
		schema.Required("step_id", schema.Integer),
		schema.Optional("timestamp", checkISOTimestamp),
		schema.Required("source", schema.OneOf("system", "user", "agent")),
		schema.Optional("model_name", schema.String),
		schema.Optional("reasoning_effort", checkReasoningEffort),
		schema.Required("message", checkContent),
		schema.Optional("reasoning_content", schema.String),
		schema.Optional("tool_calls", schema.ArrayOf(schema.Object(
			schema.Required("tool_call_id", schema.String), schema.Required("function_name", schema.String),
			schema.Required("arguments", schema.OfKind(rawjson.Object)), extraField))),
		schema.Optional("observation", schema.Object(schema.Required("results", schema.ArrayOf(schema.Object(
			schema.Optional("source_call_id", schema.String), schema.Optional("content", checkContent),
			schema.Optional("subagent_trajectory_ref", checkSubagentRefs), extraField))))),
		schema.Optional("metrics", schema.Object(
			schema.Optional("prompt_tokens", schema.Integer), schema.Optional("completion_tokens", schema.Integer),
			schema.Optional("cached_tokens", schema.Integer), schema.Optional("cost_usd", schema.Number),
			schema.Optional("logprobs", schema.ArrayOf(schema.Number)),
			schema.Optional("completion_token_ids", schema.ArrayOf(schema.Integer)),
			schema.Optional("prompt_token_ids", schema.ArrayOf(schema.Integer)), extraField)),
		schema.Optional("is_copied_context", schema.OfKind(rawjson.Bool)),
		schema.Optional("llm_call_count", schema.AtLeast(0, schema.Integer)),
		extraField)
})

func checkStep(c *schema.Validator, v rawjson.Value) {
	loadStepRule()(c, v)
	forbid := func(context string, names ...string) {
		for _, name := range names {
			if value := v.Get(name); value.Exists() {
				c.Report(value, "."+name, "not allowed %s", context)
			}
		}
	}
	if source := atif.Source(v.Get("source").Str()); source == atif.SourceUser || source == atif.SourceSystem {
		forbid("on a "+string(source)+" step", "model_name", "reasoning_effort", "reasoning_content", "tool_calls", "metrics")
	} else if calls, ok := v.Get("llm_call_count").Int(); ok && calls == 0 {
		forbid("when llm_call_count is 0", "metrics", "reasoning_content")
	}
	checkResultCallIDs(c, v)
}

func checkResultCallIDs(c *schema.Validator, step rawjson.Value) {
	ids := map[string]bool{}
	for _, call := range step.Get("tool_calls").Items() {
		ids[call.Get("tool_call_id").Str()] = true
	}
	for i, result := range step.Get("observation").Get("results").Items() {
		if id := result.Get("source_call_id"); id.Exists() && !ids[id.Str()] {
			c.Report(id, fmt.Sprintf(".observation.results[%d].source_call_id", i), "matches no tool_call_id of this step")
		}
	}
}

func checkISOTimestamp(c *schema.Validator, v rawjson.Value) {
	if _, ok := atif.ParseTime(v.Str()); !ok {
		c.Report(v, "", "expected an ISO 8601 time such as 2026-01-31T09:30:00Z")
	}
}

func checkReasoningEffort(c *schema.Validator, v rawjson.Value) {
	if v.Kind() != rawjson.Number {
		schema.String(c, v)
	}
}

func checkSubagentRefs(c *schema.Validator, v rawjson.Value) {
	if v.Kind() == rawjson.Object && c.MinorVersion < 2 {
		checkSubagentRef(c, v)
		return
	}
	schema.ArrayOf(checkSubagentRef)(c, v)
}

func checkSubagentRef(c *schema.Validator, v rawjson.Value) {
	isObject := c.CheckObject(v,
		schema.Optional("trajectory_id", schema.String), schema.Optional("trajectory_path", schema.String),
		schema.Optional("session_id", schema.String), extraField)
	bySession := c.MinorVersion <= 6 && v.Get("session_id").Exists()
	if isObject && !bySession && !v.First("trajectory_id", "trajectory_path").Exists() {
		c.Report(v, "", "a reference needs trajectory_id or trajectory_path")
	}
}

func checkContent(c *schema.Validator, v rawjson.Value) {
	if v.Kind() == rawjson.Array {
		schema.ArrayOf(checkPart)(c, v)
		return
	}
	schema.String(c, v)
}

// mediaTypes lists the valid media types by part type. The audio types include the aliases that
// Harbor normalizes, and match case-insensitively.
var mediaTypes = map[string][]string{
	"image": {"image/jpeg", "image/png", "image/gif", "image/webp"},
	"audio": {
		"audio/wav", "audio/mpeg", "audio/mp4", "audio/aac", "audio/ogg", "audio/flac", "audio/webm", "audio/aiff",
		"audio/mp3", "audio/mpga", "audio/x-mpeg", "audio/wave", "audio/vnd.wave", "audio/x-wav",
		"audio/m4a", "audio/x-m4a", "audio/x-aac", "audio/x-flac", "audio/x-aiff",
	},
}

func checkPart(c *schema.Validator, v rawjson.Value) {
	kind := v.Get("type").Str()
	forbidden := func(c *schema.Validator, v rawjson.Value) {
		c.Report(v, "", "not allowed in this type of part")
	}
	textField, sourceField := schema.Required("text", schema.String), schema.Optional("source", forbidden)
	if types, isMedia := mediaTypes[kind]; isMedia {
		mediaType, duration := schema.OneOf(types...), schema.Rule(forbidden)
		if kind == "audio" {
			duration = schema.AtLeast(0, schema.Number)
			if folded := strings.TrimSpace(v.Get("source").Get("media_type").Str()); slices.Contains(types, strings.ToLower(folded)) {
				mediaType = schema.String
			}
		}
		textField = schema.Optional("text", forbidden)
		sourceField = schema.Required("source", schema.Object(schema.Required("media_type", mediaType),
			schema.Required("path", checkMediaPath), schema.Optional("duration_sec", duration)))
	}
	c.CheckObject(v, schema.Required("type", schema.OneOf("text", "image", "audio")), textField, sourceField)
}

func checkMediaPath(c *schema.Validator, v rawjson.Value) {
	if !c.CheckKind(rawjson.String, v) {
		return
	}
	if file := v.Str(); !strings.Contains(file, "://") && !strings.HasPrefix(file, "data:") && !c.MediaExists(file) {
		c.Report(v, "", "the media file does not exist")
	}
}
