// Package proxy is an HTTP reverse proxy that puts a gate between a harness and its model server.
//
// A [Proxy] is an [http.Handler]. It forwards the protocols of package wire, tracks each
// conversation in a gate session, and releases a tool call only after the gate has decided it. By
// default, a request or response that cannot be inspected gets an error and is not forwarded.
//
//	p, err := proxy.New(proxy.Config{Gate: g, Upstream: "https://api.anthropic.com"})
//	...
//	err = p.Serve(ctx, listener) // or give p to any http.Server, and Close it afterwards
package proxy

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/tracegate/tracegate/replay/proxy/internal/approvals"
	"github.com/tracegate/tracegate/replay/proxy/internal/masking"
	"github.com/tracegate/tracegate/replay/proxy/internal/metrics"
	"github.com/tracegate/tracegate/replay/proxy/internal/recorder"
	"github.com/tracegate/tracegate/replay/proxy/internal/sessions"
	"github.com/tracegate/tracegate/replay/proxy/internal/sink"
)

// A Proxy gates the tool calls in a model server's responses. It is safe for concurrent use.
type Proxy struct {
	config    Config
	upstreams map[string]*url.URL // by route name; "" is Config.Upstream
	logOnly   bool
	apiMux    *http.ServeMux

	// The errors for the configured limits, with their values and hints.
	maxBodyErr, upstreamTimeoutErr error

	sessions     *sessions.Store
	approvals    approvals.Queue
	counters     *metrics.Counters
	endedByBlock atomic.Bool
	masker       *masking.LearningMasker // shared by sink and recorder
	sink         *sink.Sink              // nil if disabled
	recorder     *recorder.Recorder      // nil if disabled
}

// New validates config, applies its defaults and returns a proxy. The caller must end it with
// [Proxy.Close], unless it calls [Proxy.Serve].
func New(config Config) (*Proxy, error) {
	if config.Gate == nil {
		return nil, errors.New("the proxy's Config.Gate is nil")
	}
	upstreams, err := parseUpstreams(config)
	if err != nil {
		return nil, err
	}
	config.applyDefaults()
	p := &Proxy{
		config:             config,
		upstreams:          upstreams,
		logOnly:            config.Gate.Config().LogOnly,
		maxBodyErr:         withHint(fmt.Errorf("%w (%d bytes)", errBodyTooLarge, config.MaxBody), config.Hints.MaxBody),
		upstreamTimeoutErr: withHint(fmt.Errorf("%w (%v)", errUpstreamTimeout, config.UpstreamTimeout), config.Hints.UpstreamTimeout),
		sessions:           sessions.NewStore(config.Gate, config.MaxSessions, apiKeyHeaders),
		counters:           metrics.NewCounters(),
		masker:             masking.New(config.Gate.Masker()),
	}
	p.apiMux = p.newAPIMux()
	if config.RecordDir != "" {
		p.recorder, err = recorder.New(recorder.Config{
			Dir: config.RecordDir, Profile: string(config.Gate.Config().Profile), Masker: p.masker, OnError: p.reportError,
		})
		if err != nil {
			return nil, err
		}
	}
	if config.SinkURL != "" {
		if _, err := parseHTTPURL("the sink", config.SinkURL); err != nil {
			return nil, err
		}
		p.sink = sink.Start(sink.Config{
			URL: config.SinkURL, Transport: newTransport(), Masker: p.masker,
			OnDrop: func() { p.counters.SinkDrops.Add(1) }, OnError: p.reportError,
		})
	}
	return p, nil
}

// Serve handles requests on listener until ctx is done. It then denies the calls that wait for
// approval, gives open responses DrainTimeout to finish, and closes the proxy.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: p, ReadHeaderTimeout: time.Minute, IdleTimeout: 10 * time.Minute, ErrorLog: log.New(errorLogWriter{p}, "", 0),
	}
	serveErr := make(chan error, 1)
	go func() { serveErr <- server.Serve(listener) }()
	select {
	case err := <-serveErr:
		return errors.Join(err, p.Close())
	case <-ctx.Done():
	}
	p.approvals.Close()
	drainCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), p.config.DrainTimeout)
	defer cancel()
	if server.Shutdown(drainCtx) != nil {
		p.reportError(fmt.Errorf("responses still open after DrainTimeout (%v) were closed", p.config.DrainTimeout))
		server.Close()
	}
	return p.Close()
}

// Close denies the calls that wait for approval, gives the sink up to three seconds to deliver its
// queue, and writes the recordings. It returns the error of those writes.
func (p *Proxy) Close() error {
	p.approvals.Close()
	p.sink.Close()
	if transport, ok := p.config.Transport.(*http.Transport); ok {
		transport.CloseIdleConnections()
	}
	return p.recorder.Flush()
}
