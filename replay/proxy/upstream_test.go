package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy"
)

func TestProxy_RejectsUpstreamRedirect(t *testing.T) {
	p := newTestProxy(t, proxy.Config{}, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	})
	if response := p.sendFirstRequest(chatStream); response.status != http.StatusBadGateway {
		t.Errorf("%d %s", response.status, response.body)
	}
}

func TestUpstream_JoinsPathAndQuery(t *testing.T) {
	for _, test := range []struct{ basePath, requestURI, want string }{
		{"", "/v1/models?a=%2F", "/v1/models?a=%2F"},
		{"/v1", "/v1/models", "/v1/models"},
		{"/v1/", "/models", "/v1/models"},
		{"/api/v1", "/v1/models", "/api/v1/models"},
		{"/api", "/v1/models", "/api/v1/models"},
		{"/openai?version=2", "/openai/models?a=1", "/openai/models?version=2&a=1"},
	} {
		t.Run(test.basePath+" + "+test.requestURI, func(t *testing.T) {
			p := newTestProxy(t, proxy.Config{Upstream: test.basePath}, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) })
			if response := p.sendRequest("GET", test.requestURI, "", nil); response.body != test.want {
				t.Errorf("got %s, want %s", response.body, test.want)
			}
		})
	}
}

func TestUpstream_UnreachableGivesProtocolError(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	p, err := proxy.New(proxy.Config{Gate: newGate(t, gate.Config{}, newTestChecks()), Upstream: closed.URL})
	if err != nil {
		t.Fatal(err)
	}
	proxyServer := httptest.NewServer(p)
	defer proxyServer.Close()
	forEachVariant(t, func(t *testing.T, variant protocolVariant) {
		response := (&testProxy{t: t, url: proxyServer.URL}).sendFirstRequest(variant)
		if want := variant.EncodeErrorBody(502, parseErrorMessage(response.body)) + "\n"; response.status != 502 || response.body != want || !strings.Contains(want, "cannot be reached") {
			t.Errorf("%d %s", response.status, response.body)
		}
	})
}

func TestUpstream_FailureDropsBufferedCall(t *testing.T) {
	for _, test := range []struct {
		name string
		fail func(*http.Request)
	}{
		{"connection reset", func(*http.Request) { panic(http.ErrAbortHandler) }},
		{"timeout", func(r *http.Request) { <-r.Context().Done() }},
		{"early EOF", func(*http.Request) {}},
	} {
		t.Run(test.name, func(t *testing.T) {
			forEachVariant(t, func(t *testing.T, variant protocolVariant) {
				t.Parallel()
				p := newTestProxy(t, proxy.Config{UpstreamTimeout: 300 * time.Millisecond}, func(w http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body)
					body := variant.EncodeBody(newBashReply("touch a.marker xyzzy"))
					if variant.stream {
						body = variant.EncodeStream(newBashReply("touch a.marker xyzzy"))
					}
					head, _, _ := strings.Cut(body, "xyzzy")
					fmt.Fprint(w, head)
					w.(http.Flusher).Flush()
					test.fail(r)
				})
				response := p.sendFirstRequest(variant)
				if strings.Contains(response.body, "Bash") || !strings.Contains(response.body, `"error"`) || !strings.Contains(response.body, "tracegate: ") {
					t.Errorf("%d %s", response.status, response.body)
				}
			})
		})
	}
}
