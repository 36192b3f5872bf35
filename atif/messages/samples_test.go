package messages_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/messages"
)

// In the recorded requests of real harnesses, all content is recognized, every result matches a
// call, and every call names a declared tool.
func TestConversation_RecognizesRecordedRequests(t *testing.T) {
	root := os.Getenv("TRACEGATE_SAMPLES")
	if root == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(root, "wire/*/*.jsonl"))
	calls := 0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			exchange := mustParse(t, line)
			request := exchange.Get("request_body")
			if exchange.Get("kind").Str() == "side" || request.Get("previous_response_id").Exists() {
				continue
			}
			if events := transcribe(messages.Conversation{}, request); strings.Contains(events, "gap unreadable") || strings.Contains(events, "result orphan") {
				t.Errorf("%s:\n%s", path, events)
			}
			tools := messages.ListDeclaredTools(request)
			for _, item := range messages.History(request) {
				m := messages.Decode(item)
				tools = append(tools, m.Tools...)
				for _, call := range m.Calls {
					calls++
					if len(tools) > 0 && !slices.Contains(tools, call.Name) {
						t.Errorf("%s: %s is not among %q", path, call.Name, tools)
					}
				}
			}
		}
	}
	if calls == 0 {
		t.Error("the samples have no call")
	}
}
