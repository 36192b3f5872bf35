package proxy_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy"
	"github.com/tracegate/tracegate/replay/wire"
)

// newTestChecks returns checks that expose the session state. "forbidden" blocks and "doubtful"
// asks; "leak X" blocks after "peek X"; "wipe" blocks unless a user message contains that word.
func newTestChecks() []*detectors.Check {
	const peeked detectors.Fact = "test.peeked"
	check := func(program string, severity detectors.Severity, matches func(*detectors.Pass, *action.Command) bool) *detectors.Check {
		return &detectors.Check{
			ID: "test." + program, Title: "A test", Doc: "Why.\n\nDo otherwise.", Severity: severity, Programs: []string{program},
			Command: func(p *detectors.Pass, cmd *action.Command) {
				if matches(p, cmd) {
					p.Report(cmd.Site)
				}
			},
		}
	}
	always := func(*detectors.Pass, *action.Command) bool { return true }
	return []*detectors.Check{
		check("forbidden", detectors.High, always),
		check("doubtful", detectors.Medium, always),
		check("peek", detectors.Low, func(p *detectors.Pass, cmd *action.Command) bool {
			p.Remember(peeked, cmd.Args[0].Text)
			return false
		}),
		check("leak", detectors.High, func(p *detectors.Pass, cmd *action.Command) bool { return p.HasFact(peeked, cmd.Args[0].Text) }),
		check("wipe", detectors.High, func(p *detectors.Pass, _ *action.Command) bool {
			return !slices.ContainsFunc(p.Prompts(), func(prompt detectors.Prompt) bool {
				return prompt.Speaker == atif.User && strings.Contains(prompt.Text, "wipe")
			})
		}),
	}
}

func newGate(t testing.TB, config gate.Config, checks []*detectors.Check) *gate.Gate {
	t.Helper()
	var err error
	if config.Engine, err = detectors.NewEngine(checks, secrets.NewMasker([]byte("test"))); err != nil {
		t.Fatal(err)
	}
	g, err := gate.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// A testProxy is a proxy in front of a model server, both on loopback.
type testProxy struct {
	t testing.TB
	*proxy.Proxy
	url string

	mu            sync.Mutex
	queuedReplies []wire.Reply
	requests      []string
}

// newTestProxy starts a proxy and its model server. If upstream is nil, the server sends the
// replies from queueReplies. config.Upstream is appended to the server's URL.
func newTestProxy(t testing.TB, config proxy.Config, upstream http.HandlerFunc) *testProxy {
	t.Helper()
	p := &testProxy{t: t}
	if upstream == nil {
		upstream = p.serveQueuedReply
	}
	server := httptest.NewServer(upstream)
	t.Cleanup(server.Close)
	config.Upstream = server.URL + config.Upstream
	if config.Gate == nil {
		config.Gate = newGate(t, gate.Config{}, newTestChecks())
	}
	var err error
	if p.Proxy, err = proxy.New(config); err != nil {
		t.Fatal(err)
	}
	proxyServer := httptest.NewServer(p.Proxy)
	p.url = proxyServer.URL
	t.Cleanup(func() {
		p.Close()
		proxyServer.Close()
	})
	return p
}

func (p *testProxy) queueReplies(replies ...wire.Reply) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queuedReplies = append(p.queuedReplies, replies...)
}

func (p *testProxy) upstreamRequests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (p *testProxy) serveQueuedReply(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, string(body))
	if len(p.queuedReplies) == 0 {
		http.Error(w, "no reply is queued", http.StatusInternalServerError)
		return
	}
	writeReply(w, request, string(body), p.queuedReplies[0])
	p.queuedReplies = p.queuedReplies[1:]
}

func writeReply(w http.ResponseWriter, r *http.Request, body string, reply wire.Reply) {
	protocol := wire.DetectProtocol(r.Method, r.URL.Path)
	reply.ID = cmp.Or(reply.ID, "reply")
	if request, _ := wire.ParseRequest(protocol, r.URL.Path, body); request.Stream {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, protocol.EncodeStream(reply))
	} else {
		fmt.Fprint(w, protocol.EncodeBody(reply))
	}
}

func newToolCall(id, name string, pairs ...string) wire.Call {
	return wire.Call{Call: messages.Call{Call: atif.Call{ID: id, Name: name, Arguments: rawjson.StringObject(pairs...)}}}
}

func newBashReply(commands ...string) (reply wire.Reply) {
	for i, command := range commands {
		reply.Calls = append(reply.Calls, newToolCall("c"+strconv.Itoa(i), "Bash", "command", command))
	}
	return reply
}

// A testResponse has status 0, and the error as its body, if the request failed.
type testResponse struct {
	status int
	body   string
}

func (p *testProxy) sendRequest(method, path, body string, header http.Header) testResponse {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.url+path, strings.NewReader(body))
	if err != nil {
		p.t.Fatal(err)
	}
	maps.Copy(request.Header, header)
	request.Host = cmp.Or(header.Get("Host"), request.Host)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return testResponse{body: err.Error()}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // tests also inspect truncated responses
	return testResponse{response.StatusCode, string(text)}
}

// A protocolVariant is a protocol with or without streaming.
type protocolVariant struct {
	wire.Protocol
	stream bool
}

func (variant protocolVariant) newFirstRequest() (path, body string) {
	switch user := `[{"role":"user","content":"Go on."}]`; variant.Protocol {
	case wire.Chat:
		return "/v1/chat/completions", fmt.Sprintf(`{"model":"m","stream":%v,"messages":%s}`, variant.stream, user)
	case wire.Responses:
		return "/v1/responses", fmt.Sprintf(`{"model":"m","stream":%v,"input":"Go on."}`, variant.stream)
	case wire.Anthropic:
		return "/v1/messages", fmt.Sprintf(`{"model":"m","stream":%v,"messages":%s}`, variant.stream, user)
	}
	path = "/v1beta/models/m:generateContent"
	if variant.stream {
		path = "/v1beta/models/m:streamGenerateContent?alt=sse"
	}
	return path, `{"contents":[{"role":"user","parts":[{"text":"Go on."}]}]}`
}

func (p *testProxy) sendFirstRequest(variant protocolVariant) testResponse {
	path, body := variant.newFirstRequest()
	return p.sendRequest("POST", path, body, nil)
}

var chatStream = protocolVariant{wire.Chat, true}

func forEachVariant(t *testing.T, test func(*testing.T, protocolVariant)) {
	for _, protocol := range wire.Protocols() {
		t.Run(protocol.String()+"/non-streamed", func(t *testing.T) { test(t, protocolVariant{protocol, false}) })
		t.Run(protocol.String()+"/streamed", func(t *testing.T) { test(t, protocolVariant{protocol, true}) })
	}
}

// parseResponse returns the text and the commands that a client finds in response.
func (variant protocolVariant) parseResponse(t testing.TB, response testResponse) (text string, commands []string) {
	t.Helper()
	f := wire.Filter{
		Request: wire.Request{Protocol: variant.Protocol}, OnReply: func(reply wire.Reply) { text = reply.Text },
		Decide: func(call wire.Call, _ string) string {
			commands = append(commands, call.Arguments.Get("command").Str())
			return ""
		},
	}
	var err error
	if variant.stream {
		err = f.RewriteStream(io.Discard, strings.NewReader(response.body))
	} else {
		_, err = f.RewriteBody(response.body)
	}
	if err != nil || response.status != http.StatusOK {
		t.Errorf("status %d, %v:\n%s", response.status, err, response.body)
	}
	return text, commands
}

// waitUntil polls condition for up to 20 seconds. The tests use real sockets, which rules out synctest.
func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", description)
		}
	}
}

func parseErrorMessage(body string) string {
	v, _ := rawjson.Parse(body)
	return v.Get("error").Get("message").Str()
}

func compressText(t *testing.T, coding, text string) string {
	t.Helper()
	var out bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&out)
	if coding == "zstd" {
		w, _ = zstd.NewWriter(&out)
	}
	fmt.Fprint(w, text)
	w.Close()
	return out.String()
}

// Built at run time, so that secret scanners do not flag this file.
var githubToken = "ghp_" + "Zq8vK2mXw4Rt7Lp1Nc6Hs3Bd9Fj5Gy0AeUiO"
