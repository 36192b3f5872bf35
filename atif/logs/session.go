package logs

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A recordReader is the format-specific part of reading a session log, one record at a time.
//
// An implementation is a struct with the field
//
//	Session *session `json:",embed"`
//
// through which it emits events. Its exported fields are marshalled into a [Position], so they must
// not contain trace text, and their JSON keys are a stored format.
type recordReader interface {
	// readMetadata returns the session-wide fields that record, one of the first in the log,
	// states. record may be absent.
	readMetadata(record rawjson.Value) atif.Trace
	// readHeaderID returns the session ID if record starts a session, and "" otherwise.
	readHeaderID(record rawjson.Value) string
	// readRecord emits the events of record.
	readRecord(record rawjson.Value)
	// finish emits what is still buffered after the session's last record. Resume does not call it
	// for the last session, which may still grow.
	finish()
}

// A preambleReader is a recordReader with events that precede the first record.
type preambleReader interface {
	readPreamble()
}

// A session is the format-independent state of reading one trace. Its exported fields are
// marshalled into a [Position].
type session struct {
	Conversation messages.Conversation `json:"talk"`
	IDHash       uint64                `json:"id"` // of the session ID; not in Seen, which evicts entries
	Seen         *seenSet              `json:"seen"`
	Subagent     bool                  `json:"subagent,omitzero"` // the whole log is a subagent's

	reader       recordReader // nil for a format that sets readDocument
	file         *logFile
	stream       *atif.Stream
	format       *logFormat
	subagents    *subagentResolver
	trace        atif.Trace
	defaultModel string                 // for agent steps that name no model
	nextDir      string                 // the working directory to report with the next message
	totals       messages.ResponseUsage // for the TraceEnd event
}

// newSession returns a session that reads f in format. It emits no event.
func (f *logFile) newSession(format *logFormat, subagents *subagentResolver) *session {
	s := &session{Seen: &seenSet{}, file: f, stream: f.stream, format: format, subagents: subagents}
	s.reader = format.newReader(s)
	return s
}

// readSessions emits every session in f, each from TraceStart to TraceEnd.
func (f *logFile) readSessions(format *logFormat) {
	f.startSession(format, newSubagentResolver(f), rawjson.Value{}).readToEOF().endTrace()
}

// startSession emits the TraceStart of a new session and returns it. header is its first record if
// that was already consumed, and absent otherwise.
func (f *logFile) startSession(format *logFormat, subagents *subagentResolver, header rawjson.Value) *session {
	s := f.newSession(format, subagents)
	s.collectMetadata(header)
	s.IDHash = hashParts([]string{s.trace.SessionID})
	f.stream.Start(s.trace)
	if reader, ok := s.reader.(preambleReader); ok {
		reader.readPreamble()
	}
	return s
}

// collectMetadata sets s.trace from header and the next records, without consuming them. For each
// field, the first record that has it wins.
func (s *session) collectMetadata(header rawjson.Value) {
	t := s.reader.readMetadata(header)
	for record := range s.file.peekRecords() {
		id := s.reader.readHeaderID(record)
		startsOtherSession := id != "" && t.SessionID != "" && id != t.SessionID
		isComplete := t.Dir != "" && t.Model != ""
		if startsOtherSession || isComplete {
			break
		}
		next := s.reader.readMetadata(record)
		t.SessionID, t.AgentVersion = cmp.Or(t.SessionID, next.SessionID), cmp.Or(t.AgentVersion, next.AgentVersion)
		t.Agent, t.Model, t.Dir = cmp.Or(t.Agent, next.Agent), cmp.Or(t.Model, next.Model), cmp.Or(t.Dir, next.Dir)
	}
	// Reports retain these strings. Cloning lets the file's buffer be collected.
	s.trace = atif.Trace{
		Agent: cmp.Or(t.Agent, s.format.name), AgentVersion: strings.Clone(t.AgentVersion),
		SessionID: strings.Clone(t.SessionID), Model: strings.Clone(t.Model), Dir: strings.Clone(t.Dir),
	}
}

// readToEOF reads the file's remaining records and returns the last session, which it does not
// end. That is s, unless logs were concatenated: each of them is a separate trace.
func (s *session) readToEOF() *session {
	f, current := s.file, s
	for record := range f.readRecords(f.emitGap) {
		id := current.reader.readHeaderID(record)
		isNewHeader := id != "" && current.Seen.add("session", id)
		if isNewHeader && current.isNextSession(id) {
			current.endTrace()
			current = f.startSession(s.format, s.subagents, record)
		}
		current.reader.readRecord(record)
	}
	return current
}

// isNextSession reports whether a header with this session ID ends s and starts another trace.
func (s *session) isNextSession(id string) bool {
	return s.Conversation.AgentActed && !s.Subagent && hashParts([]string{id}) != s.IDHash
}

// endTrace flushes the reader and emits the TraceEnd.
func (s *session) endTrace() {
	s.reader.finish()
	s.file.outcome.Subagent = s.Subagent
	s.stream.End(atif.Trace{Totals: s.totals.FinalMetrics()})
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
