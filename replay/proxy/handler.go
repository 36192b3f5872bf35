package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/tracegate/tracegate/replay/wire"
)

var (
	errWebSocket       = errors.New("WebSockets cannot be inspected; use HTTP")
	errUnknownEndpoint = errors.New("this endpoint could return a tool call that the gate cannot inspect")
)

// ServeHTTP authorizes and routes a request. It writes errors in the format of the client's protocol.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The path that is forwarded must be the one that was classified.
	if cleanPath := path.Clean("/" + r.URL.Path); cleanPath != strings.TrimSuffix(r.URL.Path, "/") {
		r.URL.Path, r.URL.RawPath = cleanPath, ""
	}
	protocol := wire.DetectProtocol(r.Method, r.URL.Path)
	err := p.checkAccess(r)
	if err == nil {
		err = p.routeRequest(w, r, protocol)
	}
	if err == nil || r.Context().Err() != nil {
		return
	}
	if !errors.Is(err, errWebSocket) { // expected: Codex tries a WebSocket first
		p.reportError(fmt.Errorf("%s %.200s: %w", r.Method, r.URL.Path, err))
	}
	if httpErr, ok := errors.AsType[*httpError](err); ok {
		message := p.config.Gate.Masker().Mask("tracegate: " + err.Error()).String()
		writeError(w, cmp.Or(protocol, wire.GuessClientProtocol(r)), httpErr.status, message)
	}
}

// routeRequest serves r from the proxy's own API, relays it, inspects it, or rejects it. protocol
// is nil unless r requests a model reply.
func (p *Proxy) routeRequest(w http.ResponseWriter, r *http.Request, protocol wire.Protocol) error {
	switch {
	case strings.HasPrefix(r.URL.Path, APIPrefix):
		p.apiMux.ServeHTTP(w, r)
		return nil
	case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		// Only on this status does Codex fall back to HTTP immediately.
		return &httpError{http.StatusUpgradeRequired, errWebSocket}
	case protocol == nil && !wire.IsCallFreeEndpoint(r.Method, r.URL.Path) && !p.allowsUninspected():
		return &httpError{http.StatusNotFound, withHint(errUnknownEndpoint, p.config.Hints.AllowUninspected)}
	}
	body, err := p.readRequestBody(r)
	if err != nil {
		return err
	}
	if protocol == nil {
		return p.relayRequest(w, r, body)
	}
	return p.inspectRequest(w, r, protocol, body)
}

func (p *Proxy) allowsUninspected() bool { return p.config.AllowUninspected || p.logOnly }
