package daemon

import (
	"context"
	"crypto/rand"
	"net"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tracegate/tracegate/replay/proxy"
)

// A Server is a proxy in this process, with its listener and its entry in the registry. Config and
// Record may be modified until Open is called.
type Server struct {
	Config  proxy.Config
	Record  Proxy
	Address string       // the host:port at which a local client reaches the listener
	Proxy   *proxy.Proxy // set by Open

	registry   Registry
	listener   net.Listener
	unregister func()
}

// Listen binds address and returns a Server for proxyConfig, with a new control token. The caller
// must call Close.
func (r Registry) Listen(address string, proxyConfig proxy.Config) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	local := *listener.Addr().(*net.TCPAddr)
	if local.IP.IsUnspecified() {
		local.IP = net.IPv4(127, 0, 0, 1)
	}
	proxyConfig.ControlToken = rand.Text()
	return &Server{
		Config: proxyConfig, Address: local.String(), registry: r, listener: listener,
		Record: Proxy{PID: os.Getpid(), URL: "http://" + local.String(), StartTime: time.Now(), ControlToken: proxyConfig.ControlToken},
	}, nil
}

// Open creates the proxy and registers it, so that other commands can reach it.
func (s *Server) Open() (err error) {
	// A closed stdout pipe must not terminate the proxy.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if s.Proxy, err = proxy.New(s.Config); err != nil {
		return err
	}
	if upstream, err := url.Parse(s.Config.Upstream); err == nil && s.Record.Upstream == "" {
		// The user info and the query are omitted, because they may be credentials.
		s.Record.Upstream = s.Config.Gate.Masker().Mask(upstream.Scheme + "://" + upstream.Host + upstream.Path).String()
	}
	s.unregister, err = s.registry.Register(&s.Record)
	return err
}

// Serve handles requests until ctx is done and the open responses have drained.
func (s *Server) Serve(ctx context.Context) error { return s.Proxy.Serve(ctx, s.listener) }

// Close closes the listener and removes the server from the registry.
func (s *Server) Close() {
	s.listener.Close()
	if s.unregister != nil {
		s.unregister()
	}
}
