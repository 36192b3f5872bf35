package logs

import (
	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// copilotFormat is the events.jsonl of a GitHub Copilot CLI session.
var copilotFormat = logFormat{
	name: "copilot-cli",
	matches: func(v rawjson.Value) bool {
		switch data := v.Get("data"); v.Get("type").Str() {
		case "session.start":
			return data.Get("sessionId").Exists()
		case "user.message", "assistant.message":
			return data.Get("content").Exists()
		}
		return false
	},
	newReader: func(s *session) recordReader { return &copilotReader{Session: s} },
}

type copilotReader struct {
	Session *session `json:",embed"`
}

func (r *copilotReader) readMetadata(v rawjson.Value) atif.Trace {
	data := v.Get("data")
	return atif.Trace{
		SessionID: r.readHeaderID(v), AgentVersion: data.Get("copilotVersion").Str(),
		Model: data.First("selectedModel", "newModel", "model").Str(), Dir: data.Get("context").Get("cwd").Str(),
	}
}

func (r *copilotReader) readHeaderID(v rawjson.Value) string {
	if v.Get("type").Str() != "session.start" {
		return ""
	}
	return v.Get("data").Get("sessionId").Str()
}

func (r *copilotReader) readRecord(v rawjson.Value) {
	data := v.Get("data")
	m := messages.Message{
		Speaker: atif.Harness, Subagent: v.Get("agentId").Exists() || data.Get("parentToolCallId").Exists(),
	}
	id := data.Get("toolCallId").Str()
	switch kind := v.Get("type").Str(); kind {
	case "assistant.message":
		r.decodeResponse(&m, data)
	case "user.message":
		if source := data.Get("source").Str(); source == "" || source == "user" {
			m.Speaker = atif.User
		}
		m.AddContent(data.Get("content"))
	case "system.message":
		m.Speaker = atif.System
		m.AddContent(data.Get("content"))
	case "system.notification", "skill.invoked":
		m.AddContent(data.Get("content"))
	case "tool.user_requested":
		r.Session.Seen.add("user's", id)
		return
	case "tool.execution_start":
		if r.Session.stream.IsPending(id) || r.Session.Seen.contains("user's", id) {
			return
		}
		m.Speaker, m.Calls = atif.Agent, []messages.Call{
			messages.NewCall(id, data.Get("toolName").Str(), data.Get("arguments"), v.Line()),
		}
	case "tool.execution_complete":
		output := messages.DecodeOutput(data.First("result", "error").First("content", "message"))
		if r.Session.Seen.contains("user's", id) {
			m.Content = output
		} else {
			m.Results = []atif.Reply{{CallID: id, Content: output, Line: v.Line(), Failed: data.Get("success").Raw() == "false"}}
		}
	case "session.compaction_complete":
		m.Speaker = atif.Summary
		m.AddContent(data.Get("summaryContent"))
	case "session.context_changed":
		r.Session.nextDir = data.Get("cwd").Str()
		return
	default:
		if !hasAnyPrefix(kind, "session.", "assistant.", "hook.", "permission.", "subagent.", "tool.execution_") {
			r.Session.checkUnknownRecord(v)
		}
		return
	}
	r.Session.emitMessage(m, v)
}

func (r *copilotReader) decodeResponse(m *messages.Message, data rawjson.Value) {
	m.Speaker, m.Model, m.Reasoning = atif.Agent, data.Get("model").Str(), data.Get("reasoningText").Str()
	m.Usage.Completion = data.Get("outputTokens").Count()
	m.AddContent(data.Get("content"))
	for _, call := range data.Get("toolRequests").Items() {
		m.Calls = append(
			m.Calls,
			messages.NewCall(call.Get("toolCallId").Str(), call.Get("name").Str(), call.Get("arguments"), call.Line()),
		)
	}
}

func (r *copilotReader) finish() {}
