package logs

import (
	"cmp"
	"errors"
	"strings"

	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A traceLocation is the result of searching a record for a trace. Its format is nil if there is
// none.
type traceLocation struct {
	format    *logFormat
	value     rawjson.Value // a document, one record of a log, or a list
	row       rawjson.Value // the record, if value is in a column of it
	container rawjson.Value // the object that has that column: the row, or a request in it

	isRecordList bool // value is a list of the log's records
	isRowList    bool // value is a list of rows, each with a trace
}

// hasWholeTraces reports whether the record contains complete traces, as opposed to being one
// record of a log.
func (l traceLocation) hasWholeTraces() bool {
	isList := l.isRecordList || l.isRowList
	return isList || l.format.readDocument != nil || l.row.Exists()
}

// traceColumns lists the columns in which datasets and request logs store a trace, the most
// complete first. docs/formats.md repeats it.
var traceColumns = []string{
	"trajectory", "atif", "traj", "trace", "traces", "transcript", "messages", "conversations", "conversation", "history",
	"events", "contents", "input", "chat", "prompt", "request", "request_body", "body", "trajectories", "rows", "row", "data",
}

// locateTrace finds a trace that is v, is in a column of v, or consists of v's elements. It also
// searches JSON that is encoded in strings.
func locateTrace(v rawjson.Value) traceLocation {
	const maxDepth = 4
	return locateTraceWithin(v, maxDepth)
}

// locateTraceWithin implements locateTrace, descending at most depth levels.
func locateTraceWithin(v rawjson.Value, depth int) traceLocation {
	const maxItemCount = 500
	if v.Kind() < rawjson.Array || depth == 0 {
		return traceLocation{}
	}
	for _, format := range registry {
		if format.matches(v) {
			return traceLocation{format: format, value: v}
		}
	}
	for i, item := range v.Items() {
		if isClaudeMetadataRecord(item) {
			continue
		}
		if found := locateTraceWithin(rawjson.ParseEmbedded(item), depth-1); found.format != nil {
			isRowList := found.hasWholeTraces()
			return traceLocation{format: found.format, value: v, isRecordList: !isRowList, isRowList: isRowList}
		}
		if i >= maxItemCount {
			break
		}
	}
	for _, column := range listTraceColumns(v) {
		// One message or event in a column is not a trace.
		if found := locateTraceWithin(rawjson.ParseEmbedded(column), depth-1); found.format != nil && found.hasWholeTraces() {
			found.row, found.container = v, cmp.Or(found.container, v)
			return found
		}
	}
	// A Responses request can have a string as its only input message.
	if v.Get("input").Kind() == rawjson.String && messages.IsResponse(v) {
		return traceLocation{format: &messagesFormat, isRecordList: true, row: v, container: v}
	}
	return traceLocation{}
}

// listTraceColumns returns the strings, arrays and objects in row that may contain a trace, in
// order of preference.
func listTraceColumns(row rawjson.Value) []rawjson.Value {
	var columns []rawjson.Value
	for _, name := range traceColumns {
		if column := row.Get(name); column.Kind() >= rawjson.String {
			columns = append(columns, column)
		}
	}
	for key, column := range row.Members() {
		if column.Kind() >= rawjson.String && isCompoundTraceColumn(strings.ToLower(key.Str())) {
			columns = append(columns, column)
		}
	}
	return columns
}

// isCompoundTraceColumn reports whether name is a column name such as trajectory_json.
func isCompoundTraceColumn(name string) bool {
	if !strings.Contains(name, "_") {
		return false
	}
	return strings.Contains(name, "traj") || strings.Contains(name, "atif") || strings.Contains(name, "messages")
}

var errUnreadableRow = errors.New("the row appears to contain a trajectory, but in no supported format")

// readRows reads a dataset, in which each record contains whole traces. A corrupt row has no trace
// to attach a gap to, so it is an error. The other rows are still read, and the first error is
// returned.
func (f *logFile) readRows() error {
	var firstErr error
	for record := range f.readRecords(func(int) {}) {
		firstErr = cmp.Or(firstErr, f.readRow(record))
	}
	for _, lost := range f.outcome.CorruptRecords {
		// NUL bytes after the last row did not overwrite any part of a row.
		if !errors.Is(lost, errNULBytes) || lost.Line < f.lastComplete.Line {
			firstErr = cmp.Or(firstErr, error(lost))
		}
	}
	return cmp.Or(firstErr, f.truncationErr)
}

// readRow emits the traces in row. A row without one is a warning, or an error if it resembles a
// trace.
func (f *logFile) readRow(row rawjson.Value) (err error) {
	found := locateTrace(row)
	switch {
	case found.isRowList:
		for _, item := range found.value.Items() {
			err = cmp.Or(err, f.readRow(rawjson.ParseEmbedded(item)))
		}
		return err
	case found.isRecordList:
		return f.newListFile(found).readAs(found.format)
	case found.format != nil && found.format.readDocument != nil:
		return found.format.readDocument(f, found.value)
	case found.format != nil || resemblesTrace(row):
		return &rawjson.Error{Line: row.Line(), Column: 1, Err: errUnreadableRow}
	}
	f.warnf("line %d contains no trajectory", row.Line())
	return nil
}

// resemblesTrace reports whether row, in which no format matched, may contain a tool call or has
// malformed JSON in a trace column.
func resemblesTrace(row rawjson.Value) bool {
	for _, column := range listTraceColumns(row) {
		text := strings.TrimSpace(column.Str())
		startsAsJSON := len(text) > len("[]") && hasAnyPrefix(text, "{", "[{")
		if startsAsJSON || messages.MayContainCall(column) {
			return true
		}
	}
	return row.Kind() == rawjson.Array && messages.MayContainCall(row)
}

// newListFile returns a logFile whose records are the elements of the array at location.
func (f *logFile) newListFile(location traceLocation) *logFile {
	inner := &logFile{source: f.source, stream: f.stream, row: location.row, container: location.container, outcome: f.outcome}
	inner.lookahead = make([]rawjson.Record, 0, location.value.Len())
	for _, item := range location.value.Items() {
		inner.lookahead = append(inner.lookahead, rawjson.Record{Value: rawjson.ParseEmbedded(item), Line: item.Line()})
	}
	return inner
}
