package proxy_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/journal"
	"github.com/tracegate/tracegate/replay/proxy"
	"github.com/tracegate/tracegate/replay/sign"
)

func TestAuth_ChecksTokenAndReplacesKey(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), r.Header.Get(proxy.TokenHeader))
	}
	for _, test := range []struct {
		name, upstreamKey string
		header            http.Header
		want              testResponse
	}{
		{"token beside own key", "", http.Header{proxy.TokenHeader: {"pass"}, "X-Api-Key": {"own"}, "Host": {"gate.example"}}, testResponse{200, "own"}},
		{"token as key", "", http.Header{"Authorization": {"Bearer pass"}}, testResponse{200, ""}},
		{"bearer replaced", "real", http.Header{"Authorization": {"Bearer pass"}}, testResponse{200, "Bearer real"}},
		{"key replaced", "real", http.Header{"X-Api-Key": {"pass"}}, testResponse{200, "real"}},
		{"wrong token", "real", http.Header{"X-Api-Key": {"guess"}}, testResponse{status: 401}},
		{"control token", "real", http.Header{proxy.TokenHeader: {"control"}}, testResponse{status: 401}},
		{"no token", "", nil, testResponse{status: 401}},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newTestProxy(t, proxy.Config{AuthToken: "pass", ControlToken: "control", UpstreamKey: test.upstreamKey}, echo)
			if response := p.sendRequest("GET", "/v1/models", "", test.header); response.status != test.want.status || response.status == 200 && response != test.want {
				t.Errorf("got %v, want %v", response, test.want)
			}
		})
	}
}

func TestIsLoopback_RejectsHostsThatOtherMachinesReach(t *testing.T) {
	for _, test := range []struct {
		host string
		want bool
	}{
		{"127.0.0.1", true}, {"::1", true}, {"LocalHost.", true},
		{"0.0.0.0", false}, {"::", false}, {"", false}, {"10.0.0.1", false}, {"localhost.example", false},
	} {
		t.Run(test.host, func(t *testing.T) {
			if got := proxy.IsLoopbackHost(test.host); got != test.want {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestVerifier_RejectsUnsignedAlteredAndReplayedRequests(t *testing.T) {
	root, log := sign.RootKey("root"), &journal.Journal{Path: filepath.Join(t.TempDir(), "calls.jsonl")}
	verifier := &sign.Verifier{RootKey: root, Recipient: "model", AcceptedDir: t.TempDir(), Journal: log, Masker: secrets.NewMasker(nil)}
	p := newTestProxy(t, proxy.Config{Verifier: verifier}, nil)
	p.queueReplies(newBashReply("ls"), newBashReply("ls"))
	path, body := chatStream.newFirstRequest()
	key := root.DeriveKey("s", "planner")
	signed := http.Header{sign.HeaderName: {key.Sign("model", body, time.Now()).HeaderValue()}}
	statuses := fmt.Sprint(p.sendRequest("POST", path, body, nil).status, p.sendRequest("POST", path, body+" ", signed).status,
		p.sendRequest("POST", path, body, signed).status, p.sendRequest("POST", path, body, signed).status)
	entries, _ := os.ReadFile(log.Path)
	if statuses != "401 401 200 401" || len(p.upstreamRequests()) != 1 || strings.Count(string(entries), "\n") != 3 {
		t.Errorf("statuses %s, %d forwarded, journal:\n%s", statuses, len(p.upstreamRequests()), entries)
	}
	sealed, _ := key.Sign("model", "hello", time.Now()).EncodeEnvelope("hello")
	if response := p.sendRequest("POST", "/_tracegate/v1/verify", string(sealed), nil); response != (testResponse{200, "hello"}) {
		t.Errorf("verify: %v", response)
	}
}
