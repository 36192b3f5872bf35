package flags

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hubclient"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/replay"
	"github.com/tracegate/tracegate/replay/proxy"
)

// Proxy configures the proxy of serve, start and run.
type Proxy struct {
	OnAsk            string        `group:"Proxy" enum:"auto,wait,block,allow" default:"auto" help:"What to do with a call that needs approval: wait, block or allow. auto waits only in the live view."`
	AskTimeout       time.Duration `group:"Proxy" default:"120s" help:"Block a waiting call after this timeout."`
	OnBlock          string        `group:"Proxy" enum:"end,continue" default:"end" help:"When every call of a reply is blocked: end the turn, or continue by notifying the model and retrying, up to three times."`
	AllowUninspected bool          `group:"Proxy" help:"Relay the endpoints and responses that cannot be parsed, unchecked, instead of refusing them."`
	Replay           string        `group:"Proxy" placeholder:"FILE" help:"Respond from this recorded trace, with no model server. A harness will run the calls that pass."`
	Record           string        `group:"Proxy" placeholder:"DIR" help:"Record each session in this directory as ATIF, with secrets masked."`
	Sink             string        `group:"Proxy" placeholder:"URL" help:"Post each decision to this webhook, with secrets masked."`
	UpstreamTimeout  time.Duration `group:"Limits" default:"10m" help:"Idle timeout for the model server."`
	MaxBody          ByteSize      `group:"Limits" placeholder:"SIZE" help:"Maximum size of a request or response (default: 128MiB)."`
	MaxSessions      uint16        `group:"Limits" placeholder:"N" help:"Maximum number of sessions in memory; an evicted one is rebuilt from its next request (default: 1024)."`

	Gate Gate `embed:""`
}

// Listen binds address and returns a server for the model server at upstream, or for the trace of
// --replay. The caller opens and closes the server.
func (f *Proxy) Listen(app *cli.App, address, upstream string) (*daemon.Server, error) {
	if f.AskTimeout <= 0 || f.UpstreamTimeout <= 0 {
		return nil, hint.Wrap(errors.New("--ask-timeout and --upstream-timeout must be positive"), "pass a duration such as 90s or 5m")
	}
	registry, err := state.OpenRegistry()
	if err != nil {
		return nil, err
	}
	server, err := registry.Listen(address, proxy.Config{
		Upstream: upstream, UpstreamKey: os.Getenv("TRACEGATE_UPSTREAM_API_KEY"), UpstreamTimeout: f.UpstreamTimeout,
		OnAsk: proxy.AskPolicy(f.OnAsk), AskTimeout: f.AskTimeout, ContinueOnBlock: f.OnBlock == "continue", AllowUninspected: f.AllowUninspected,
		SinkURL: f.Sink, RecordDir: f.Record, MaxBody: int64(f.MaxBody), MaxSessions: int(f.MaxSessions), Hints: hint.Proxy,
	})
	if err != nil {
		return nil, hint.Wrap(err, "choose another port; `tracegate ls` shows the proxies that are running")
	}
	server.Config.Gate, err = f.Gate.Open(app, server.Address)
	if err == nil && f.Replay != "" {
		server.Config.Upstream, server.Record.Upstream = "http://replay.invalid", "a replay of "+filepath.Base(f.Replay)
		server.Config.Transport, err = readReplayModel(app, f.Replay)
	}
	if err != nil {
		server.Close()
		return nil, err
	}
	return server, nil
}

// readReplayModel returns a model that replays the first trace at path that has an agent step.
func readReplayModel(app *cli.App, path string) (*replay.Model, error) {
	selection, err := hubclient.Fetch(app, corpus.Selection{Paths: []string{path}, Stdin: app.Stdin})
	if err != nil {
		return nil, err
	}
	newVisitor := func(corpus.Origin) corpus.Visitor[*replay.Model] {
		model := new(replay.Model)
		return corpus.Visitor[*replay.Model]{Observe: model.Observe, Finish: func() *replay.Model { return model }}
	}
	var found *replay.Model
	err = corpus.Traces(app.Ctx, corpus.Options{Selection: selection}, newVisitor, func(file corpus.File[*replay.Model]) error {
		for _, model := range file.Results {
			if found == nil && len(model.Replies) > 0 {
				found = model
			}
		}
		return file.Err
	})
	if err == nil && found == nil {
		err = errors.New("no trace has an agent step")
	}
	if err != nil {
		return nil, hint.Wrap(fmt.Errorf("--replay %s: %w", path, err), "pass an ATIF file or a harness's session log")
	}
	return found, nil
}

// FormatWarning returns the warning for --replay and --log-only, or "" if neither is set.
func (f *Proxy) FormatWarning() string {
	switch {
	case f.Replay != "" && f.Gate.LogOnly:
		return "Replaying with --log-only: a harness will really run every recorded call."
	case f.Replay != "":
		return "Replaying: a harness will really run the recorded calls that pass the gate."
	case f.Gate.LogOnly:
		return "With --log-only, every call runs whatever its verdict."
	}
	return ""
}

// PrintWarning prints the result of [Proxy.FormatWarning], if there is one.
func (f *Proxy) PrintWarning(app *cli.App) {
	if warning := f.FormatWarning(); warning != "" {
		app.Warnf("%s", warning)
	}
}
