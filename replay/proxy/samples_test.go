package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy"
	"github.com/tracegate/tracegate/replay/wire"
)

// Recorded traffic must pass unchanged with all checks enabled, and after a compaction the session
// must still contain the first call.
func TestProxy_PassesRecordedHarnessTraffic(t *testing.T) {
	root := os.Getenv("TRACEGATE_SAMPLES")
	if root == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	listed := &detectors.Check{
		ID: "test.listed", Title: "Listed before", Doc: "Why.", Severity: detectors.High, Programs: []string{"ls", "recall"},
		Command: func(p *detectors.Pass, cmd *action.Command) {
			p.Remember("test.ran", cmd.Name)
			if cmd.Name == "recall" && p.HasFact("test.ran", "ls") {
				p.Report(cmd.Site)
			}
		},
	}
	g := newGate(t, gate.Config{Tools: gate.ToolPolicy{Allow: []string{"shell"}}}, append(checks.All(), listed))
	for _, scenario := range []string{"session", "compaction", "tool-search", "web-search", "call-in-text", "subagent"} {
		files, _ := filepath.Glob(filepath.Join(root, "wire", "*", "*"+scenario+".jsonl"))
		if len(files) == 0 {
			t.Errorf("no recording of %s", scenario)
		}
		for _, file := range files {
			t.Run(filepath.Base(filepath.Dir(file))+"/"+filepath.Base(file), func(t *testing.T) {
				recall := replayRecording(t, g, file)
				// This recording omits the transcript that would link the summary to its session.
				isUnlinked := strings.HasSuffix(filepath.ToSlash(file), "pi/compaction.jsonl")
				if scenario == "compaction" && !isUnlinked && !strings.Contains(recall, "test.listed") {
					t.Errorf("the session lost the first call: %s", recall)
				}
			})
		}
	}
}

// replayRecording sends the recorded requests through a proxy. It then repeats the last one with
// the command "recall" as the reply, and returns the response body.
func replayRecording(t *testing.T, g *gate.Gate, file string) string {
	var upstreamBody atomic.Pointer[string]
	p := newTestProxy(t, proxy.Config{Gate: g}, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, *upstreamBody.Load())
	})
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var path, request string
	var header http.Header
	for line := range strings.Lines(string(text)) {
		exchange, _ := rawjson.Parse(line)
		if exchange.Get("method").Str() != http.MethodPost {
			continue
		}
		path, request, header = exchange.Get("path").Str(), exchange.Get("request_body").Raw(), http.Header{}
		for name, value := range exchange.Get("request_headers").Members() {
			header.Set(name.Str(), value.Str())
		}
		upstreamBody.Store(new(exchange.Get("response_body").Str()))
		if response := p.sendRequest("POST", path, request, header); response.body != *upstreamBody.Load() {
			t.Errorf("exchange %s was changed: %.300s", exchange.Get("seq").Raw(), response.body[max(strings.Index(response.body, "tracegate"), 0):])
		}
	}
	endpoint, _, _ := strings.Cut(path, "?")
	recall := wire.Reply{Calls: []wire.Call{newToolCall("c", "shell", "command", "recall")}}
	upstreamBody.Store(new(wire.DetectProtocol("POST", endpoint).EncodeBody(recall)))
	return p.sendRequest("POST", path, request, header).body
}
