package hub

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// An authTransport adds the token to each request for the endpoint's origin, including redirects.
// net/http would forward a header of the original request to subdomains, to other ports, and from
// https to http.
type authTransport struct {
	next     http.RoundTripper
	endpoint *url.URL
	token    string
}

func (s authTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if s.token != "" && isSameOrigin(req.URL, s.endpoint) {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+s.token)
	}
	return s.next.RoundTrip(req)
}

func isSameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

var errUnsafeRedirect = errors.New("more than 9 redirects, or a redirect that changes the method or origin of a write")

// checkRedirect lets a GET request be redirected anywhere. Other requests carry content, and may be
// redirected only within their origin and with the same method.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 10
	first := via[0]
	isRead := first.Method == http.MethodGet
	unchanged := next.Method == first.Method && isSameOrigin(next.URL, first.URL)
	if len(via) >= maxRedirects || !isRead && !unchanged {
		return errUnsafeRedirect
	}
	return nil
}

// idleTimeout is twice the minute that the Hub allows for a commit.
const idleTimeout = 2 * time.Minute

func newTransport() *http.Transport {
	dialer := net.Dialer{Timeout: 15 * time.Second}
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: 2 * maxConcurrentTransfers,
		IdleConnTimeout:     time.Minute,
		WriteBufferSize:     64 << 10,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return idleTimeoutConn{conn}, nil
		},
	}
}

// An idleTimeoutConn fails after idleTimeout without a read or write, however long the whole
// transfer takes.
type idleTimeoutConn struct{ net.Conn }

func (c idleTimeoutConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout)) // fails only on a closed connection, which Read reports
	return c.Conn.Read(p)
}

func (c idleTimeoutConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(idleTimeout))
	return c.Conn.Write(p)
}
