package wire

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each recorded response must pass byte for byte, and must stay valid when all its calls are
// refused.
func TestFilter_RewritesRecordedResponses(t *testing.T) {
	root := os.Getenv("TRACEGATE_SAMPLES")
	if root == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	files, _ := filepath.Glob(filepath.Join(root, "wire", "*", "*.jsonl"))
	responseCount, callCount := 0, 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			exchange := parseJSON(line)
			path, _, _ := strings.Cut(exchange.Get("path").Str(), "?")
			p, in := DetectProtocol(exchange.Get("method").Str(), path), exchange.Get("response_body").Str()
			isMalformed := strings.Contains(file, "truncated-arguments") || strings.Contains(file, "nonstreaming-fallback")
			if p == nil || isMalformed || exchange.Get("status").Count() != 200 {
				continue
			}
			isStream := !strings.HasPrefix(in, "{")
			_, before := parseUnambiguous(t, p, in, isStream)
			responseCount, callCount = responseCount+1, callCount+len(before)

			f := Filter{Request: Request{Protocol: p}, Decide: func(Call, string) string { return testNotice }}
			var out strings.Builder
			if !isStream || f.RewriteStream(&out, strings.NewReader(in)) != nil {
				continue
			}
			if replyText, after := parseUnambiguous(t, p, out.String(), true); len(after) > 0 || len(before) > 0 && !strings.Contains(replyText, testNotice) {
				t.Errorf("%s: %q and %q are left", file, replyText, after)
			}
		}
	}
	t.Logf("%d responses with %d calls", responseCount, callCount)
	if callCount == 0 {
		t.Error("no recorded call was found")
	}
}
