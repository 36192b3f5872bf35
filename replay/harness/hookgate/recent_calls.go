package hookgate

import (
	"encoding/json/v2"
	"os"
	"slices"
	"time"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/harness/hook"
)

// recentCalls is a file of the calls that the hook has not blocked in the last maxTranscriptLag.
// Claude Code flushes its transcript late. Without this file, the second of two calls in one
// response (say, one writes a script and one runs it) would be judged without the first.
type recentCalls struct {
	Version int          `json:"version"`
	Calls   []recentCall `json:"calls"` // oldest first

	path string
}

type recentCall struct {
	UnixMilli int64  `json:"time"`
	ID        string `json:"id"`
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"` // masked
}

const (
	recentCallsVersion = 1
	maxRecentCalls     = 16
	maxTranscriptLag   = 3 * time.Second
)

// loadRecentCalls returns the unexpired calls of the agent that makes call, without call itself. A
// missing or invalid file has none.
func (d *Decider) loadRecentCalls(call *hook.Call) *recentCalls {
	recent := &recentCalls{path: d.makeCachePath(call.TranscriptPath+call.SubagentID) + ".recent"}
	content, err := os.ReadFile(recent.path)
	if err != nil || json.Unmarshal(content, recent) != nil || recent.Version != recentCallsVersion {
		recent.Calls = nil
	}
	recent.Calls = slices.DeleteFunc(recent.Calls, func(c recentCall) bool {
		return c.ID == call.ToolCall.ID || time.Since(time.UnixMilli(c.UnixMilli)) > maxTranscriptLag
	})
	return recent
}

// emitUnlogged sends the calls whose ids are not in loggedIDs to stream.
func (r *recentCalls) emitUnlogged(stream *atif.Stream, loggedIDs map[string]bool) {
	for _, call := range r.Calls {
		if arguments, err := rawjson.Parse(call.Arguments); err == nil && !loggedIDs[call.ID] {
			stream.Call(&atif.Call{ID: call.ID, Name: call.Tool, Arguments: arguments})
		}
	}
}

// appendCall adds the decided call and rewrites the file with the last maxRecentCalls.
func (r *recentCalls) appendCall(id string, decision *gate.Decision) {
	latest := recentCall{time.Now().UnixMilli(), id, decision.Tool().String(), decision.Arguments().String()}
	r.Version = recentCallsVersion
	r.Calls = append(r.Calls[max(len(r.Calls)-maxRecentCalls+1, 0):], latest)
	if content, err := json.Marshal(r); err == nil {
		writeCacheFile(r.path, content)
	}
}
