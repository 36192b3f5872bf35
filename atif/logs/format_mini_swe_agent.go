package logs

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// miniSWEAgentFormat is a trajectory of mini-swe-agent. Its first releases wrote only the message
// list.
var miniSWEAgentFormat = logFormat{
	name: "mini-swe-agent",
	matches: func(v rawjson.Value) bool {
		if strings.HasPrefix(v.Get("trajectory_format").Str(), "mini-swe-agent") {
			return true
		}
		for _, message := range v.Items() {
			content := message.Get("content")
			if strings.HasPrefix(cmp.Or(content.At(0).Get("text"), content).Raw(), `"<returncode>`) {
				return messages.IsMessage(message)
			}
		}
		return false
	},
	readDocument: func(f *logFile, v rawjson.Value) error {
		s := session{file: f, stream: f.stream, Conversation: messages.Conversation{TextCalls: messages.FencedCalls, Unattended: true}}
		info := v.Get("info")
		config := info.Get("config")
		f.stream.Start(atif.Trace{
			Agent: "mini-swe-agent", AgentVersion: info.Get("mini_version").Str(), SessionID: readRowID(v),
			Model: config.Get("model").Get("model_name").Str(), Dir: config.Get("environment").Get("cwd").Str(),
		})
		for _, item := range cmp.Or(rawjson.ParseEmbedded(v.Get("messages")), v).Items() {
			m := decodeMessageOrResponse(item)
			if response := item.Get("extra").Get("response"); response.Exists() {
				m.Model, m.Usage = response.Get("model").Str(), messages.DecodeUsage(response.Get("usage"))
			}
			s.emitMessage(m, item)
		}
		f.stream.End(atif.Trace{})
		return nil
	},
}
