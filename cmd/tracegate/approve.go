package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	gateview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/gate"
	proxyview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/proxy"
)

// approvalFlags select a call that awaits approval, for approve and deny.
type approvalFlags struct {
	ID      int64  `arg:"" optional:"" help:"The call's id. Without one, the waiting calls are listed."`
	ProxyID int    `name:"proxy" placeholder:"ID" help:"The call's proxy, if several have a call with that id."`
	Format  string `enum:"text,json" default:"text" help:"The output's format: ${enum}."`
}

type (
	approveCommand struct{ approvalFlags }
	denyCommand    struct{ approvalFlags }
)

func (*approveCommand) Help() string {
	return `A call waits while its proxy has the live view or --on-ask wait. An approval applies once; "tracegate allow" creates a persistent exception.

Examples:

	tracegate approve
	tracegate approve 41`
}

func (*denyCommand) Help() string { return "Example:\n\n\ttracegate deny 41" }

func (c *approveCommand) Run(app *cli.App) error { return c.answerCall(app, "approve", "Approved") }
func (c *denyCommand) Run(app *cli.App) error    { return c.answerCall(app, "deny", "Denied") }

// answerCall applies action to the selected call and prints confirmation, or lists the pending
// calls if none is selected.
func (f *approvalFlags) answerCall(app *cli.App, action, confirmation string) error {
	proxies, err := listProxies(app)
	if err != nil {
		return err
	}
	calls := f.findPendingCalls(app, proxies)
	errNotPending := hint.Wrap(fmt.Errorf("no call %d is waiting", f.ID),
		fmt.Sprintf("`tracegate %s` lists the waiting calls; `tracegate allow %d` allows a blocked call next time", action, f.ID))
	switch {
	case f.ID == 0:
		return f.printPendingCalls(app, calls)
	case len(calls) == 0:
		return errNotPending
	case len(calls) > 1:
		return hint.Wrap(fmt.Errorf("several proxies have a call %d", f.ID), "choose one with --proxy")
	}
	pending := calls[0]
	owner := proxies[slices.IndexFunc(proxies, func(p daemon.Proxy) bool { return p.ID == pending.ProxyID })]
	if err := owner.AnswerCall(app.Ctx, pending.ID, action); errors.Is(err, daemon.ErrNotFound) {
		return errNotPending
	} else if err != nil {
		return err
	}
	if f.Format == "json" {
		return render.WriteJSON(app.Stdout, pending)
	}
	_, err = fmt.Fprintf(app.Stdout, "%s %d: %s  %s\n",
		confirmation, pending.ID, render.Escape(pending.Call.Tool), gateview.SummarizeArguments(pending.Call.Arguments, 80))
	return err
}

// findPendingCalls returns the calls that the flags select. A proxy that does not respond causes a
// warning.
func (f *approvalFlags) findPendingCalls(app *cli.App, proxies []daemon.Proxy) (calls []daemon.PendingCall) {
	for _, p := range proxies {
		if f.ProxyID != 0 && p.ID != f.ProxyID {
			continue
		}
		proxyCalls, err := p.ListPendingCalls(app.Ctx)
		if err != nil {
			app.Warnf("%v", err)
		}
		calls = append(calls, proxyCalls...)
	}
	return slices.DeleteFunc(calls, func(call daemon.PendingCall) bool { return f.ID != 0 && call.ID != f.ID })
}

func (f *approvalFlags) printPendingCalls(app *cli.App, calls []daemon.PendingCall) error {
	if f.Format == "json" {
		return render.WriteJSON(app.Stdout, calls)
	}
	if len(calls) == 0 {
		app.Logf("No call is waiting.")
	}
	return app.WriteStdout(func(w io.Writer, palette render.Palette) error { return proxyview.WritePendingCalls(w, palette, calls) })
}
