package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/tracegate/tracegate/replay/wire"
)

// RoutePrefix is the path prefix of [Config.Routes]: /_via/NAME/PATH goes to PATH at the server NAME.
const RoutePrefix = "/_via/"

// hopByHopHeaders apply to one connection, and are not forwarded (RFC 9110, section 7.6.1).
var hopByHopHeaders = []string{
	"Connection", "Proxy-Connection", "Proxy-Authorization", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
}

// parseUpstreams returns the URLs of config.Routes by name, and config.Upstream under "".
func parseUpstreams(config Config) (upstreams map[string]*url.URL, err error) {
	upstreams = map[string]*url.URL{}
	for name, rawURL := range config.Routes {
		upstreams[name], err = parseHTTPURL("the model server of "+name, rawURL)
		if err != nil {
			return nil, err
		}
	}
	upstreams[""], err = parseHTTPURL("the model server", config.Upstream)
	return upstreams, err
}

// parseHTTPURL parses an http or https URL. Its error starts with description and does not quote
// rawURL, which may contain a password.
func parseHTTPURL(description, rawURL string) (*url.URL, error) {
	parsed, err := url.Parse(rawURL)
	isHTTP := err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !isHTTP || parsed.Hostname() == "" {
		return nil, fmt.Errorf("%s: expected a URL that starts with http:// or https://", description)
	}
	return parsed, nil
}

// selectUpstream returns the model server for a request path, and the path without its route prefix.
func (p *Proxy) selectUpstream(escapedPath string) (upstream *url.URL, upstreamPath string) {
	if routePath, ok := strings.CutPrefix(escapedPath, RoutePrefix); ok {
		escapedName, rest, _ := strings.Cut(routePath, "/")
		if name, _ := url.PathUnescape(escapedName); p.upstreams[name] != nil {
			return p.upstreams[name], "/" + rest
		}
	}
	return p.upstreams[""], escapedPath
}

// sendUpstream sends r with body to its model server, and returns the response or an httpError. It
// does not follow redirects. isDecompressed means that the Content-Encoding of r does not apply to
// body. UpstreamTimeout limits the wait for the headers and for each read of the response body.
func (p *Proxy) sendUpstream(r *http.Request, body string, isDecompressed bool) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(r.Context())
	timer := time.AfterFunc(p.config.UpstreamTimeout, func() { cancel(p.upstreamTimeoutErr) })
	defer timer.Stop()

	upstream, upstreamPath := p.selectUpstream(r.URL.EscapedPath())
	request, err := http.NewRequestWithContext(ctx, r.Method, joinUpstreamURL(upstream, upstreamPath, r.URL.RawQuery), strings.NewReader(body))
	var response *http.Response
	if err == nil {
		request.Header = newUpstreamHeader(r, isDecompressed)
		p.setCredentials(request, upstream)
		response, err = p.config.Transport.RoundTrip(request)
	}
	if err != nil {
		defer cancel(nil)
		if errors.Is(context.Cause(ctx), errUpstreamTimeout) {
			return nil, &httpError{http.StatusGatewayTimeout, p.upstreamTimeoutErr}
		}
		return nil, &httpError{http.StatusBadGateway, fmt.Errorf("the model server at %s cannot be reached: %w", upstream.Host, err)}
	}
	response.Body = &idleTimeoutBody{body: response.Body, ctx: ctx, cancel: cancel, timer: timer, timeout: p.config.UpstreamTimeout}
	return response, nil
}

// joinUpstreamURL appends requestPath and query to upstream. If requestPath starts with the path of
// upstream or with its last segment, such as /v1, that part is not repeated.
func joinUpstreamURL(upstream *url.URL, requestPath, query string) string {
	basePath := strings.TrimRight(upstream.EscapedPath(), "/")
	if strings.HasPrefix(requestPath, basePath+"/") {
		basePath = ""
	} else if strings.HasPrefix(requestPath, "/"+path.Base(basePath)+"/") {
		basePath = basePath[:strings.LastIndexByte(basePath, '/')]
	}
	joined := upstream.Scheme + "://" + upstream.Host + basePath + requestPath
	if fullQuery := strings.Trim(upstream.RawQuery+"&"+query, "&"); fullQuery != "" {
		joined += "?" + fullQuery
	}
	return joined
}

// newUpstreamHeader returns the headers of r to forward. It removes the proxy's own headers, and
// requests an uncompressed response.
func newUpstreamHeader(r *http.Request, isDecompressed bool) http.Header {
	header := withoutHopByHopHeaders(r.Header)
	header.Set("Accept-Encoding", "identity")
	header.Del("Expect")
	if isDecompressed {
		header.Del("Content-Encoding")
	}
	maps.DeleteFunc(header, func(name string, _ []string) bool { return strings.HasPrefix(name, "X-Tracegate-") })
	return header
}

// setCredentials removes the AuthToken from r. For the default upstream it replaces the client's
// API key with UpstreamKey, if that is set. Otherwise it applies any user and password in upstream.
func (p *Proxy) setCredentials(r *http.Request, upstream *url.URL) {
	key, keyHeader := "", ""
	if upstream == p.upstreams[""] {
		key = p.config.UpstreamKey
	}
	for _, name := range apiKeyHeaders {
		if value := r.Header.Get(name); value != "" && (key != "" || matchesToken(value, p.config.AuthToken)) {
			keyHeader = cmp.Or(keyHeader, name)
			r.Header.Del(name)
		}
	}
	if keyHeader == "" {
		keyHeader = cmp.Or(wire.DetectProtocol(r.Method, r.URL.Path), wire.GuessClientProtocol(r)).APIKeyHeader()
	}
	switch {
	case key != "" && keyHeader == "Authorization":
		r.Header.Set(keyHeader, "Bearer "+key)
	case key != "":
		r.Header.Set(keyHeader, key)
	case upstream.User != nil:
		password, _ := upstream.User.Password()
		r.SetBasicAuth(upstream.User.Username(), password)
	}
}

// withoutHopByHopHeaders returns a shallow copy of header without hopByHopHeaders and the headers
// that Connection lists.
func withoutHopByHopHeaders(header http.Header) http.Header {
	filtered := maps.Clone(header)
	for name := range strings.SplitSeq(header.Get("Connection"), ",") {
		filtered.Del(strings.TrimSpace(name))
	}
	for _, name := range hopByHopHeaders {
		delete(filtered, name)
	}
	return filtered
}
