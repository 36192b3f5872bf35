package chaos

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/journal"
	"github.com/tracegate/tracegate/replay/proxy"
)

// An environment is one scenario's own proxy, model server and journal. The scenario may modify
// gateConfig and proxyConfig until it calls startProxy.
type environment struct {
	ctx         context.Context
	dir         string
	gateConfig  gate.Config
	proxyConfig proxy.Config

	proxyURL       string
	transport      *http.Transport
	closers        []io.Closer
	forwardedCount atomic.Int64 // requests that reached the model server

	// inFlight is read-locked by each request until the proxy's handler returns. In log-only mode that
	// is after the client has received its response.
	inFlight sync.RWMutex

	mu             sync.Mutex
	latestDecision gate.Decision
}

// runInEnvironment calls run with a new environment for d, then stops its servers and removes its
// files.
func runInEnvironment(ctx context.Context, d Deployment, run func(*environment) error) error {
	dir, err := os.MkdirTemp("", "tracegate-chaos-")
	if err != nil {
		return err
	}
	env := &environment{ctx: ctx, dir: dir, gateConfig: d.Gate, transport: &http.Transport{}}
	env.gateConfig.Journal, env.gateConfig.JournalAll = &journal.Journal{Path: filepath.Join(dir, "calls.jsonl")}, true
	env.gateConfig.Dir, env.gateConfig.Home = cmp.Or(d.Gate.Policy.Workspace, "/home/dev/project"), "/home/dev"
	// A heartbeat while a slow judge is deciding would count as a change to the response.
	env.proxyConfig = proxy.Config{AllowUninspected: d.AllowUninspected, OnDecision: env.recordDecision, HeartbeatInterval: time.Hour}
	if d.OnAsk == proxy.AskAllow {
		env.proxyConfig.OnAsk = d.OnAsk
	}
	err = run(env)
	env.transport.CloseIdleConnections()
	for _, closer := range env.closers {
		closer.Close()
	}
	env.inFlight.Lock()
	defer env.inFlight.Unlock()
	return errors.Join(err, os.RemoveAll(dir))
}

func (env *environment) recordDecision(d *gate.Decision) {
	env.mu.Lock()
	defer env.mu.Unlock()
	env.latestDecision = *d
}

func (env *environment) loadLatestDecision() gate.Decision {
	env.mu.Lock()
	defer env.mu.Unlock()
	return env.latestDecision
}

// startServer serves handler on loopback until the scenario ends, and returns its URL.
func (env *environment) startServer(handler http.Handler) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	env.closers = append(env.closers, server)
	go func() { _ = server.Serve(listener) }() // a failure surfaces as a client error
	return "http://" + listener.Addr().String(), nil
}

// startProxy starts the proxy, with model as its upstream server.
func (env *environment) startProxy(model http.Handler) (err error) {
	env.proxyConfig.Upstream, err = env.startServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		env.forwardedCount.Add(1)
		model.ServeHTTP(w, r)
	}))
	if err != nil {
		return err
	}
	env.proxyConfig.Gate, err = gate.New(env.gateConfig)
	if err != nil {
		return err
	}
	p, err := proxy.New(env.proxyConfig)
	if err != nil {
		return err
	}
	env.closers = append(env.closers, p)
	env.proxyURL, err = env.startServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		env.inFlight.RLock()
		defer env.inFlight.RUnlock()
		p.ServeHTTP(w, r)
	}))
	return err
}

// A response is what a harness would receive.
type response struct {
	status int
	body   string
}

func (env *environment) postRequest(path, body string, header http.Header) (response, error) {
	request, err := http.NewRequestWithContext(env.ctx, http.MethodPost, env.proxyURL+path, strings.NewReader(body))
	if err != nil {
		return response{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	maps.Copy(request.Header, header)
	httpResponse, err := env.transport.RoundTrip(request)
	if err != nil {
		return response{}, err
	}
	defer httpResponse.Body.Close()
	text, err := io.ReadAll(httpResponse.Body)
	return response{httpResponse.StatusCode, string(text)}, err
}

// readJournal waits for the in-flight requests and returns the journal's content.
func (env *environment) readJournal() (string, error) {
	env.inFlight.Lock()
	defer env.inFlight.Unlock()
	content, err := os.ReadFile(env.gateConfig.Journal.Path)
	return string(content), err
}
