package proxy_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/replay/proxy"
)

func TestAPI_DecidesQueriesAndCountsThem(t *testing.T) {
	p := newTestProxy(t, proxy.Config{}, nil)
	query := func(command string) string {
		return fmt.Sprintf(`{"tool":"Bash","arguments":{"command":%q}}`+"\n", command)
	}
	lines := strings.Split(p.sendRequest("POST", "/_tracegate/v1/check", query("ls")+query("forbidden"), nil).body, "\n")
	if len(lines) != 3 || !strings.HasPrefix(lines[0], `{"verdict":"allow"`) || !strings.HasPrefix(lines[1], `{"verdict":"block"`) {
		t.Errorf("decisions: %q", lines)
	}
	for _, invalid := range []string{"", "{", `{"arguments":{}}`, query("ls") + "junk"} {
		if response := p.sendRequest("POST", "/_tracegate/v1/check", invalid, nil); response.status != http.StatusBadRequest {
			t.Errorf("%q: %v", invalid, response)
		}
	}
	p.queueReplies(newBashReply("forbidden"))
	p.sendFirstRequest(chatStream)
	metrics := p.sendRequest("GET", "/_tracegate/metrics", "", nil).body
	for _, want := range []string{`calls_total{verdict="block"} 2`, `requests_total{protocol="chat"} 1`, `decision_seconds_count 1`} {
		if !strings.Contains(metrics, "tracegate_"+want+"\n") {
			t.Errorf("no %s in:\n%s", want, metrics)
		}
	}
}
