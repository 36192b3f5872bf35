package logs

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// claudeCodeFormat is a session file of Claude Code.
var claudeCodeFormat = logFormat{
	name: "claude-code",
	matches: func(v rawjson.Value) bool {
		// "model-calls" is the harness's log of its own auxiliary requests.
		return isClaudeMessage(v) && !v.Get("session_id").Exists() && v.Get("agentId").Str() != "model-calls"
	},
	newReader: func(s *session) recordReader { return &claudeReader{Session: s} },
}

// claudeStreamFormat is the output of claude --output-format stream-json.
var claudeStreamFormat = logFormat{
	name: "claude-code-stream",
	matches: func(v rawjson.Value) bool {
		return v.Get("session_id").Exists() && (isClaudeMessage(v) || isClaudeInit(v))
	},
	newReader: claudeCodeFormat.newReader,
}

func isClaudeMessage(v rawjson.Value) bool {
	kind := v.Get("type").Str()
	return (kind == "user" || kind == "assistant") && v.Get("message").Get("content").Exists()
}

func isClaudeInit(v rawjson.Value) bool {
	return v.Get("type").Str() == "system" && v.Get("subtype").Str() == "init"
}

// isClaudeMetadataRecord reports whether v is a Claude Code record that never contains a message.
func isClaudeMetadataRecord(v rawjson.Value) bool {
	switch v.Get("type").Str() {
	case "summary", "file-history-snapshot", "queue-operation", "last-prompt", "mode", "permission-mode",
		"cost-state", "atis-latch", "api-request", "api-request-blob", "api-request-shape", "api-request-route",
		"tools-used", "stream_event":
		return true
	}
	return false
}

// claudeReader reads both of Claude Code's formats.
type claudeReader struct {
	Session *session `json:",embed"`

	// Each line of a response repeats its usage, and only the last has the final count. The usage
	// is therefore pending until a line of another response, or a prompt, follows.
	ResponseHash uint64                 `json:"response,omitzero"`
	PendingUsage messages.ResponseUsage `json:"usage,omitzero"`

	startedCalls map[string]rawjson.Value // by ID: calls that started but are in no message yet
}

func (r *claudeReader) readMetadata(v rawjson.Value) atif.Trace {
	t := atif.Trace{
		Agent: "claude-code", SessionID: v.First("sessionId", "session_id").Str(), Dir: v.Get("cwd").Str(),
		AgentVersion: v.First("version", "claude_code_version").Str(),
	}
	if isClaudeInit(v) {
		t.Model = v.Get("model").Str()
	} else if model := v.Get("message").Get("model").Str(); model != syntheticModel {
		t.Model = model
	}
	return t
}

// syntheticModel marks a reply that the harness wrote, such as an API error.
const syntheticModel = "<synthetic>"

func (r *claudeReader) readHeaderID(v rawjson.Value) string {
	// A session that was resumed under a new id continues from its parent record.
	isRoot := v.Get("parentUuid").Kind() == rawjson.Null && !v.Get("isSidechain").Bool() && !v.Get("logicalParentUuid").Exists()
	if isRoot || isClaudeInit(v) {
		return v.First("sessionId", "session_id").Str()
	}
	return ""
}

func (r *claudeReader) readRecord(v rawjson.Value) {
	switch v.Get("type").Str() {
	case "user", "assistant":
		r.readMessage(v, v)
	case "attachment":
		r.readAttachment(v)
	case "progress":
		r.readProgress(v)
	case "call-started":
		if id := v.Get("toolUseId").Str(); !r.Session.Seen.contains("call", id) {
			if r.startedCalls == nil {
				r.startedCalls = map[string]rawjson.Value{}
			}
			r.startedCalls[id] = v
		}
	case "result":
		r.Session.totals = messages.DecodeUsage(v.Get("usage"))
		r.Session.totals.CostUSD, _ = v.Get("total_cost_usd").Float()
	case "system", "control_request", "control_response":
	default:
		if !isClaudeMetadataRecord(v) {
			r.Session.checkUnknownRecord(v)
		}
	}
}

// readMessage emits the message v, unless it is a duplicate. record is v itself, or the progress
// record that wraps it.
func (r *claudeReader) readMessage(v, record rawjson.Value) {
	body := v.Get("message")
	// A resumed session can write its history again.
	if id := v.Get("uuid").Str(); id != "" && !r.Session.Seen.add(id, body.Get("content").Raw()) {
		return
	}
	m := messages.Message{Speaker: classifyClaudeSpeaker(v), Dir: record.Get("cwd").Str()}
	if body.Kind() != rawjson.Object {
		r.Session.checkUnknownRecord(v)
	}
	m.AddContent(body.Get("content"))
	sidechain, parentCall := record.Get("isSidechain").Bool(), record.First("parent_tool_use_id", "parentToolUseID").Str()
	m.Subagent = sidechain || parentCall != ""
	switch {
	case parentCall != "":
		r.Session.Seen.add("subagent", parentCall)
	case sidechain:
		r.Session.Subagent = r.Session.Subagent || r.Session.stream.Speaker() == ""
		r.Session.Seen.add("subagent", record.Get("agentId").Str())
	case r.Session.file == r.Session.subagents.root:
		r.Session.Subagent = false
	}

	if m.Speaker == atif.Agent {
		r.readResponse(&m, body, v.First("requestId", "requestRef").Str())
	} else if len(m.Content)+len(m.Attachments) > 0 {
		r.flushUsage()
	}
	if len(m.Results) > 0 {
		m.Results[0].Delegated = r.readSubagent(record, v.First("toolUseResult", "tool_use_result"), m.Results[0].CallID)
	}
	r.Session.emitMessage(m, record)
}

// classifyClaudeSpeaker returns the speaker of v according to Claude Code's own flags.
func classifyClaudeSpeaker(v rawjson.Value) atif.Speaker {
	if v.Get("type").Str() == "assistant" {
		if v.Get("message").Get("model").Str() == syntheticModel {
			return atif.Harness
		}
		return atif.Agent
	}
	switch origin := v.Get("origin").Get("kind").Str(); {
	case v.Get("isCompactSummary").Bool():
		return atif.Summary
	case v.First("isMeta", "isSynthetic").Bool(), origin != "" && origin != "human":
		return atif.Harness
	}
	return atif.User
}

// readResponse completes m, one line of the model response in body, and updates the pending usage.
func (r *claudeReader) readResponse(m *messages.Message, body rawjson.Value, requestID string) {
	id := body.Get("id").Str()
	response := hashParts([]string{id, requestID})
	continues := id != "" && response == r.ResponseHash
	if !continues {
		r.flushUsage()
	}
	// Parallel subagents interleave, so a response can continue after another one.
	isNew := id == "" || r.Session.Seen.add("response", id, requestID)
	updatesPending := continues && r.PendingUsage != (messages.ResponseUsage{})
	if isNew || updatesPending {
		r.PendingUsage = messages.DecodeUsage(body.Get("usage"))
	}
	r.ResponseHash, r.Session.Conversation.InResponse = response, continues
	m.Fragment, m.Model, m.StopReason = true, body.Get("model").Str(), body.Get("stop_reason").Str()
	for _, call := range m.Calls {
		r.Session.Seen.add("call", call.ID)
		delete(r.startedCalls, call.ID)
	}
}

func (r *claudeReader) flushUsage() {
	r.Session.stream.Usage(r.PendingUsage.Metrics())
	r.PendingUsage = messages.ResponseUsage{}
}

// readSubagent reads the log of the subagent that produced result, and reports whether that
// subagent's steps are in the trace. It emits a gap if they are not, unless the subagent made no
// calls.
func (r *claudeReader) readSubagent(record, result rawjson.Value, callID string) bool {
	id := result.Get("agentId").Str()
	inline := r.Session.Seen.contains("subagent", callID) || id != "" && r.Session.Seen.contains("subagent", id)
	if id == "" {
		return inline
	}
	if r.Session.readSubagentLog(r.listSubagentLogPaths(record, id)...) || inline {
		return true
	}
	if calls, counted := result.Get("totalToolUseCount").Int(); !counted || calls > 0 {
		r.Session.emitDanglingRef(record)
	}
	return false
}

// listSubagentLogPaths returns the candidate paths of the log of the subagent with this id.
func (r *claudeReader) listSubagentLogPaths(record rawjson.Value, id string) []string {
	sessionID := record.First("sessionId", "session_id").Str()
	if !isSafePathElement(id) || !isSafePathElement(sessionID) {
		return nil
	}
	name := "agent-" + id + ".jsonl"
	return []string{path.Join(sessionID, "subagents", name), name}
}

// readProgress emits a subagent's message from a progress record in its parent's log, unless the
// subagent has its own log.
func (r *claudeReader) readProgress(v rawjson.Value) {
	data := v.Get("data")
	message := data.Get("message")
	if !isClaudeMessage(message) {
		return
	}
	if id := data.Get("agentId").Str(); r.Session.Seen.contains("inline", id) || !r.Session.subagents.anyExists(r.listSubagentLogPaths(v, id)) {
		r.Session.Seen.add("inline", id)
		r.readMessage(message, v)
	}
}

// readAttachment emits injected context, a queued user prompt or the system prompt.
func (r *claudeReader) readAttachment(v rawjson.Value) {
	attachment := v.Get("attachment")
	m := messages.Message{Speaker: atif.Harness, Subagent: v.Get("isSidechain").Bool()}
	switch attachment.Get("type").Str() {
	case "queued_command":
		// What the user typed while the agent was working.
		if mode := attachment.Get("commandMode").Str(); mode == "" || mode == "prompt" {
			m.Speaker = classifyClaudeSpeaker(attachment)
		}
		m.AddContent(attachment.Get("prompt"))
	case "prompt_snapshot":
		if prompt := attachment.Get("systemPrompt"); !r.Session.Conversation.AgentActed && r.Session.Seen.add("prompt", prompt.Raw()) {
			m.Speaker, m.Content = atif.System, atif.Text(messages.DecodeOutput(prompt).String())
		}
	default:
		for _, rendered := range v.Get("rendered").Items() {
			m.Content = append(m.Content, messages.DecodeOutput(rendered.Get("content"))...)
		}
		if content := attachment.First("content", "text", "snippet"); len(m.Content) == 0 {
			m.Content = messages.DecodeOutput(cmp.Or(content.Get("file").Get("content"), content.Get("content"), content))
		}
	}
	if len(m.Content)+len(m.Attachments) > 0 && r.Session.Seen.add(v.Get("uuid").Str(), attachment.Raw()) {
		r.flushUsage()
		r.Session.emitMessage(m, v)
	}
}

// finish emits the pending usage, the calls that started but are in no message, and the subagent
// logs that no result referenced.
func (r *claudeReader) finish() {
	r.flushUsage()
	r.Session.Conversation.InResponse = false
	byOffset := func(a, b rawjson.Value) int { return cmp.Compare(a.Offset(), b.Offset()) }
	for _, v := range slices.SortedFunc(maps.Values(r.startedCalls), byOffset) {
		r.Session.emitCall(v.Get("toolUseId").Str(), v.Get("name").Str(), v.Get("input"), v)
	}
	if !r.Session.Subagent && isSafePathElement(r.Session.trace.SessionID) {
		r.Session.readRemainingSubagentLogs(path.Join(r.Session.trace.SessionID, "subagents"))
	}
}
