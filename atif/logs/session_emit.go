package logs

import (
	"cmp"
	"time"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// emitMessage emits m. It takes the line from record, and defaults the timestamp to record's and
// the directory and model to the session's.
func (s *session) emitMessage(m messages.Message, record rawjson.Value) {
	m.Line, m.Subagent = record.Line(), m.Subagent || s.Subagent
	m.Timestamp = cmp.Or(m.Timestamp, readTimestamp(record.Get("timestamp")))
	m.Dir, s.nextDir = cmp.Or(m.Dir, s.nextDir), ""
	if m.Speaker == atif.Agent {
		m.Model = cmp.Or(m.Model, s.defaultModel)
	}
	s.Conversation.Add(s.stream, m)
}

// emitText emits a message that consists of text. It skips empty text, unless speaker is Summary.
func (s *session) emitText(speaker atif.Speaker, text string, record rawjson.Value) {
	if text != "" || speaker == atif.Summary {
		s.emitMessage(messages.Message{Speaker: speaker, Content: atif.Text(text)}, record)
	}
}

// newResponseFragment returns an empty agent message that can join the current response.
func newResponseFragment() messages.Message {
	return messages.Message{Speaker: atif.Agent, Fragment: true}
}

// emitCall emits a tool call as a fragment of the current response.
func (s *session) emitCall(id, name string, args, record rawjson.Value) {
	m := newResponseFragment()
	m.Calls = []messages.Call{messages.NewCall(id, name, args, record.Line())}
	s.emitMessage(m, record)
}

// emitResult emits the output of the call with this id.
func (s *session) emitResult(id string, content atif.Content, failed bool, record rawjson.Value) {
	s.emitMessage(messages.Message{Results: []atif.Reply{{CallID: id, Content: content, Failed: failed, Line: record.Line()}}}, record)
}

// checkUnknownRecord emits a gap and a warning if record, whose type the reader does not know, may
// contain a tool call.
func (s *session) checkUnknownRecord(record rawjson.Value) {
	if messages.MayContainCall(record) {
		s.file.warnf("line %d has an unknown record type and may contain a tool call", record.Line())
		s.file.emitGap(record.Line())
	}
}

// emitDanglingRef emits a gap for a subagent whose log is missing.
func (s *session) emitDanglingRef(record rawjson.Value) {
	s.stream.Gap(atif.DanglingRef, record.Line())
}

// readTimestamp returns v if it is a string, and converts Unix milliseconds to RFC 3339.
func readTimestamp(v rawjson.Value) string {
	if v.Kind() == rawjson.Number {
		return time.UnixMilli(v.Count()).UTC().Format(time.RFC3339Nano)
	}
	return v.Str()
}
