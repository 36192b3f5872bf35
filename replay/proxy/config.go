package proxy

import (
	"cmp"
	"net/http"
	"time"

	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/sign"
)

// The defaults for the zero fields of a [Config].
const (
	DefaultAskTimeout        = 120 * time.Second
	DefaultUpstreamTimeout   = 10 * time.Minute
	DefaultDrainTimeout      = 30 * time.Second
	DefaultHeartbeatInterval = 2 * time.Second
	DefaultMaxBody           = 128 << 20
	DefaultMaxSessions       = 1024
)

// AskPolicy is the policy for a call whose verdict is ask.
type AskPolicy string

// The policies. The zero value acts as AskBlock.
const (
	AskBlock AskPolicy = "block"
	AskWait  AskPolicy = "wait" // wait for [Proxy.Answer], and block after AskTimeout
	AskAllow AskPolicy = "allow"
)

// Config configures a [Proxy]. Gate and Upstream are required. Any other zero field selects its
// default or disables its feature.
type Config struct {
	// Gate decides the calls. If it is in log-only mode, no body is changed.
	Gate *gate.Gate

	// Upstream is the model server's URL, with or without a path such as /v1.
	Upstream string
	// Routes maps names to the URLs of further model servers. Each is served under [RoutePrefix]
	// followed by its name.
	Routes map[string]string
	// Transport sends the requests to the model servers. A replay.Model is a transport that needs
	// no server.
	Transport http.RoundTripper
	// UpstreamKey replaces the clients' API keys in requests to Upstream, so that an agent needs no
	// valid key.
	UpstreamKey string
	// UpstreamTimeout limits the wait for the response headers, and for each read of the body.
	UpstreamTimeout time.Duration

	// OnAsk selects what happens to a call whose verdict is ask.
	OnAsk AskPolicy
	// AskTimeout limits the wait for approval under [AskWait].
	AskTimeout time.Duration
	// ContinueOnBlock sends a follow-up request with the notices when all calls of a reply were refused.
	ContinueOnBlock bool
	// AllowUninspected relays the endpoints, requests and responses that cannot be inspected.
	AllowUninspected bool

	// AuthToken is the token that clients must send, in [TokenHeader] or as their API key. If it is
	// empty, only requests with a loopback Host header are served.
	AuthToken string
	// ControlToken authorizes the endpoints that list and answer asks and that stop the proxy. No
	// agent may have it.
	ControlToken string
	// OnStop enables the stop endpoint, which calls it.
	OnStop func()
	// Verifier must accept the signature of each request before it is forwarded.
	Verifier *sign.Verifier

	// SinkURL is the URL of a webhook to which each decision is posted.
	SinkURL string
	// RecordDir is the directory in which each session is written as masked ATIF.
	RecordDir string

	// OnDecision is called with each final decision. Like the next two callbacks, it is called
	// concurrently, and the request waits until it returns.
	OnDecision func(*gate.Decision)
	// OnAskPending is called with each call that starts to wait for approval.
	OnAskPending func(Ask)
	// OnError is called with the masked message of each error.
	OnError func(secrets.Masked)

	// Hints are appended to the errors that a change of configuration would prevent.
	Hints Hints

	// MaxBody limits the bytes in a decompressed request or response body.
	MaxBody int64
	// MaxSessions limits the sessions in memory. The least recently used is evicted.
	MaxSessions int
	// HeartbeatInterval is the interval between heartbeats while a streamed call is buffered.
	HeartbeatInterval time.Duration
	// DrainTimeout is the time that [Proxy.Serve] gives open responses to finish on shutdown.
	DrainTimeout time.Duration
}

func (c *Config) applyDefaults() {
	c.AskTimeout = cmp.Or(c.AskTimeout, DefaultAskTimeout)
	c.UpstreamTimeout = cmp.Or(c.UpstreamTimeout, DefaultUpstreamTimeout)
	c.DrainTimeout = cmp.Or(c.DrainTimeout, DefaultDrainTimeout)
	c.HeartbeatInterval = cmp.Or(c.HeartbeatInterval, DefaultHeartbeatInterval)
	c.MaxBody = cmp.Or(c.MaxBody, DefaultMaxBody)
	c.MaxSessions = cmp.Or(c.MaxSessions, DefaultMaxSessions)
	if c.Transport == nil {
		c.Transport = newTransport()
	}
}

// Hints tell a person how to change a setting of the program that runs the proxy, such as "raise
// --max-body". The proxy's errors reach that person as text, through a harness or through
// [Config.Failed], so the program cannot add a hint afterwards. Each field is named after the field
// of [Config] that the error is about, and an empty field adds nothing.
type Hints struct {
	AllowUninspected string
	AuthToken        string
	ControlToken     string
	MaxBody          string
	UpstreamTimeout  string
}
