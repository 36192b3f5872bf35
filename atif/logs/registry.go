package logs

import "github.com/tracegate/tracegate/atif/rawjson"

// A logFormat detects and reads one trace format. Exactly one of readDocument, newReader and
// readFile is set.
type logFormat struct {
	// name is reported as Outcome.Format and stored in a Position.
	name string
	// matches reports whether record, one of the first in a file, identifies this format.
	matches func(record rawjson.Value) bool

	// readDocument is for a format with a whole trace in one record. It emits that trace to
	// f.stream, from TraceStart to TraceEnd.
	readDocument func(f *logFile, record rawjson.Value) error
	// newReader is for a session log, which grows by records. Only such a format supports Resume.
	newReader func(s *session) recordReader
	// readFile is for any other format. It emits every trace in f to f.stream.
	readFile func(f *logFile) error
}

// registry lists every format. The first that matches a record is used, so the least specific
// comes last.
var registry = []*logFormat{
	&atifV2Format,
	&atifV1Format,
	&atifStepsFormat,
	&qwenFormat,
	&claudeCodeFormat,
	&claudeStreamFormat,
	&codexFormat,
	&codexExecFormat,
	&geminiFormat,
	&geminiStreamFormat,
	&piFormat,
	&copilotFormat,
	&openCodeExportFormat,
	&openCodeStreamFormat,
	&openHandsFormat,
	&sweAgentFormat,
	&miniSWEAgentFormat,
	&messagesFormat,
}
