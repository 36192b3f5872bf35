package logs

import (
	"path"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// qwenFormat is a session file of Qwen Code: records like Claude Code's that contain Gemini content
// parts.
var qwenFormat = logFormat{
	name:      "qwen-code",
	matches:   func(v rawjson.Value) bool { return v.Get("uuid").Exists() && v.Get("message").Get("parts").Exists() },
	newReader: func(s *session) recordReader { return &qwenReader{Session: s} },
}

type qwenReader struct {
	Session *session `json:",embed"`
}

func (r *qwenReader) readMetadata(v rawjson.Value) atif.Trace {
	return atif.Trace{
		SessionID: v.Get("sessionId").Str(), AgentVersion: v.Get("version").Str(), Model: v.Get("model").Str(),
		Dir: v.Get("cwd").Str(),
	}
}

func (r *qwenReader) readHeaderID(rawjson.Value) string { return "" }

func (r *qwenReader) readRecord(v rawjson.Value) {
	switch v.Get("type").Str() {
	case "user", "assistant", "tool_result":
		r.readMessage(v)
	case "system":
		// The rest of the new history repeats turns that are in the log.
		if v.Get("subtype").Str() == "chat_compression" {
			summary := messages.Decode(v.Get("systemPayload").Get("compressedHistory").At(0))
			r.Session.emitText(atif.Summary, summary.Content.String(), v)
		}
	default:
		r.Session.checkUnknownRecord(v)
	}
}

func (r *qwenReader) readMessage(v rawjson.Value) {
	m := messages.Message{Speaker: atif.Harness, Dir: v.Get("cwd").Str(), Subagent: v.Get("isSidechain").Bool()}
	r.Session.Subagent = r.Session.Subagent || m.Subagent && r.Session.stream.Speaker() == ""
	m.AddContent(v.Get("message").Get("parts"))
	provenance := v.Get("provenance").Str()
	isFromUser := provenance == "real_user" || provenance == "" && !v.Get("subtype").Exists()
	switch kind := v.Get("type").Str(); {
	case kind == "assistant":
		// A subagent's calls follow their response on lines of their own.
		m.Speaker, m.Fragment, m.Model, m.Usage = atif.Agent, true, v.Get("model").Str(), messages.DecodeUsage(v.Get("usageMetadata"))
		r.Session.Conversation.InResponse = r.Session.Conversation.InResponse && m.Usage == messages.ResponseUsage{}
	case kind == "user" && isFromUser:
		m.Speaker = atif.User
	}
	if result := v.Get("toolCallResult"); len(m.Results) > 0 {
		reply := &m.Results[0]
		reply.Failed = reply.Failed || result.Get("status").Str() == "error"
		if result.Get("resultDisplay").Get("type").Str() == "task_execution" {
			names := r.Session.subagents.findLogs(r.findSubagentDir(v.Get("sessionId").Str()), "-"+reply.CallID)
			reply.Delegated = r.Session.readSubagentLog(names...)
			if !reply.Delegated {
				r.Session.emitDanglingRef(v)
			}
		}
	}
	r.Session.emitMessage(m, v)
}

// findSubagentDir returns the directory of the session's subagent logs, relative to the root log.
func (r *qwenReader) findSubagentDir(sessionID string) string {
	isStandaloneSubagent := r.Session.Subagent && r.Session.file == r.Session.subagents.root
	if isStandaloneSubagent || !isSafePathElement(sessionID) {
		return "."
	}
	return path.Join("../subagents", sessionID)
}

func (r *qwenReader) finish() {
	if dir := r.findSubagentDir(r.Session.trace.SessionID); !r.Session.Subagent && dir != "." {
		r.Session.readRemainingSubagentLogs(dir)
	}
}
