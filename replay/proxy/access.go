package proxy

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tracegate/tracegate/replay/sign"
)

// TokenHeader carries [Config.AuthToken] or [Config.ControlToken], so that a client can also send
// its own API key.
const TokenHeader = "X-Tracegate-Token"

// apiKeyHeaders are the headers in which clients send an API key. The last is Azure's.
var apiKeyHeaders = []string{"Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key"}

// desktopAppSchemes are the schemes that editors and other desktop applications send in Origin.
var desktopAppSchemes = []string{"vscode-file", "vscode-webview", "app", "tauri"}

var (
	errWebOrigin    = errors.New("the Origin header is a web page that is not on a loopback host")
	errRemoteHost   = errors.New("the Host header is not a loopback host, and the proxy has no AuthToken")
	errInvalidToken = errors.New("send the proxy's token in the " + TokenHeader + " header, or as the API key")
)

// checkAccess returns an httpError for a request from a web page, and for one that lacks the
// AuthToken. Without an AuthToken it requires a loopback Host header, which also defeats DNS
// rebinding. The health endpoint needs no token.
func (p *Proxy) checkAccess(r *http.Request) error {
	switch origin := r.Header.Get("Origin"); {
	case origin != "" && isForeignOrigin(origin):
		return &httpError{http.StatusForbidden, errWebOrigin}
	case p.config.AuthToken == "" && !IsLoopbackHost((&url.URL{Host: r.Host}).Hostname()):
		return &httpError{http.StatusForbidden, withHint(errRemoteHost, p.config.Hints.AuthToken)}
	case p.config.AuthToken == "", r.URL.Path == APIPrefix+"health", hasToken(r, p.config.AuthToken):
		return nil
	case strings.HasPrefix(r.URL.Path, APIPrefix) && hasToken(r, p.config.ControlToken):
		return nil
	}
	return &httpError{http.StatusUnauthorized, errInvalidToken}
}

// IsLoopbackHost reports whether host is "localhost" or a loopback IP address.
//
// It is stricter than package netloc, which classifies destinations and so counts 0.0.0.0 as this
// machine. A listener on 0.0.0.0 accepts connections from other machines.
func IsLoopbackHost(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(strings.TrimSuffix(host, "."), "localhost")
}

// isForeignOrigin reports whether origin is neither on a loopback host nor a desktop application.
func isForeignOrigin(origin string) bool {
	parsed, err := url.Parse(origin)
	if err != nil {
		return true
	}
	return !IsLoopbackHost(parsed.Hostname()) && !slices.Contains(desktopAppSchemes, parsed.Scheme)
}

// hasToken reports whether r has token in TokenHeader or in one of apiKeyHeaders.
func hasToken(r *http.Request, token string) bool {
	headerMatches := func(name string) bool { return matchesToken(r.Header.Get(name), token) }
	return headerMatches(TokenHeader) || slices.ContainsFunc(apiKeyHeaders, headerMatches)
}

// matchesToken compares headerValue, without a "Bearer " prefix, with token in constant time. An
// empty token matches nothing.
func matchesToken(headerValue, token string) bool {
	return token != "" && subtle.ConstantTimeCompare([]byte(strings.TrimPrefix(headerValue, "Bearer ")), []byte(token)) == 1
}

// verifySignature returns an httpError with status 401 if the Verifier rejects signature for body,
// and with status 500 if verification itself fails.
func (p *Proxy) verifySignature(signature sign.Signature, body string) error {
	err := p.config.Verifier.Verify(signature, body, time.Now())
	if err == nil {
		return nil
	}
	if _, rejected := errors.AsType[sign.Rejection](err); rejected {
		return &httpError{http.StatusUnauthorized, err}
	}
	return &httpError{http.StatusInternalServerError, err}
}
