package proxy_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/replay/proxy"
)

func TestSink_MasksSecretsAndDoesNotBlockTraffic(t *testing.T) {
	posted := make(chan string)
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- string(body)
	}))
	defer sink.Close()
	p := newTestProxy(t, proxy.Config{SinkURL: sink.URL}, nil)
	const password = "Lp1Nc6" + "Hs3BdZq8"
	request := agentRequest(userMessage("Look."), bashMessagesWithID("t", "env", "DB_PASSWORD="+password))
	p.exchangeMessages(nil, request, newBashReply("forbidden "+githubToken, "echo "+password)) // returns while the webhook is still blocked
	for _, want := range []string{`"verdict":"block"`, `"verdict":"allow"`} {
		if body := <-posted; !strings.Contains(body, want) || strings.Contains(body, githubToken) || strings.Contains(body, password) {
			t.Errorf("want %s, masked: %s", want, body)
		}
	}
}
