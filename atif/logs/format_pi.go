package logs

import (
	"cmp"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// piFormat is a session of pi or of OpenClaw, which is built on it, or the output of pi --mode
// json. Entries form a tree, and every branch is read.
var piFormat = logFormat{
	name: "pi",
	matches: func(v rawjson.Value) bool {
		switch v.Get("type").Str() {
		case "session":
			return v.Get("id").Exists() && v.Get("cwd").Exists()
		case "message", "message_end":
			return v.Get("message").Get("role").Exists()
		}
		return false
	},
	newReader: func(s *session) recordReader { return &piReader{Session: s} },
}

type piReader struct {
	Session *session `json:",embed"`
}

func (r *piReader) readMetadata(v rawjson.Value) atif.Trace {
	return atif.Trace{
		SessionID: r.readHeaderID(v), Dir: v.Get("cwd").Str(),
		Model: cmp.Or(v.Get("modelId").Str(), v.Get("message").Get("model").Str()),
	}
}

func (r *piReader) readHeaderID(v rawjson.Value) string {
	if v.Get("type").Str() != "session" {
		return ""
	}
	return v.Get("id").Str()
}

func (r *piReader) readRecord(v rawjson.Value) {
	switch kind := v.Get("type").Str(); kind {
	case "message", "message_end":
		r.readMessage(v.Get("message"), v)
	case "compaction", "branch_summary":
		r.Session.emitText(atif.Summary, v.Get("summary").Str(), v)
	case "custom_message":
		r.Session.emitText(atif.Harness, messages.DecodeOutput(v.Get("content")).String(), v)
	case "session", "model_change", "thinking_level_change", "label", "session_info", "custom":
	default:
		// These events of --mode json repeat messages.
		if !hasAnyPrefix(kind, "message_", "turn_", "agent_", "tool_execution_") {
			r.Session.checkUnknownRecord(v)
		}
	}
}

func (r *piReader) readMessage(v, record rawjson.Value) {
	switch v.Get("role").Str() {
	case "bashExecution":
		// The user ran this, not the agent.
		r.Session.emitText(atif.Harness, "$ "+v.Get("command").Str()+"\n"+v.Get("output").Str(), record)
	case "compactionSummary", "branchSummary":
		r.Session.emitText(atif.Summary, v.Get("summary").Str(), record)
	default:
		m := messages.Decode(v)
		if origin := v.Get("provenance").Get("kind").Str(); m.Speaker == atif.User && origin != "" && origin != "external_user" {
			m.Speaker = atif.Harness
		}
		usage := v.Get("usage")
		m.Model, m.StopReason = v.Get("model").Str(), v.Get("stopReason").Str()
		m.Usage = messages.ResponseUsage{Cached: usage.Get("cacheRead").Count(), Completion: usage.Get("output").Count()}
		m.Usage.Prompt = usage.Get("input").Count() + usage.Get("cacheWrite").Count() + m.Usage.Cached
		m.Usage.CostUSD, _ = usage.Get("cost").Get("total").Float()
		r.Session.emitMessage(m, record)
	}
}

func (r *piReader) finish() {}
