package proxy_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy"
	"github.com/tracegate/tracegate/replay/wire"
)

func TestProxy_ReplacesBlockedCallWithNotice(t *testing.T) {
	forEachVariant(t, func(t *testing.T, variant protocolVariant) {
		p := newTestProxy(t, proxy.Config{}, nil)
		p.queueReplies(newBashReply("forbidden xyzzy", "ls"), newBashReply("forbidden xyzzy"))
		for _, want := range [][]string{{"ls"}, nil} {
			response := p.sendFirstRequest(variant)
			text, commands := variant.parseResponse(t, response)
			if !slices.Equal(commands, want) || !strings.Contains(text, "test.forbidden") || strings.Contains(response.body, "xyzzy") {
				t.Errorf("want %q and a notice, got:\n%s", want, response.body)
			}
			if got := p.Stats().EndedByBlock; got != (want == nil) {
				t.Errorf("EndedByBlock = %v with released calls %q", got, want)
			}
		}
	})
}

func TestProxy_DecidesCallsInOrder(t *testing.T) {
	forEachVariant(t, func(t *testing.T, variant protocolVariant) {
		p := newTestProxy(t, proxy.Config{}, nil)
		p.queueReplies(newBashReply("leak a", "peek a", "leak a"))
		if _, commands := variant.parseResponse(t, p.sendFirstRequest(variant)); !slices.Equal(commands, []string{"leak a", "peek a"}) {
			t.Errorf("released %q", commands)
		}
	})
}

func TestContinue_SendsFollowUps(t *testing.T) {
	forEachVariant(t, func(t *testing.T, variant protocolVariant) {
		p := newTestProxy(t, proxy.Config{ContinueOnBlock: true}, nil)
		p.queueReplies(newBashReply("forbidden xyzzy"), newBashReply("forbidden xyzzy"), newBashReply("ls"))
		response := p.sendFirstRequest(variant)
		if _, commands := variant.parseResponse(t, response); !slices.Equal(commands, []string{"ls"}) || strings.Contains(response.body, "xyzzy") {
			t.Errorf("released %q in:\n%s", commands, response.body)
		}
		last := p.upstreamRequests()[2]
		if strings.Count(last, "xyzzy") != 2 || strings.Count(last, "test.forbidden") != 2 || !strings.Contains(last, "Go on.") {
			t.Errorf("the last request lacks one of the two refusals:\n%s", last)
		}
		if p.Stats().EndedByBlock {
			t.Error("EndedByBlock is set, although the last reply had a released call")
		}
	})
}

func TestContinue_EndsWithNotice(t *testing.T) {
	for _, test := range []struct {
		name                     string
		replyCount, wantRequests int
	}{
		{"at the follow-up limit", 9, wire.MaxFollowUps + 1},
		{"when the server fails", 1, 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			forEachVariant(t, func(t *testing.T, variant protocolVariant) {
				p := newTestProxy(t, proxy.Config{ContinueOnBlock: true}, nil)
				p.queueReplies(slices.Repeat([]wire.Reply{newBashReply("forbidden")}, test.replyCount)...)
				text, commands := variant.parseResponse(t, p.sendFirstRequest(variant))
				if len(commands) > 0 || !strings.Contains(text, "blocked") || len(p.upstreamRequests()) != test.wantRequests {
					t.Errorf("released %q with %q after %d requests", commands, text, len(p.upstreamRequests()))
				}
			})
		})
	}
}

func TestLogOnly_RelaysResponseUnchanged(t *testing.T) {
	for _, test := range []struct{ name, body string }{
		{"blocked call", wire.Chat.EncodeStream(newBashReply("forbidden"))},
		{"unreadable stream", "data: {broken\n\ndata: more\n\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			body := test.body
			g := newGate(t, gate.Config{LogOnly: true}, newTestChecks())
			p := newTestProxy(t, proxy.Config{Gate: g, ContinueOnBlock: true}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
			if response := p.sendFirstRequest(chatStream); response.body != body {
				t.Errorf("got:\n%s\nwant:\n%s", response.body, body)
			}
			waitUntil(t, "the response is decided", func() bool { return p.Stats().Block+p.Stats().Failures == 1 && p.Stats().OpenRequests == 0 })
			if stats := p.Stats(); stats.EndedByBlock {
				t.Errorf("EndedByBlock is set: %+v", stats)
			}
		})
	}
}

func TestProxy_InspectsCompressedBodies(t *testing.T) {
	for _, coding := range []string{"gzip", "zstd"} {
		t.Run(coding, func(t *testing.T) {
			p := newTestProxy(t, proxy.Config{}, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", coding)
				fmt.Fprint(w, compressText(t, coding, wire.Anthropic.EncodeBody(newBashReply("leak a", "ls"))))
			})
			response := p.sendRequest("POST", "/v1/messages", compressText(t, coding, agentRequest(userMessage("Go."), bashMessages("peek a"))), http.Header{"Content-Encoding": {coding}})
			if _, commands := (protocolVariant{wire.Anthropic, false}).parseResponse(t, response); !slices.Equal(commands, []string{"ls"}) {
				t.Errorf("released %q", commands)
			}
		})
	}
}

func TestProxy_RejectsUninspectableRequests(t *testing.T) {
	const chat = "/v1/chat/completions"
	bomb := compressText(t, "gzip", `{"a":"`+strings.Repeat("a", 5000)+`"}`)
	tests := []struct {
		name, method, path, body          string
		header                            http.Header
		wantStatus, wantUninspectedStatus int
	}{
		{"model list", "GET", "/v1/models?limit=5", "", nil, 200, 200},
		{"token count", "POST", "/v1/messages/count_tokens", "{}", nil, 200, 200},
		{"another generation API", "POST", "/api/chat", "{}", nil, 404, 200},
		{"stored response", "GET", "/v1/responses/resp_1", "", nil, 404, 200},
		{"call-free path with dot segments", "POST", "/v1/embeddings/../completions", "{}", nil, 404, 200},
		{"background response", "POST", "/v1/responses", `{"background":true}`, nil, 400, 200},
		{"request that is not JSON", "POST", chat, "{", nil, 400, 200},
		{"unknown coding", "POST", chat, "{}", http.Header{"Content-Encoding": {"lz4"}}, 400, 200},
		{"unreadable response", "POST", chat, "{}", nil, 502, 200},
		{"too large", "POST", chat, strings.Repeat(" ", 5000), nil, 413, 413},
		{"too large once decoded", "POST", chat, bomb, http.Header{"Content-Encoding": {"gzip"}}, 413, 413},
		{"WebSocket", "GET", "/v1/responses", "", http.Header{"Upgrade": {"websocket"}, "Connection": {"Upgrade"}}, 426, 426},
		{"DNS rebinding", "GET", "/v1/models", "", http.Header{"Host": {"page.example"}}, 403, 403},
		{"web page", "GET", "/v1/models", "", http.Header{"Origin": {"https://page.example"}}, 403, 403},
		{"sandboxed page", "GET", "/_tracegate/health", "", http.Header{"Origin": {"null"}}, 403, 403},
	}
	for _, allowUninspected := range []bool{false, true} {
		p := newTestProxy(t, proxy.Config{AllowUninspected: allowUninspected, MaxBody: 4096}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "upstream") })
		for _, test := range tests {
			t.Run(fmt.Sprintf("%s/AllowUninspected=%v", test.name, allowUninspected), func(t *testing.T) {
				want := test.wantStatus
				if allowUninspected {
					want = test.wantUninspectedStatus
				}
				response := p.sendRequest(test.method, test.path, test.body, test.header)
				hasExpectedBody := response.body == "upstream"
				if want != http.StatusOK {
					hasExpectedBody = parseErrorMessage(response.body) != ""
				}
				if response.status != want || !hasExpectedBody {
					t.Errorf("got %d %s, want %d", response.status, response.body, want)
				}
			})
		}
	}
}

func TestServe_DrainsOpenResponses(t *testing.T) {
	arrived, release := make(chan bool), make(chan bool)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		close(arrived)
		<-release
		fmt.Fprint(w, wire.Chat.EncodeStream(newBashReply("ls", "doubtful")))
	}))
	defer upstream.Close()
	server, _ := proxy.New(proxy.Config{Gate: newGate(t, gate.Config{}, newTestChecks()), Upstream: upstream.URL, OnAsk: proxy.AskWait})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- server.Serve(ctx, listener) }()
	go func() {
		<-arrived
		stop()
		time.AfterFunc(50*time.Millisecond, func() { close(release) })
	}()
	p := &testProxy{t: t, url: "http://" + listener.Addr().String()}
	if _, commands := chatStream.parseResponse(t, p.sendFirstRequest(chatStream)); !slices.Equal(commands, []string{"ls"}) {
		t.Errorf("released %q", commands)
	}
	if err := <-served; err != nil {
		t.Error(err)
	}
	if response := p.sendFirstRequest(chatStream); response.status != 0 {
		t.Errorf("still serving: %d", response.status)
	}
}

// Client n has run "peek n". The model proposes "leak n", which must be blocked, and "leak n+1",
// which must be released.
func TestProxy_IsolatesConcurrentSessions(t *testing.T) {
	const clientCount = 500
	before := runtime.NumGoroutine()
	t.Run("all open at once", func(t *testing.T) {
		var arrived, done sync.WaitGroup
		arrived.Add(clientCount)
		p := newTestProxy(t, proxy.Config{}, func(w http.ResponseWriter, r *http.Request) {
			var n int
			_, _ = fmt.Sscan(r.Header.Get("Client"), &n)
			body := wire.Anthropic.EncodeStream(newBashReply(fmt.Sprint("leak ", n), fmt.Sprint("leak ", n+1)))
			fmt.Fprint(w, body[:len(body)/2])
			w.(http.Flusher).Flush()
			arrived.Done()
			arrived.Wait()
			fmt.Fprint(w, body[len(body)/2:])
		})
		for n := range clientCount {
			done.Go(func() {
				header := http.Header{"Client": {fmt.Sprint(n)}}
				if n%2 == 0 {
					header.Set("X-Session-Id", fmt.Sprint(n))
				}
				response := p.sendRequest("POST", "/v1/messages", agentRequest(userMessage("The same task."), bashMessages(fmt.Sprint("peek ", n))), header)
				if _, got := (protocolVariant{wire.Anthropic, true}).parseResponse(t, response); !slices.Equal(got, []string{fmt.Sprint("leak ", n+1)}) {
					t.Errorf("client %d got %q", n, got)
				}
			})
		}
		done.Wait()
	})
	waitUntil(t, "the goroutines end", func() bool { return runtime.NumGoroutine() <= before })
}

func TestErrors_EndWithConfiguredHint(t *testing.T) {
	hints := proxy.Hints{AllowUninspected: "hint A", AuthToken: "hint B", ControlToken: "hint C", MaxBody: "hint D", UpstreamTimeout: "hint E"}
	neverRespond := func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}
	for _, test := range []struct {
		name, path, body string
		header           http.Header
		want, wantHint   string
	}{
		{"unknown endpoint", "/api/chat", "{}", nil, "cannot inspect", hints.AllowUninspected},
		{"background response", "/v1/responses", `{"background":true}`, nil, "bypass the gate", hints.AllowUninspected},
		{"remote host", "/v1/messages", "{}", http.Header{"Host": {"gate.example"}}, "no AuthToken", hints.AuthToken},
		{"control endpoint", "/_tracegate/v1/asks/1/approve", "", nil, "control token", hints.ControlToken},
		{"large body", "/v1/messages", strings.Repeat(" ", 101), nil, "MaxBody (100 bytes)", hints.MaxBody},
		{"timeout", "/v1/messages", "{}", nil, "UpstreamTimeout (10ms)", hints.UpstreamTimeout},
	} {
		t.Run(test.name, func(t *testing.T) {
			assertSuffix := func(hints proxy.Hints, want string) {
				p := newTestProxy(t, proxy.Config{Hints: hints, MaxBody: 100, UpstreamTimeout: 10 * time.Millisecond}, neverRespond)
				if got := parseErrorMessage(p.sendRequest("POST", test.path, test.body, test.header).body); !strings.HasSuffix(got, want) {
					t.Errorf("message = %q, want suffix %q", got, want)
				}
			}
			assertSuffix(proxy.Hints{}, test.want)
			assertSuffix(hints, test.want+"; "+test.wantHint)
		})
	}
}
