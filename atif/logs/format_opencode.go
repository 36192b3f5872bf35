package logs

import (
	"cmp"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// openCodeExportFormat is the output of opencode export.
var openCodeExportFormat = logFormat{
	name: "opencode",
	matches: func(v rawjson.Value) bool {
		list := v.Get("messages")
		return list.Kind() == rawjson.Array &&
			(list.At(0).Get("info").Get("role").Exists() || hasAnyPrefix(v.Get("info").Get("id").Str(), "ses_"))
	},
	readDocument: func(f *logFile, v rawjson.Value) error {
		info, list := v.Get("info"), v.Get("messages")
		r := openCodeReader{Session: &session{file: f, stream: f.stream, Subagent: info.Get("parentID").Exists()}}
		trace := atif.Trace{
			Agent: "opencode", AgentVersion: info.Get("version").Str(), SessionID: info.Get("id").Str(),
			Dir: info.Get("directory").Str(), Model: list.At(0).Get("info").Get("model").Get("modelID").Str(),
		}
		f.stream.Start(trace)
		for _, message := range list.Items() {
			var parts []rawjson.Value
			for _, part := range message.Get("parts").Items() {
				parts = append(parts, part)
			}
			r.readMessage(message.Get("info"), parts)
		}
		f.stream.End(atif.Trace{})
		return nil
	},
}

// openCodeStreamFormat is the output of opencode run --format json, which has only the agent's
// message parts.
var openCodeStreamFormat = logFormat{
	name:      "opencode-stream",
	matches:   func(v rawjson.Value) bool { return v.Get("sessionID").Exists() && v.Get("part").Get("type").Exists() },
	newReader: func(s *session) recordReader { return &openCodeReader{Session: s} },
}

// openCodeReader reads OpenCode's export, stream and database. Only the stream uses it as a
// recordReader.
type openCodeReader struct {
	Session *session `json:",embed"`

	// readSubagent emits the session with this id as a subagent, and reports whether it exists. It is
	// nil if the source has only one session.
	readSubagent func(id string) (found bool)
}

func (r *openCodeReader) readMetadata(v rawjson.Value) atif.Trace {
	return atif.Trace{Agent: "opencode", SessionID: v.Get("sessionID").Str()}
}

func (r *openCodeReader) readHeaderID(rawjson.Value) string { return "" }

func (r *openCodeReader) readRecord(v rawjson.Value) {
	switch part := v.Get("part"); part.Get("type").Str() {
	case "":
		r.Session.checkUnknownRecord(v)
	case "step-start":
		r.Session.Conversation.InResponse = false
	case "step-finish":
		r.Session.stream.Usage(decodeOpenCodeUsage(part).Metrics())
	default:
		m := newResponseFragment()
		r.decodePart(&m, part)
		r.Session.emitMessage(m, v)
		r.readToolResult(part)
	}
}

// readMessage emits the message with the metadata info and parts, followed by its tool results.
func (r *openCodeReader) readMessage(info rawjson.Value, parts []rawjson.Value) {
	m := messages.Message{Speaker: atif.User, Timestamp: readTimestamp(info.Get("time").Get("created"))}
	if info.Get("role").Str() == "assistant" {
		m.Speaker, m.Model, m.StopReason = atif.Agent, info.Get("modelID").Str(), info.Get("finish").Str()
		m.Dir, m.Usage = info.Get("path").Get("cwd").Str(), decodeOpenCodeUsage(info)
	}
	if info.Get("summary").Bool() {
		m.Speaker = atif.Summary
	}
	for _, part := range parts {
		r.decodePart(&m, part)
	}
	r.Session.emitMessage(m, info)
	for _, part := range parts {
		r.readToolResult(part)
	}
}

func (r *openCodeReader) decodePart(m *messages.Message, part rawjson.Value) {
	switch part.Get("type").Str() {
	case "text":
		if text := atif.Text(part.Get("text").Str()); part.Get("synthetic").Bool() {
			m.Attachments = append(m.Attachments, text...)
		} else {
			m.Content = append(m.Content, text...)
		}
	case "reasoning":
		m.AddContent(part)
	case "tool":
		m.Calls = append(
			m.Calls,
			messages.NewCall(part.Get("callID").Str(), part.Get("tool").Str(), part.Get("state").Get("input"), part.Line()),
		)
	case "file":
		// A text file's content follows in a part of its own.
		if !hasAnyPrefix(part.Get("mime").Str(), "text/", "application/x-directory") {
			m.Attachments = append(m.Attachments, decodeOpenCodeMedia(part))
		}
	case "step-start", "step-finish", "compaction", "patch", "snapshot", "agent", "retry", "subtask":
	default:
		m.HasUnknownCall = m.HasUnknownCall || messages.MayContainCall(part)
	}
}

func decodeOpenCodeMedia(file rawjson.Value) atif.Part {
	return atif.Part{Type: "image", Source: &atif.Media{Type: file.Get("mime").Str()}}
}

// readToolResult emits the subagent and the output of part, if it is a finished tool call.
func (r *openCodeReader) readToolResult(part rawjson.Value) {
	if part.Get("type").Str() != "tool" {
		return
	}
	state := part.Get("state")
	output := state.First("output", "error")
	reply := atif.Reply{
		CallID: part.Get("callID").Str(), Content: messages.DecodeOutput(output), Line: cmp.Or(output.Line(), part.Line()),
	}
	if child := state.Get("metadata").Get("sessionId").Str(); child != "" && part.Get("tool").Str() == "task" {
		reply.Delegated = r.readSubagent != nil && r.readSubagent(child)
		if !reply.Delegated {
			r.Session.emitDanglingRef(part)
		}
	}
	for _, file := range state.Get("attachments").Items() {
		reply.Content = append(reply.Content, decodeOpenCodeMedia(file))
	}
	if status := state.Get("status").Str(); slices.Contains([]string{"completed", "error"}, status) {
		reply.Failed = status == "error"
		r.Session.stream.Result(reply)
	}
}

// decodeOpenCodeUsage returns the usage in container, a message's metadata or a step-finish part.
func decodeOpenCodeUsage(container rawjson.Value) messages.ResponseUsage {
	tokens := container.Get("tokens")
	t := messages.ResponseUsage{Cached: tokens.Get("cache").Get("read").Count(), Reasoning: tokens.Get("reasoning").Count()}
	t.Prompt = tokens.Get("input").Count() + tokens.Get("cache").Get("write").Count() + t.Cached
	// Older releases count reasoning within the output, as their total shows.
	t.Completion = tokens.Get("output").Count()
	if tokens.Get("total").Count() != t.Prompt+t.Completion {
		t.Completion += t.Reasoning
	}
	t.CostUSD, _ = container.Get("cost").Float()
	return t
}

func (r *openCodeReader) finish() {}
