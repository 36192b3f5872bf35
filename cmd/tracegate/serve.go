package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	liveview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/live"
	proxyview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/proxy"
	"github.com/tracegate/tracegate/replay/proxy"
)

type serveCommand struct {
	URL    string `arg:"" optional:"" help:"The model server. With --replay there is none."`
	Port   string `arg:"" optional:"" help:"The PORT or HOST:PORT to listen on (default: 127.0.0.1:8787)."`
	Format string `enum:"text,json" default:"text" help:"How each call is printed: ${enum}. On a terminal, text is a live view."`

	AuthToken        string `group:"Access" placeholder:"TOKEN" help:"Serve only clients that send this as X-Tracegate-Token or as their API key. Required for any address except loopback."`
	RequireSignature bool   `group:"Access" help:"Drop each request whose body is not signed; see 'tracegate sign'."`
	Recipient        string `group:"Access" default:"tracegate" placeholder:"NAME" help:"The name that requests must be signed for (default: tracegate)."`

	Proxy flags.Proxy `embed:""`
}

func (*serveCommand) Help() string {
	return `Relays the OpenAI Chat, OpenAI Responses, Anthropic and Gemini APIs. Text streams immediately; a tool call is buffered until the gate has decided, and a blocked one becomes a notice. API keys are relayed, unless TRACEGATE_UPSTREAM_API_KEY contains the real one.

Examples:

	tracegate serve https://api.anthropic.com
	ANTHROPIC_BASE_URL=http://127.0.0.1:8787 claude

	tracegate serve http://localhost:8000/v1 9000 --on-block continue --record traces
	tracegate serve --replay trajectory.json`
}

func (c *serveCommand) Run(app *cli.App) error {
	upstream, address, err := c.parseAddresses()
	if err != nil {
		return err
	}
	server, err := c.Proxy.Listen(app, address, upstream)
	if err != nil {
		return err
	}
	defer server.Close()
	ctx, stop := context.WithCancel(app.Ctx)
	defer stop()
	server.Config.AuthToken, server.Config.OnStop = c.AuthToken, stop
	if c.RequireSignature {
		if server.Config.Verifier, err = state.NewVerifier(c.Recipient, server.Config.Gate.Config().Journal); err != nil {
			return err
		}
	}
	server.Record.Command, server.Record.LogPath = "serve", os.Getenv(daemon.LogPathVariable)
	if server.Record.LogPath != "" {
		server.Record.Command = "start"
	}
	if c.Format == "text" && liveview.IsSupported(app.Stdout) {
		return c.serveWithScreen(ctx, app, server)
	}
	feed := liveview.NewFeed(&server.Config, func(event liveview.Event) { c.printEvent(app, event) })
	if err := server.Open(); err != nil {
		return err
	}
	app.Logf("tracegate is listening on %s, in front of %s", server.Record.URL, server.Record.Upstream)
	app.Logf("%s", proxyview.FormatUsage(server.Record.URL))
	c.Proxy.PrintWarning(app)
	return serveUntilDone(ctx, app, server, feed)
}

// parseAddresses returns the model server's URL, which is empty with --replay, and the address to
// listen on.
func (c *serveCommand) parseAddresses() (upstream, address string, err error) {
	const usageHint = "use `tracegate serve URL [PORT]` or `tracegate serve --replay TRACE [PORT]`"
	upstream, address = c.URL, c.Port
	if !strings.Contains(upstream, "://") && address == "" {
		upstream, address = "", upstream
	}
	if (upstream == "") == (c.Proxy.Replay == "") {
		return "", "", hint.Wrap(errors.New("expected either a model server's URL, which starts with http:// or https://, or --replay"), usageHint)
	}
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + cmp.Or(address, "8787")
	}
	host, port, _ := net.SplitHostPort(address) // on error the port is empty, which is rejected next
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", "", hint.Wrap(errors.New("expected a port from 0 to 65535, or HOST:PORT"), usageHint)
	}
	if !proxy.IsLoopbackHost(host) && c.AuthToken == "" {
		return "", "", hint.Wrap(fmt.Errorf("other machines could reach %s, so it needs --auth-token", address),
			"set TRACEGATE_AUTH_TOKEN to a long random value, or listen on 127.0.0.1")
	}
	return upstream, address, nil
}

// serveWithScreen serves with the full-screen view until ctx is done or the user quits. The
// terminal is restored before the proxy drains.
func (c *serveCommand) serveWithScreen(ctx context.Context, app *cli.App, server *daemon.Server) error {
	if c.Proxy.OnAsk == "auto" && render.IsTerminal(app.Stdin) {
		server.Config.OnAsk = proxy.AskWait
	}
	screen := &liveview.Screen{In: app.Stdin, Out: app.Stdout}
	feed := liveview.NewFeed(&server.Config, screen.AddEvent)
	if err := server.Open(); err != nil {
		return err
	}
	c.Proxy.PrintWarning(app)
	header := liveview.Header{URL: server.Record.URL, Upstream: server.Record.Upstream, Warning: c.Proxy.FormatWarning(), StartTime: server.Record.StartTime}
	screenCtx, signalScreenClosed := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer signalScreenClosed()
		screen.Run(ctx, server.Proxy, header)
	}()
	err := serveUntilDone(screenCtx, app, server, feed)
	server.Config.OnStop()
	<-screenCtx.Done()
	return err
}

// serveUntilDone serves until ctx is done, closes feed, and prints a summary.
func serveUntilDone(ctx context.Context, app *cli.App, server *daemon.Server, feed *liveview.Feed) error {
	defer context.AfterFunc(ctx, func() {
		if openCount := server.Proxy.Stats().OpenRequests; openCount > 0 {
			app.Logf("Waiting for %s to finish...", render.FormatCount(int(openCount), "response"))
		}
	})()
	err := server.Serve(ctx)
	feed.Close()
	app.Logf("tracegate: %s", proxyview.FormatStats(server.Proxy.Stats()))
	return err
}

// printEvent prints one line for event. Write errors are ignored, so the proxy outlives its reader.
func (c *serveCommand) printEvent(app *cli.App, event liveview.Event) {
	switch {
	case event.Entry == nil:
		app.PrintError(errors.New(event.Error))
	case c.Format == "json":
		_ = render.WriteJSONLine(app.Stdout, event.Entry)
	default:
		fmt.Fprintln(app.Stdout, event.FormatLine())
	}
}
