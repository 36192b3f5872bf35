package proxy_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy"
	"github.com/tracegate/tracegate/replay/wire"
)

// A forbiddenCallTransport is a model server that answers every request with a forbidden call.
type forbiddenCallTransport struct{}

func (forbiddenCallTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	writeReply(w, r, "{}", newBashReply("forbidden marker"))
	return w.Result(), nil
}

// FuzzRequests sends two request bodies in one session. Neither may crash the gate or release the
// call.
func FuzzRequests(f *testing.F) {
	var paths []string
	for i, protocol := range wire.Protocols() {
		path, body := protocolVariant{protocol, false}.newFirstRequest()
		paths = append(paths, path)
		f.Add(uint8(i), body, agentRequest(userMessage("Look."), bashMessages("peek key"), userMessage(summaryWithPreamble)), "", "")
	}
	f.Add(uint8(1), `{"input":"Go."}`, `{"previous_response_id":"reply","input":[{"type":"function_call_output","call_id":"c0","output":"x"}]}`, "a", "")
	f.Add(uint8(2), agentRequest(userMessage("Look.")), auxiliaryRequest(userMessage("Look."), bashMessages("ls")), "a", "a")
	f.Add(uint8(2), agentRequest(userMessage("Look.")), agentRequest(userMessage("Help."), bashMessages("cd /tmp")), "b", "a")
	g := newGate(f, gate.Config{}, newTestChecks())
	f.Fuzz(func(t *testing.T, protocol uint8, first, second, session, parent string) {
		p, err := proxy.New(proxy.Config{
			Gate: g, Upstream: "http://model.invalid", Transport: forbiddenCallTransport{}, ContinueOnBlock: protocol >= 128,
			OnError: func(message secrets.Masked) {
				if strings.Contains(message.String(), "crashed") {
					t.Error(message)
				}
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		post := func(body, session, parent string) {
			r := httptest.NewRequest(http.MethodPost, "http://localhost"+paths[int(protocol)%len(paths)], strings.NewReader(body))
			r.Header = http.Header{"X-Session-Id": {session}, "X-Parent-Session-Id": {parent}}
			w := httptest.NewRecorder()
			p.ServeHTTP(w, r)
			blocked := w.Code == http.StatusOK && strings.Contains(w.Body.String(), "tracegate blocked")
			if strings.Contains(w.Body.String(), "marker") || !blocked && w.Code != http.StatusBadRequest {
				t.Errorf("%d %s", w.Code, w.Body)
			}
		}
		post(first, parent, "")
		post(second, session, parent)
	})
}
