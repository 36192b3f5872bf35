package logs

import (
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// geminiFormat is a journal of messages and updates to them, or in older releases
// one object with the list of messages.
var geminiFormat = logFormat{
	name: "gemini-cli",
	matches: func(v rawjson.Value) bool {
		if kind := v.Get("type"); kind.Exists() {
			return kind.Str() == "gemini" && v.Get("id").Exists()
		}
		return v.Get("sessionId").Exists() && v.First("projectHash", "startTime").Exists()
	},
	newReader: func(s *session) recordReader { return &geminiReader{Session: s} },
}

// geminiReader emits what is new in each copy of a message. It ignores removals and rewinds,
// because the removed calls did run.
type geminiReader struct {
	Session *session `json:",embed"`

	ResponseHash uint64 `json:"response,omitzero"`
	// Compacting is set while the turns that a compaction retains are written again.
	Compacting bool `json:"compacting,omitzero"`
}

func (r *geminiReader) readMetadata(v rawjson.Value) atif.Trace {
	t := atif.Trace{SessionID: r.readHeaderID(v), Model: v.Get("model").Str(), Dir: v.Get("directories").At(0).Str()}
	for _, message := range v.Get("messages").Items() {
		t.Model = cmp.Or(t.Model, message.Get("model").Str())
	}
	if t.SessionID != "" && v.Get("kind").Str() != "subagent" {
		t.Dir = cmp.Or(r.readProjectRoot(), t.Dir)
	}
	return t
}

// readProjectRoot returns the working directory that Gemini CLI stores beside the chats directory,
// or "".
func (r *geminiReader) readProjectRoot() string {
	const maxPathLen = 4096
	file, _, err := r.Session.subagents.openFile("../.project_root")
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxPathLen)) // after an error, the directory is unknown
	return strings.TrimSpace(string(text))
}

func (r *geminiReader) readHeaderID(v rawjson.Value) string {
	if v.Get("type").Exists() {
		return ""
	}
	return v.Get("sessionId").Str()
}

func (r *geminiReader) readRecord(v rawjson.Value) {
	switch set, patch := v.Get("$set"), v.Get("$patch"); {
	case v.Get("type").Exists():
		r.readMessage(v)
	case v.Get("sessionId").Exists():
		r.Session.Subagent = r.Session.Subagent || v.Get("kind").Str() == "subagent"
		r.readMessages(v)
	case set.Exists():
		r.readMessages(set)
	case patch.Exists():
		for _, update := range patch.Get("updates").Items() {
			r.readUpdate(update)
		}
		r.Compacting = r.Compacting && !patch.Get("removeIds").Exists()
	default:
		r.Session.checkUnknownRecord(v)
	}
}

func (r *geminiReader) readMessages(container rawjson.Value) {
	for _, message := range container.Get("messages").Items() {
		r.readMessage(message)
	}
	r.Compacting = r.Compacting && !container.Get("messages").Exists()
}

func (r *geminiReader) readMessage(v rawjson.Value) {
	switch v.Get("type").Str() {
	case "user":
		r.readPrompt(v)
	case "gemini":
		r.readResponse(v)
	case "info", "warning", "error":
	default:
		r.Session.checkUnknownRecord(v)
	}
}

// decodeNewContent decodes the content of message v, omitting the text, calls and results that were
// already emitted.
func (r *geminiReader) decodeNewContent(v rawjson.Value) messages.Message {
	var m messages.Message
	m.AddContent(v.Get("content"))
	m.Calls = slices.DeleteFunc(m.Calls, func(call messages.Call) bool {
		return !r.Session.Seen.add("call", cmp.Or(call.ID, call.Arguments.Raw()))
	})
	m.Results = slices.DeleteFunc(m.Results, func(reply atif.Reply) bool {
		return !r.Session.stream.IsPending(reply.CallID) && (reply.CallID == "" || r.Session.Seen.contains("call", reply.CallID))
	})
	if text := m.Content.String(); text != "" && !r.Session.Seen.add("text", v.Get("id").Str(), text) {
		m.Content, m.Attachments = nil, nil
	}
	return m
}

// readUpdate emits the calls and results in the update v that no message contained. It ignores
// text.
func (r *geminiReader) readUpdate(v rawjson.Value) {
	if m := r.decodeNewContent(v); len(m.Calls) > 0 {
		r.Session.emitMessage(messages.Message{Speaker: atif.Agent, Calls: m.Calls}, v)
	}
	r.readResults(v)
}

func (r *geminiReader) readPrompt(v rawjson.Value) {
	m := r.decodeNewContent(v)
	m.Speaker, m.Copied = atif.User, r.Compacting
	if len(m.Content) > 0 && strings.HasPrefix(m.Content[0].Text, "<state_snapshot>") {
		m.Copied, r.Compacting = false, true
	}
	r.Session.emitMessage(m, v)
}

func (r *geminiReader) readResponse(v rawjson.Value) {
	id, tokens, calls := v.Get("id").Str(), v.Get("tokens"), v.Get("toolCalls")
	r.Compacting = r.Compacting && !tokens.Exists() && !calls.Exists()
	m := r.decodeNewContent(v)
	m.Speaker, m.Fragment, m.Model, m.Copied = atif.Agent, true, v.Get("model").Str(), r.Compacting
	var thoughts []string
	for _, thought := range v.Get("thoughts").Items() {
		if r.Session.Seen.add("thought", id, thought.Raw()) {
			thoughts = append(thoughts, strings.TrimSpace(thought.Get("subject").Str()+"\n"+thought.Get("description").Str()))
		}
	}
	m.Reasoning = cmp.Or(strings.Join(thoughts, "\n"), m.Reasoning)
	if tokens.Exists() && r.Session.Seen.add("usage", id) {
		m.Usage = messages.ResponseUsage{
			Prompt: tokens.Get("input").Count(), Cached: tokens.Get("cached").Count(),
			Reasoning: tokens.Get("thoughts").Count(),
		}
		m.Usage.Completion = tokens.Get("output").Count() + m.Usage.Reasoning
	}
	for _, call := range calls.Items() {
		if callID, args := call.Get("id").Str(), call.Get("args"); r.Session.Seen.add("args", id, callID, args.Raw()) {
			r.Session.Seen.add("call", callID)
			r.Session.Seen.add("call", args.Raw())
			m.Calls = append(m.Calls, messages.NewCall(callID, call.Get("name").Str(), args, call.Line()))
		}
	}
	if len(m.Content)+len(m.Calls)+len(m.Reasoning) > 0 || m.Usage != (messages.ResponseUsage{}) || m.HasUnknownCall {
		response := hashParts([]string{id})
		r.Session.Conversation.InResponse, r.ResponseHash = response == r.ResponseHash, response
		r.Session.emitMessage(m, v)
	}
	r.readResults(v)
}

// readResults emits the results of message's pending calls, each after the log of its subagent, if
// any.
func (r *geminiReader) readResults(message rawjson.Value) {
	for _, call := range message.Get("toolCalls").Items() {
		id, result, status := call.Get("id").Str(), call.Get("result"), call.Get("status").Str()
		if !result.Exists() || !r.Session.stream.IsPending(id) {
			continue
		}
		var parts messages.Message
		parts.AddContent(result)
		reply := atif.Reply{CallID: id, Line: result.Line(), Failed: status == "error" || status == "cancelled"}
		for _, part := range parts.Results {
			reply.Content, reply.Failed = append(reply.Content, part.Content...), reply.Failed || part.Failed
		}
		reply.Content = slices.Concat(reply.Content, parts.Content, parts.Attachments)
		if agent := call.Get("agentId").Str(); agent != "" {
			reply.Delegated = r.Session.readSubagentLog(r.listSubagentLogPaths(agent)...)
			if !reply.Delegated {
				r.Session.emitDanglingRef(call)
			}
		}
		r.Session.stream.Result(reply)
	}
}

// listSubagentLogPaths returns the candidate paths of the log of the subagent whose ID is agent.
func (r *geminiReader) listSubagentLogPaths(agent string) []string {
	if !isSafePathElement(agent) {
		return nil
	}
	// A resumed reader has not seen the header, but the file name ends with a prefix of the session ID.
	stem := strings.TrimSuffix(path.Base(r.Session.subagents.root.source.Name), ".jsonl")
	var names []string
	for _, dir := range r.Session.subagents.listDir(".") {
		if dir == r.Session.trace.SessionID || strings.HasPrefix(dir, stem[strings.LastIndexByte(stem, '-')+1:]) {
			names = append(names, path.Join(dir, agent+".jsonl"))
		}
	}
	return names
}

func (r *geminiReader) finish() {
	if isSafePathElement(r.Session.trace.SessionID) {
		r.Session.readRemainingSubagentLogs(r.Session.trace.SessionID)
	}
}
