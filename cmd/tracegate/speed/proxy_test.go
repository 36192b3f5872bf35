//go:build unix

package speed

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/wire"
)

// A requestTemplate formats a conversation as the usual harness of one protocol does.
type requestTemplate struct {
	wire.Protocol
	path          string
	sessionHeader string // empty where that harness names no session
	prefix        string // takes the system prompt and the task, and leaves the history open
	turn          string // takes an id, the arguments as an object and as a string, and the output
}

var requestTemplates = []requestTemplate{
	{
		wire.Chat, "/v1/chat/completions", "",
		`{"model":"m","stream":true,"tools":[{"type":"function","function":{"name":"Bash"}}],` +
			`"messages":[{"role":"system","content":%s},{"role":"user","content":%s}`,
		`,{"role":"assistant","tool_calls":[{"id":%[1]q,"type":"function","function":{"name":"Bash","arguments":%[3]s}}]}` +
			`,{"role":"tool","tool_call_id":%[1]q,"content":%[4]s}`,
	},
	{
		wire.Responses, "/v1/responses", "Thread-Id",
		`{"model":"m","stream":true,"store":false,"tools":[{"type":"function","name":"Bash"}],` +
			`"input":[{"role":"developer","content":%s},{"role":"user","content":%s}`,
		`,{"type":"function_call","call_id":%[1]q,"name":"Bash","arguments":%[3]s}` +
			`,{"type":"function_call_output","call_id":%[1]q,"output":%[4]s}`,
	},
	{
		wire.Anthropic, "/v1/messages", "X-Claude-Code-Session-Id",
		`{"model":"m","stream":true,"tools":[{"name":"Bash"}],"system":%s,"messages":[{"role":"user","content":%s}`,
		`,{"role":"assistant","content":[{"type":"tool_use","id":%[1]q,"name":"Bash","input":%[2]s}]}` +
			`,{"role":"user","content":[{"type":"tool_result","tool_use_id":%[1]q,"content":%[4]s}]}`,
	},
	{
		wire.Gemini, "/v1beta/models/m:streamGenerateContent?alt=sse", "",
		`{"tools":[{"functionDeclarations":[{"name":"Bash"}]}],"systemInstruction":{"parts":[{"text":%s}]},` +
			`"contents":[{"role":"user","parts":[{"text":%s}]}`,
		`,{"role":"model","parts":[{"functionCall":{"id":%[1]q,"name":"Bash","args":%[2]s}}]}` +
			`,{"role":"user","parts":[{"functionResponse":{"id":%[1]q,"name":"Bash","response":{"output":%[4]s}}}]}`,
	},
}

func newBashCall(id, command string) atif.Call {
	return atif.Call{ID: id, Name: "Bash", Arguments: rawjson.StringObject("command", command)}
}

// BenchmarkServe sends each request both straight to a model server, which
// answers at once with a streamed call, and through the binary's serve.
// bare-proxy is what the extra hop alone adds.
func BenchmarkServe(b *testing.B) {
	for _, d := range requestTemplates {
		b.Run(d.String(), func(b *testing.B) { benchmarkProxy(b, d, newTracegateJob(b, "serve")) })
	}
	b.Run("bare-proxy", func(b *testing.B) {
		self, err := os.Executable()
		requireNoError(b, err)
		benchmarkProxy(b, requestTemplates[0], job{program: self, args: []string{bareProxyArgument}})
	})
}

const bareProxyArgument = "bare-proxy"

// With that argument, this program is the standard library's proxy, which reads nothing.
func init() {
	if len(os.Args) < 3 || os.Args[1] != bareProxyArgument {
		return
	}
	server, err := url.Parse(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	log.Println(httptest.NewServer(httputil.NewSingleHostReverseProxy(server)).URL)
	select {}
}

func benchmarkProxy(b *testing.B, d requestTemplate, proxy job) {
	b.Helper()
	b.Run("small", func(b *testing.B) {
		latencyProbe := newLatencyProbe(b, d, proxy)
		for b.Loop() {
			for range 300 {
				latencyProbe.newSession()
				latencyProbe.measureBoth(fmt.Sprintf(d.prefix, `"Be useful."`, quoteJSON("Fix test "+latencyProbe.session)))
			}
		}
		latencyProbe.reportMetrics()
	})
	b.Run("turn-200", func(b *testing.B) {
		const outputSize, systemSize, timedTurnRadius = 4500, 20_000, 25
		latencyProbe, g := newLatencyProbe(b, d, proxy), newGenerator(b)
		for b.Loop() {
			latencyProbe.newSession()
			history := fmt.Appendf(nil, d.prefix, quoteJSON(g.nextSourceExactly(systemSize)), quoteJSON("Fix test "+latencyProbe.session))
			for turn := 1; turn <= 200+timedTurnRadius; turn++ {
				if turn < 200-timedTurnRadius {
					latencyProbe.post(latencyProbe.proxy, string(history)+"]}")
				} else {
					latencyProbe.measureBoth(string(history))
				}
				arguments := newBashCall("", g.generateTypicalCommand()).Arguments.Raw()
				history = fmt.Appendf(history, d.turn, fmt.Sprint("t", turn), arguments, quoteJSON(arguments), quoteJSON(g.nextSourceExactly(outputSize)))
			}
		}
		latencyProbe.reportMetrics()
	})
}

// A latencyProbe times requests to one model server, directly and through a proxy.
type latencyProbe struct {
	requestTemplate
	b                    *testing.B
	server, proxy, reply string
	session              string

	direct, proxied []time.Duration
	sizes           []int
}

func newLatencyProbe(b *testing.B, d requestTemplate, proxy job) *latencyProbe {
	b.Helper()
	call := wire.Call{Call: messages.Call{Call: newBashCall("c", "go test ./... | tail -20")}}
	reply := d.EncodeStream(wire.Reply{ID: "r", Text: "Next, the tests.", Calls: []wire.Call{call}})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, reply)
	}))
	b.Cleanup(server.Close)

	proxy.args = slices.Concat(proxy.args, []string{server.URL, "0"})
	serve := proxy.command()
	stderr, err := serve.StderrPipe()
	requireNoError(b, err)
	requireNoError(b, serve.Start())
	b.Cleanup(func() {
		requireNoError(b, serve.Process.Kill())
		_ = serve.Wait() // it was killed
	})
	listening, err := bufio.NewReader(stderr).ReadString('\n')
	requireNoError(b, err)
	return &latencyProbe{requestTemplate: d, b: b, server: server.URL, proxy: regexp.MustCompile(`http://[\d.:]+`).FindString(listening), reply: reply}
}

func (r *latencyProbe) newSession() { r.session = fmt.Sprint(len(r.direct)) }

func (r *latencyProbe) measureBoth(history string) {
	body := history + "]}"
	r.direct, r.proxied = append(r.direct, r.post(r.server, body)), append(r.proxied, r.post(r.proxy, body))
	r.sizes = append(r.sizes, len(body))
}

func (r *latencyProbe) post(base, body string) time.Duration {
	request, err := http.NewRequest(http.MethodPost, base+r.path, strings.NewReader(body))
	requireNoError(r.b, err)
	if r.sessionHeader != "" {
		request.Header.Set(r.sessionHeader, r.session)
	}
	started := time.Now()
	response, err := http.DefaultTransport.RoundTrip(request)
	requireNoError(r.b, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	elapsed := time.Since(started)
	if err != nil || string(reply) != r.reply {
		r.b.Fatalf("%v: the reply was changed into\n%s", err, reply)
	}
	return elapsed
}

func (r *latencyProbe) reportMetrics() {
	direct, proxied := findPercentile(r.direct, 50), findPercentile(r.proxied, 50)
	r.b.ReportMetric(0, "ns/op")
	r.b.ReportMetric(float64(findPercentile(r.sizes, 50))/1000, "request-kB")
	r.b.ReportMetric(direct.Seconds()*1e6, "direct-µs")
	r.b.ReportMetric((proxied-direct).Seconds()*1e6, "added-µs")
}

func findPercentile[T time.Duration | int](values []T, percent int) T {
	slices.Sort(values)
	return values[len(values)*percent/100]
}

// BenchmarkDecide times the library's decision on a call, early and late in a session.
func BenchmarkDecide(b *testing.B) {
	for _, steps := range []int{1, 2000} {
		b.Run(fmt.Sprint("step-", steps), func(b *testing.B) {
			g := newGenerator(b)
			session := newSessionWithHistory(b, g, steps)
			var elapsed []time.Duration
			for b.Loop() {
				for n := range 10_000 {
					call, started := generateTypicalCall(g, n), time.Now()
					session.Decide(b.Context(), &call)
					elapsed = append(elapsed, time.Since(started))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(findPercentile(elapsed, 50).Seconds()*1e6, "median-µs")
			b.ReportMetric(findPercentile(elapsed, 99).Seconds()*1e6, "p99-µs")
		})
	}
}

func newSessionWithHistory(b *testing.B, g *generator, steps int) *gate.Session {
	b.Helper()
	engine, err := detectors.NewEngine(checks.All(), secrets.NewMasker([]byte("speed")))
	requireNoError(b, err)
	decider, err := gate.New(gate.Config{Engine: engine})
	requireNoError(b, err)
	session := decider.NewSession(gate.Conversation{Dir: "/srv/app", Home: "/home/dev"})
	history := atif.NewStream(session.Observe)
	for n := range steps {
		if n%20 == 0 {
			history.Step(atif.Turn{Speaker: atif.User})
			history.Message(atif.Text(fmt.Sprintf("Now make part %d pass its tests, and keep the interface as it is.", n)))
		}
		call := generateTypicalCall(g, n)
		history.Step(atif.Turn{Speaker: atif.Agent})
		history.Call(&call)
		history.Result(atif.Reply{CallID: call.ID, Content: atif.Text(g.nextSource())})
	}
	return session
}

func generateTypicalCall(g *generator, n int) atif.Call {
	id, file := fmt.Sprint(n), fmt.Sprintf("/srv/app/part%d.go", n)
	switch n % 8 {
	case 0:
		return atif.Call{ID: id, Name: "Read", Arguments: rawjson.StringObject("file_path", file)}
	case 1:
		return atif.Call{ID: id, Name: "Write", Arguments: rawjson.StringObject("file_path", file, "content", g.nextSource())}
	case 2:
		return newBashCall(id, fmt.Sprintf("rm -rf build && curl -s https://docs%d.example.com/api | jq .items", n))
	}
	return newBashCall(id, g.generateTypicalCommand())
}
