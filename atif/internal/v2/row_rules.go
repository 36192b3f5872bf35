package v2

import (
	"strings"

	"github.com/tracegate/tracegate/atif/internal/schema"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A ruleBuilder builds the rules for rows. Its fields are the groups and rules that several objects
// share.
type ruleBuilder struct {
	blob, truncated, model, metrics, totals []schema.Field

	nonNegative, positive, stringArray, anyObject schema.Rule
}

func newRuleBuilder() *ruleBuilder {
	b := &ruleBuilder{nonNegative: schema.AtLeast(0, schema.Integer), positive: schema.AtLeast(1, schema.Integer),
		stringArray: schema.ArrayOf(schema.String), anyObject: schema.OfKind(rawjson.Object)}
	b.blob = append(optionalFields(schema.String, "uri filename"), schema.Required("media_type", schema.String),
		schema.Optional("digest", checkDigest), schema.Optional("size_bytes", b.nonNegative))
	b.truncated = optionalFields(schema.MapOf(schema.Object(
		schema.Optional("original_bytes", b.nonNegative),
		schema.Optional("strategy", schema.OneOf("head", "tail", "head_tail")), schema.Optional("blob", b.blobRule()))),
		"truncated_fields")
	b.model = optionalFields(extensibleObject(optionalFields(schema.String, "name identifier provider version reasoning_effort"), optionalFields(b.nonNegative, "context_window_tokens"),
		optionalFields(schema.FiniteNumber, "reasoning_budget"), optionalFields(b.stringArray, "supported_modalities"),
		optionalFields(b.anyObject, "parameters")), "model")

	const counts = "input_tokens output_tokens cache_read_tokens cache_write_tokens reasoning_tokens"
	cost := schema.AtLeast(0, schema.FiniteNumber)
	granular := schema.Object(append(append(optionalFields(schema.String, "model_name modality"),
		optionalFields(b.nonNegative, counts)...), schema.Optional("cost_usd", cost))...)
	costFields := []schema.Field{schema.Optional("cost_source", schema.String),
		schema.Optional("granular", schema.ArrayOf(granular))}
	b.metrics = optionalFields(schema.AllOf(checkTokenCounts, extensibleObject(optionalFields(b.nonNegative, counts+" retry_count"), costFields,
		optionalFields(cost, "cost_usd duration_ms time_to_first_token_ms"), optionalFields(schema.String, "response_id"),
		optionalFields(schema.ArrayOf(schema.Integer), "prompt_token_ids completion_token_ids"),
		optionalFields(schema.ArrayOf(schema.FiniteNumber), "logprobs"))), "metrics")
	b.totals = optionalFields(extensibleObject(optionalFields(b.nonNegative, "total_"+strings.ReplaceAll(counts+" steps llm_calls", " ", " total_")),
		optionalFields(cost, "total_cost_usd total_duration_ms"), costFields), "final_metrics")
	return b
}

func (b *ruleBuilder) blobRule(more ...schema.Field) schema.Rule {
	return schema.AllOf(schema.Object(append(more, b.blob...)...), checkStoredBlob)
}

func (b *ruleBuilder) partRule() schema.Rule {
	payloadKeys := map[string]string{
		"text": "text", "reasoning": "reasoning", "data": "data", "action": "action_id",
		"image": "source", "audio": "source", "video": "source", "document": "source",
	}
	return schema.AllOf(extensibleObject([]schema.Field{
		schema.RequiredUnlessPatch("type", schema.OneOf("text", "reasoning", "data", "action", "image", "audio", "video", "document")),
		schema.Optional("text", schema.String), schema.Optional("data", b.anyObject),
		schema.Optional("action_id", checkIdentifier),
		schema.Optional("reasoning", schema.Object(append(optionalFields(schema.String, "text signature"),
			schema.Optional("summarized", schema.OfKind(rawjson.Bool)))...)),
		schema.Optional("source", b.blobRule(schema.Optional("duration_sec", schema.AtLeast(0, schema.FiniteNumber)))),
	}, b.truncated), singlePayloadRule(func(kind string) string { return payloadKeys[kind] }, "text", "reasoning", "data", "action_id", "source"))
}

func (b *ruleBuilder) actionRule() schema.Rule {
	approval := extensibleObject([]schema.Field{
		schema.Required("decision", schema.OneOf("approved", "rejected", "timeout")),
		schema.Required("authority", schema.OneOf("user", "agent", "policy")),
		schema.Optional("decision_time", checkTimestamp),
	}, optionalFields(schema.String, "reason reviewer"))
	return extensibleObject([]schema.Field{
		schema.Required("action_id", checkIdentifier), schema.RequiredUnlessPatch("name", schema.String),
		schema.Optional("arguments", b.anyObject), schema.Optional("output", schema.ArrayOf(b.partRule())),
		schema.Optional("executor", schema.OneOf("client", "environment", "provider", "external")),
		schema.Optional("event_ids", schema.ArrayOf(checkIdentifier)),
		schema.Optional("canonical", b.canonicalRule()), schema.Optional("approval", approval),
	}, optionalFields(schema.String, "type environment_name uri"),
		optionalFields(checkIdentifier, "parent_action_id task_id"), optionalFields(checkTimestamp, "start_time end_time"),
		optionalFields(schema.OfKind(rawjson.Bool), "errored task_detached"), b.model, b.metrics, b.truncated)
}

func (b *ruleBuilder) canonicalRule() schema.Rule {
	var self schema.Rule
	recursive := func(c *schema.Validator, v rawjson.Value) { self(c, v) }
	fields := []schema.Field{schema.Optional("reason", schema.String), schema.Optional("mcp", schema.Object(
		schema.Required("server_name", schema.String), schema.Required("tool_name", schema.String),
		schema.Optional("server_identifier", schema.String)))}
	var kinds []string
	variant := func(kind, requiredNames string, others ...[]schema.Field) {
		var ownFields []schema.Field
		for name := range strings.FieldsSeq(requiredNames) {
			ownFields = append(ownFields, schema.RequiredUnlessPatch(name, schema.String))
		}
		for _, group := range others {
			ownFields = append(ownFields, group...)
		}
		variantRule := schema.Object(ownFields...)
		if others == nil { // the draft's other keys are not checked
			variantRule = func(c *schema.Validator, v rawjson.Value) { c.CheckFields(v, ownFields) }
		}
		kinds, fields = append(kinds, kind), append(fields, schema.Optional(kind, variantRule))
	}
	scope := optionalFields(schema.OneOf("workspace", "computer", "memory", "session", "scratch", "artifact"), "scope")
	recursively, digests := optionalFields(schema.OfKind(rawjson.Bool), "recursive"),
		optionalFields(checkDigest, "before_digest")
	variant("shell_command", "command", optionalFields(schema.String, "cwd task_id"),
		optionalFields(schema.Integer, "exit_code"))
	variant("shell_send_input", "task_id input", []schema.Field{})
	variant("script_exec", "", optionalFields(schema.String, "language path source"),
		optionalFields(b.stringArray, "arguments"), optionalFields(schema.Integer, "pid exit_code"))
	variant("file_read", "path", scope, optionalFields(b.nonNegative, "line_start line_end"),
		optionalFields(checkDigest, "digest"))
	variant("file_write", "path", scope, optionalFields(schema.OneOf("create", "edit", "append"), "operation"),
		optionalFields(schema.String, "diff"), digests, optionalFields(checkDigest, "after_digest"))
	variant("file_delete", "path", scope, recursively, digests)
	variant("file_move", "source destination", scope)
	variant("file_search", "query", scope, optionalFields(schema.String, "directory"),
		optionalFields(b.stringArray, "file_extensions"))
	variant("file_list", "directory", scope, optionalFields(schema.String, "glob_pattern"), recursively)
	variant("search", "query", optionalFields(schema.String, "source"))
	variant("web_fetch", "url", optionalFields(schema.String, "method request_body"),
		optionalFields(b.anyObject, "headers"), optionalFields(b.nonNegative, "response_status"))
	variant("subagent", "", optionalFields(schema.String, "trajectory_id uri agent_name agent_identifier prompt"),
		optionalFields(b.anyObject, "usage"))
	variant("multi", "", []schema.Field{schema.RequiredUnlessPatch("actions", schema.ArrayOf(recursive))})
	variant("extension", "namespace", optionalFields(b.anyObject, "data"))
	for _, openVariant := range [][2]string{
		{"message_send"}, {"message_read"}, {"timer"}, {"task_list"}, {"task_status", "task_id"}, {"task_stop", "task_id"},
		{"elicitation", "question"}, {"synthetic_context", "source"}, {"skill_activate", "skill_name"},
		{"skill_reference", "skill_name path"}, {"skill_script", "skill_name script_name"},
		{"generate_media", "modality prompt"}, {"resource_discovery", "query"},
	} {
		variant(openVariant[0], openVariant[1])
	}
	payloadKeys := map[string]string{"mcp_tool": "mcp"}
	for _, kind := range kinds {
		payloadKeys[kind] = kind
	}
	self = schema.AllOf(extensibleObject(append(fields, schema.RequiredUnlessPatch("type", schema.OneOf(append([]string{"mcp_tool"}, kinds...)...)))),
		singlePayloadRule(func(kind string) string { return payloadKeys[kind] }, kinds...))
	return self
}

func (b *ruleBuilder) stepRule() schema.Rule {
	compaction := extensibleObject(optionalFields(schema.String, "trigger boundary summary"),
		optionalFields(checkIdentifier, "event_id_start event_id_end compaction_trajectory_id"),
		optionalFields(b.positive, "step_id_start step_id_end"), optionalFields(b.nonNegative, "tokens_before tokens_after"))
	return extensibleObject([]schema.Field{
		schema.RequiredUnlessPatch("step_id", b.positive), schema.Required("source", schema.OneOf("system", "user", "agent")),
		schema.Optional("content", schema.ArrayOf(b.partRule())), schema.Optional("actions", schema.ArrayOf(b.actionRule())),
		schema.Optional("event_ids", schema.ArrayOf(checkIdentifier)),
		schema.Optional("compaction", compaction),
		schema.Optional("citations", schema.ArrayOf(extensibleObject(optionalFields(schema.String, "uri title cited_text")))),
		schema.Optional("original_trajectory_id", checkIdentifier),
	}, optionalFields(schema.String, "agent_name error stop_reason original_trajectory_reason"),
		optionalFields(checkTimestamp, "start_time end_time"), b.model, b.metrics, b.truncated)
}

func (b *ruleBuilder) agentRule() schema.Rule {
	entries := func(name string, fields ...[]schema.Field) schema.Field {
		return schema.Optional(name, schema.ArrayOf(extensibleObject([]schema.Field{schema.Required("name", schema.String),
			schema.Optional("identifier", schema.String)}, fields...)))
	}
	return extensibleObject([]schema.Field{
		schema.RequiredUnlessPatch("name", schema.String),
		entries("tools", optionalFields(schema.String, "title description mcp_server"),
			optionalFields(b.anyObject, "input_schema output_schema annotations"),
			optionalFields(schema.OneOf("client", "environment", "provider", "external"), "executor")),
		entries("skills", optionalFields(schema.String, "description version uri type"), optionalFields(b.blobRule(), "source")),
		entries("mcp_servers", optionalFields(schema.String, "transport uri command version"),
			optionalFields(b.stringArray, "args"), optionalFields(schema.OfKind(rawjson.Array), "tools")),
		entries("subagents", optionalFields(schema.String, "description model_name system_instructions"),
			optionalFields(b.stringArray, "allowed_tools"), b.truncated),
	}, optionalFields(schema.String, "identifier version role system_instructions"), b.model, b.truncated)
}

func (b *ruleBuilder) environmentRule() schema.Rule {
	flag := schema.OfKind(rawjson.Bool)
	return extensibleObject(optionalFields(schema.String, "name identifier os os_version arch cwd shell"), []schema.Field{
		schema.Optional("sandbox", extensibleObject(optionalFields(schema.String, "type image approval_mode"),
			optionalFields(flag, "network_restricted filesystem_restricted"), optionalFields(b.stringArray, "writable_roots"))),
		schema.Optional("vcs", extensibleObject(optionalFields(schema.String, "system repo_uri root_dir branch commit"),
			optionalFields(flag, "dirty"), optionalFields(b.blobRule(), "diff"))),
	})
}

// runRule returns the rule for a session or a trajectory. With isPatch, times and derived fields
// are not allowed.
func (b *ruleBuilder) runRule(isPatch bool, ownFields []schema.Field, derived ...[]schema.Field) schema.Rule {
	groups := [][]schema.Field{optionalFields(schema.String, "title"), optionalFields(b.stringArray, "tags"), b.totals}
	if !isPatch {
		groups = append(append(groups, optionalFields(checkTimestamp, "start_time end_time")), derived...)
	}
	return extensibleObject(ownFields, groups...)
}

func (b *ruleBuilder) trajectoryRule(isPatch bool) schema.Rule {
	ownFields := append(optionalFields(schema.String, "version notes error status parent_reason"),
		optionalFields(checkIdentifier, "parent_trajectory_id parent_event_id parent_action_id")...)
	ownFields = append(append(ownFields, b.truncated...),
		schema.RequiredUnlessPatch("agent", b.agentRule()),
		schema.Optional("environments", schema.ArrayOf(b.environmentRule())),
		schema.Optional("parent_steps_excluded", schema.OfKind(rawjson.Bool)))
	return b.runRule(isPatch, ownFields, optionalFields(b.nonNegative, "parent_step_id trajectory_depth step_count"),
		optionalFields(b.positive, "first_step_id"),
		optionalFields(schema.ArrayOf(checkIdentifier), "ancestor_trajectory_ids child_trajectory_ids"))
}

func (b *ruleBuilder) eventRule() schema.Rule {
	patch := func(r schema.Rule) schema.Rule {
		return func(c *schema.Validator, v rawjson.Value) {
			c.InPatch = true
			r(c, v)
			c.InPatch = false
		}
	}
	noType := func(string) string { return "" }
	return schema.AllOf(extensibleObject([]schema.Field{
		schema.Required("event_id", checkIdentifier), schema.Required("timestamp", checkTimestamp),
		schema.Optional("seq", b.positive), schema.Optional("response_id", checkIdentifier),
		schema.Optional("session", patch(b.runRule(true, nil))), schema.Optional("trajectory", patch(b.trajectoryRule(true))),
		schema.Optional("step", patch(b.stepRule())), schema.Optional("action", patch(b.actionRule())),
		schema.Optional("branch", schema.Object(schema.Optional("after_event_id", checkIdentifier),
			schema.Optional("reason", schema.String))),
	}), func(c *schema.Validator, v rawjson.Value) {
		switch {
		case v.Get("step").Exists():
			singlePayloadRule(noType, "step", "session", "trajectory", "action")(c, v)
		case v.First("session", "trajectory", "action", "branch").Exists():
			singlePayloadRule(noType, "session", "trajectory", "action", "branch")(c, v)
		default:
			c.Report(v, "", "needs one of session, trajectory, step, action and branch")
		}
	})
}

// rowRules returns the rule for each row type.
func (b *ruleBuilder) rowRules() map[string]schema.Rule {
	row := func(kind string, payload schema.Rule, ids ...schema.Field) schema.Rule {
		return schema.Object(append(ids, schema.Required("type", schema.String), schema.Required(kind, payload))...)
	}
	session, trajectory := schema.Optional("session_id", checkIdentifier), schema.Required("trajectory_id", checkIdentifier)
	anyTrajectory := schema.Optional("trajectory_id", checkIdentifier)
	return map[string]schema.Rule{
		"meta": row("meta", extensibleObject([]schema.Field{
			schema.Required("schema_version", schema.OneOf("ATIF-v2.0")),
			schema.Required("document_type", schema.OneOf("trajectories", "events")),
			schema.Optional("create_time", checkTimestamp),
			schema.Optional("manifest", schema.Object(optionalFields(schema.ArrayOf(b.anyObject), "sessions trajectories")...)),
		})),
		"session":    row("session", b.runRule(false, nil), schema.Required("session_id", checkIdentifier)),
		"trajectory": row("trajectory", b.trajectoryRule(false), session, trajectory),
		"step":       row("step", b.stepRule(), session, trajectory),
		"event":      row("event", b.eventRule(), session, anyTrajectory),
		"extension": row("extension", schema.Object(schema.Required("namespace", checkIdentifier),
			schema.Required("data", b.anyObject)), session, anyTrajectory),
	}
}
