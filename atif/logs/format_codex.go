package logs

import (
	"path"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// codexFormat is a rollout file of Codex.
var codexFormat = logFormat{
	name: "codex",
	matches: func(v rawjson.Value) bool {
		kind := v.Get("type").Str()
		return (kind == "session_meta" || kind == "response_item") && v.Get("payload").Kind() == rawjson.Object
	},
	newReader: func(s *session) recordReader { return &codexReader{Session: s} },
}

type codexReader struct {
	Session *session `json:",embed"`

	// Newer releases record each response's usage. Older ones only repeat running totals.
	HasUsageRecords bool  `json:"records_usage,omitzero"`
	TotalTokens     int64 `json:"total_tokens,omitzero"`

	LiteralCalls literalCalls `json:"programs,omitzero"`
}

func (r *codexReader) readMetadata(v rawjson.Value) atif.Trace {
	switch payload := v.Get("payload"); v.Get("type").Str() {
	case "session_meta":
		return atif.Trace{
			SessionID: payload.Get("id").Str(), AgentVersion: payload.Get("cli_version").Str(),
			Dir: payload.Get("cwd").Str(),
		}
	case "turn_context":
		return atif.Trace{Model: payload.Get("model").Str(), Dir: payload.Get("cwd").Str()}
	}
	return atif.Trace{}
}

func (r *codexReader) readHeaderID(v rawjson.Value) string {
	if v.Get("type").Str() != "session_meta" {
		return ""
	}
	return v.Get("payload").Get("id").Str()
}

func (r *codexReader) readRecord(v rawjson.Value) {
	switch payload := v.Get("payload"); v.Get("type").Str() {
	case "response_item":
		r.readItem(payload, v, false)
	case "event_msg":
		r.readEvent(payload, v)
	case "token_usage_record":
		r.HasUsageRecords = true
		r.emitUsage(payload.Get("usage"))
	case "session_meta":
		if r.Session.stream.Speaker() == "" {
			r.Session.Subagent = r.Session.Subagent || payload.Get("source").Get("subagent").Exists()
			instructions := payload.Get("base_instructions").Get("text")
			r.Session.Seen.add("instructions", instructions.Raw())
			r.Session.emitText(atif.System, instructions.Str(), v)
		}
	case "turn_context":
		r.Session.defaultModel, r.Session.nextDir = strings.Clone(payload.Get("model").Str()), payload.Get("cwd").Str()
	case "compacted":
		r.readCompaction(payload, v)
	case "world_state", "inter_agent_communication_metadata":
	default:
		r.Session.checkUnknownRecord(v)
	}
}

// readItem emits a Responses API item. copied marks it as context from before a compaction.
func (r *codexReader) readItem(item, record rawjson.Value, copied bool) {
	kind := item.Get("type").Str()
	repeatsInstructions := item.Get("role").Str() == "developer" &&
		r.Session.Seen.contains("instructions", item.Get("content").At(0).Get("text").Raw())
	if kind == "ghost_snapshot" || repeatsInstructions {
		return
	}
	// A forked subagent's log starts with its parent's items.
	id := item.Get("call_id").Str()
	isRepeat := id != "" && !r.Session.Seen.add(kind, id, item.First("arguments", "input", "output").Raw())
	if isRepeat && r.Session.file != r.Session.subagents.root {
		return
	}
	m := messages.Decode(item)
	m.Copied = copied
	if m.Speaker == atif.User && isHarnessInjected(item) {
		m.Speaker = atif.Harness
	}
	if len(m.Calls) == 1 && kind == "custom_tool_call" && m.Calls[0].Name == "exec" {
		r.LiteralCalls.addProgram(m.Calls[0].Arguments.Str())
	}
	if len(m.Results) == 1 {
		reply := &m.Results[0]
		reply.Failed = reply.Failed || r.Session.Seen.contains("failed", reply.CallID)
		if text := reply.Content.String(); strings.HasPrefix(text, `{"agent_id":`) && r.Session.Seen.contains("spawn", reply.CallID) {
			r.readSubagent(rawjson.ParseEmbedded(item.Get("output")).Get("agent_id").Str(), reply.CallID, record)
		}
		reply.Delegated = r.Session.Seen.contains("delegated", reply.CallID)
	} else if len(m.Calls) == 1 && m.Calls[0].Name == "spawn_agent" {
		r.Session.Seen.add("spawn", m.Calls[0].ID)
	}
	r.Session.emitMessage(m, record)
}

// isHarnessInjected reports whether Codex's metadata attributes every part of item to the harness.
func isHarnessInjected(item rawjson.Value) bool {
	injected := false
	for _, part := range item.Get("internal_chat_message_metadata_passthrough").Get("content_item_metadata").Items() {
		injected = part.Get("provenance").Get("type").Str() == "harness"
		if !injected {
			break
		}
	}
	return injected
}

// readEvent handles the event types that do not duplicate an item.
func (r *codexReader) readEvent(event, record rawjson.Value) {
	switch event.Get("type").Str() {
	case "token_count":
		info := event.Get("info")
		total := info.Get("total_token_usage").Get("total_tokens").Count()
		if !r.HasUsageRecords && total > 0 && total != r.TotalTokens {
			r.TotalTokens = total
			r.emitUsage(info.Get("last_token_usage"))
		}
	case "task_complete":
		r.LiteralCalls = literalCalls{}
	case "collab_agent_spawn_end":
		r.readSubagent(event.Get("new_thread_id").Str(), event.Get("call_id").Str(), record)
	case "item_completed":
		item := event.Get("item")
		id := item.Get("id").Str()
		if strings.HasPrefix(id, "exec-") {
			r.readNestedCall(item, record)
		} else if status := item.Get("status").Str(); status == "failed" || status == "declined" {
			r.Session.Seen.add("failed", id)
		}
		r.readSubagent(item.Get("agent_thread_id").Str(), id, record)
		if item.Get("tool").Str() == "spawn_agent" {
			r.readSubagent(item.Get("receiver_thread_ids").At(0).Str(), id, record)
		}
	}
}

// emitUsage emits usage, which ends the current response.
func (r *codexReader) emitUsage(usage rawjson.Value) {
	r.Session.stream.Usage(messages.DecodeUsage(usage).Metrics())
	r.Session.Conversation.InResponse = false
}

// readCompaction emits the summary. It also emits the retained history, if the log does not contain
// the original turns.
func (r *codexReader) readCompaction(payload, record rawjson.Value) {
	if !r.Session.Conversation.AgentActed {
		for _, item := range payload.Get("replacement_history").Items() {
			speaker := atif.ClassifySpeaker(atif.User, messages.DecodeOutput(item.Get("content")).String())
			if messages.IsMessage(item) && speaker != atif.Summary {
				r.readItem(item, record, true)
			}
		}
	}
	r.Session.emitText(atif.Summary, payload.Get("message").Str(), record)
}

// readSubagent reads the rollout of the subagent thread that callID started, once. It emits a gap
// if there is none.
func (r *codexReader) readSubagent(thread, callID string, record rawjson.Value) {
	if thread == "" || r.Session.Seen.contains("session", thread) || !r.Session.Seen.add("thread", thread) {
		return
	}
	names := r.Session.subagents.findLogs(".", "-"+thread)
	// A rollout's directory is the local date on which it started; the timestamp is in UTC.
	if now, ok := atif.ParseTime(record.Get("timestamp").Str()); ok && len(names) == 0 {
		for _, days := range [...]int{0, 1, -1} {
			dir := path.Join("../../..", now.AddDate(0, 0, days).Format("2006/01/02"))
			names = append(names, r.Session.subagents.findLogs(dir, "-"+thread)...)
		}
	}
	if r.Session.readSubagentLog(names...) {
		r.Session.Seen.add("delegated", callID)
	} else {
		r.Session.emitDanglingRef(record)
	}
}

func (r *codexReader) finish() {}
