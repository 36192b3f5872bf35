package logs

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// geminiStreamFormat is the output of gemini --output-format stream-json.
var geminiStreamFormat = logFormat{
	name: "gemini-cli-stream",
	matches: func(v rawjson.Value) bool {
		switch v.Get("type").Str() {
		case "init":
			return v.Get("session_id").Exists()
		case "tool_use":
			return v.Get("tool_id").Exists()
		}
		return false
	},
	newReader: func(s *session) recordReader { return &geminiStreamReader{Session: s} },
}

type geminiStreamReader struct {
	Session *session `json:",embed"`

	// A reply arrives in chunks, which can split a word or a secret, so it is buffered.
	reply      strings.Builder
	replyStart rawjson.Value // the record with the reply's first chunk
}

func (r *geminiStreamReader) readMetadata(v rawjson.Value) atif.Trace {
	return atif.Trace{Agent: "gemini-cli", SessionID: r.readHeaderID(v), Model: v.Get("model").Str()}
}

func (r *geminiStreamReader) readHeaderID(v rawjson.Value) string { return v.Get("session_id").Str() }

func (r *geminiStreamReader) readRecord(v rawjson.Value) {
	kind := v.Get("type").Str()
	if kind == "message" && v.Get("role").Str() == "assistant" {
		r.reply.WriteString(v.Get("content").Str())
		r.replyStart = cmp.Or(r.replyStart, v)
		return
	}
	r.finish()
	switch kind {
	case "message":
		r.Session.emitText(atif.User, v.Get("content").Str(), v)
	case "tool_use":
		r.Session.emitCall(v.Get("tool_id").Str(), v.Get("tool_name").Str(), v.Get("parameters"), v)
	case "tool_result":
		r.Session.emitResult(v.Get("tool_id").Str(), messages.DecodeOutput(v.First("output", "error")), v.Get("status").Str() == "error", v)
	case "result":
		r.Session.totals = messages.DecodeUsage(v.Get("stats"))
	case "init", "error":
	default:
		r.Session.checkUnknownRecord(v)
	}
}

func (r *geminiStreamReader) finish() {
	if r.replyStart.Exists() {
		m := newResponseFragment()
		m.Content = atif.Text(r.reply.String())
		r.Session.emitMessage(m, r.replyStart)
		r.reply, r.replyStart = strings.Builder{}, rawjson.Value{}
	}
}
