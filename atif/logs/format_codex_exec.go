package logs

import (
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// codexExecFormat is the output of codex exec --json. It contains neither the prompt nor the text
// of patches.
var codexExecFormat = logFormat{
	name: "codex-exec",
	matches: func(v rawjson.Value) bool {
		kind := v.Get("type").Str()
		if kind == "thread.started" {
			return v.Get("thread_id").Exists()
		}
		return strings.HasPrefix(kind, "item.") && v.Get("item").Get("type").Exists()
	},
	newReader: func(s *session) recordReader { return &codexExecReader{Session: s} },
}

type codexExecReader struct {
	Session *session `json:",embed"`
}

func (r *codexExecReader) readMetadata(v rawjson.Value) atif.Trace {
	return atif.Trace{Agent: "codex", SessionID: r.readHeaderID(v)}
}

func (r *codexExecReader) readHeaderID(v rawjson.Value) string {
	if v.Get("type").Str() != "thread.started" {
		return ""
	}
	return v.Get("thread_id").Str()
}

func (r *codexExecReader) readRecord(v rawjson.Value) {
	switch kind := v.Get("type").Str(); kind {
	case "item.started", "item.completed":
		r.readItem(v.Get("item"), v, kind == "item.completed")
	case "turn.completed":
		r.Session.totals = messages.DecodeUsage(v.Get("usage"))
	case "thread.started", "turn.started", "turn.failed", "item.updated", "error":
	default:
		r.Session.checkUnknownRecord(v)
	}
}

// readItem emits item's call when it first appears, and its result or text once completed is set.
func (r *codexExecReader) readItem(item, record rawjson.Value, completed bool) {
	var name string
	var args rawjson.Value
	switch kind := item.Get("type").Str(); kind {
	case "agent_message", "reasoning":
		m := newResponseFragment()
		if text := item.Get("text").Str(); kind == "reasoning" {
			m.Reasoning = text
		} else {
			m.Content = atif.Text(text)
		}
		if completed {
			r.Session.emitMessage(m, record)
		}
		return
	case "command_execution":
		name, args = "exec_command", rawjson.NewSingletonObject("cmd", item.Get("command"))
	case "file_change":
		name, args = "apply_patch", rawjson.StringObject("input", formatPatch(item.Get("changes")))
	case "mcp_tool_call":
		name, args = "mcp__"+item.Get("server").Str()+"__"+item.Get("tool").Str(), item.Get("arguments")
	case "web_search":
		// The query is only known at the end.
		name, args = kind, item
		if !completed {
			return
		}
	case "collab_tool_call":
		name, args = item.Get("tool").Str(), rawjson.NewSingletonObject("message", item.Get("prompt"))
	case "todo_list", "error":
		return
	default:
		r.Session.checkUnknownRecord(record)
		return
	}
	id := item.Get("id").Str()
	if !r.Session.stream.IsPending(id) {
		r.Session.emitCall(id, name, args, record)
		switch name {
		case "apply_patch":
			r.Session.stream.Gap(atif.Unrecorded, record.Line())
		case "spawn_agent":
			r.Session.emitDanglingRef(record)
		}
	}
	if completed {
		output := item.First("aggregated_output", "result", "error")
		if blocks := output.Get("content"); blocks.Exists() {
			output = blocks
		}
		status := item.Get("status").Str()
		r.Session.emitResult(id, messages.DecodeOutput(output), status == "failed" || status == "declined", record)
	}
}

func (r *codexExecReader) finish() {}
