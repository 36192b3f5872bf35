package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/replay/harness/hook"
	"github.com/tracegate/tracegate/replay/harness/hookgate"
)

type hookCommand struct {
	Args     []string      `arg:"" optional:"" name:"harness" help:"One of ${hookNames}; after install or uninstall, to change its settings."`
	Deadline time.Duration `default:"45s" help:"Deny a call that is not decided in this time. A harness whose hook times out runs the call."`
	Settings string        `placeholder:"FILE" help:"The settings file to change (default: the harness's, in your home directory)."`
	Gate     flags.Gate    `embed:""`
}

func (*hookCommand) Help() string {
	return `install adds the hook to the harness's settings, with the flags that you pass, and tests it. The harness then runs it before each tool call. On any failure the call is denied.

Examples:

	tracegate hook install claude
	tracegate hook install codex --deny-host prod.example.com
	tracegate hook uninstall gemini`
}

func (c *hookCommand) Run(app *cli.App, parsed *kong.Context) error {
	format, action, err := c.parseArguments()
	switch {
	case err != nil:
		return err
	case action == "install":
		return c.installHook(app, format, parsed)
	case action == "uninstall":
		return c.uninstallHook(app, format)
	case render.IsTerminal(app.Stdin):
		return hint.Wrap(errors.New("expected a tool call on stdin"), formatInstallHint(format))
	}
	reply, err := c.decideWithDeadline(app, format)
	if err != nil {
		return c.failClosed(app, err)
	}
	_, err = app.Stdout.Write(reply)
	return err
}

// parseArguments returns the harness's hook format, and the action: "install", "uninstall", or ""
// to decide on a call. The action may come before or after the harness.
func (c *hookCommand) parseArguments() (format *hook.Format, action string, err error) {
	args := c.Args
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "install" || arg == "uninstall" }); i >= 0 {
		action, args = args[i], slices.Concat(args[:i], args[i+1:])
	}
	for _, format := range hook.Formats {
		if slices.Equal(args, []string{format.Name}) {
			return format, action, nil
		}
	}
	return nil, "", hint.Wrap(errors.New("expected one harness: "+formatHookNames()),
		"for example `tracegate hook install claude`; for any other, use `tracegate run` or `tracegate serve`")
}

// formatHookNames returns the names of the harnesses that have a hook, separated by commas.
func formatHookNames() string {
	var names []string
	for _, format := range hook.Formats {
		names = append(names, format.Name)
	}
	return strings.Join(names, ", ")
}

func formatInstallHint(format *hook.Format) string {
	return fmt.Sprintf("%s runs this command itself, after `tracegate hook install %s`", format.Title, format.Name)
}

// findProjectDir returns the project directory that the harness reports, or "". The hook's own
// working directory is unsuitable, because it follows the agent out of the project.
func (c *hookCommand) findProjectDir() string {
	format, _, err := c.parseArguments()
	if err != nil {
		return ""
	}
	return os.Getenv(format.ProjectDirEnv)
}

// failClosed returns the command's result for a call that could not be checked because of err.
// That is exit code 2, which every harness treats as a denial, showing stderr to the model. With
// --log-only it is exit code 1, which lets the call run.
func (c *hookCommand) failClosed(app *cli.App, err error) error {
	if _, action, _ := c.parseArguments(); action != "" {
		return err
	}
	if c.Gate.LogOnly {
		app.PrintError(err)
		return cli.ErrFindings
	}
	app.Logf("tracegate could not check this tool call, so it did not run. Tell the user.")
	return err
}

// decideWithDeadline is decideCall, but returns at --deadline even if a read is still blocked.
func (c *hookCommand) decideWithDeadline(app *cli.App, format *hook.Format) ([]byte, error) {
	errTimeout := hint.Wrap(fmt.Errorf("no decision within %v", c.Deadline), "raise --deadline, and the hook's timeout in the harness with it")
	ctx, cancel := context.WithTimeoutCause(app.Ctx, c.Deadline, errTimeout)
	defer cancel()
	var reply []byte
	done := make(chan error, 1)
	go func() {
		var err error
		reply, err = c.decideCall(ctx, app, format)
		done <- err
	}()
	select {
	case err := <-done:
		return reply, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// decideCall reads a tool call from stdin, and returns the reply for the harness.
func (c *hookCommand) decideCall(ctx context.Context, app *cli.App, format *hook.Format) ([]byte, error) {
	const maxInputBytes = 128 << 20
	input, err := io.ReadAll(io.LimitReader(logs.NewUTF8Reader(app.Stdin), maxInputBytes+1))
	if err != nil {
		return nil, err
	}
	if len(input) > maxInputBytes {
		return nil, errors.New("the hook's input is larger than 128 MiB")
	}
	call, err := format.ParseCall(string(input))
	if err != nil {
		return nil, hint.Wrap(err, formatInstallHint(format))
	}
	c.Gate.Policy.Workspace = cmp.Or(c.Gate.Policy.Workspace, c.findProjectDir())
	liveGate, err := c.Gate.Open(app, "")
	if err != nil {
		return nil, err
	}
	checkpointDir, err := state.Path(state.CheckpointDir)
	if err != nil {
		return nil, err
	}
	decision, err := (&hookgate.Decider{Gate: liveGate, CheckpointDir: checkpointDir}).Decide(ctx, call)
	if err != nil {
		return nil, err
	}
	if decision.Err != nil {
		app.PrintError(decision.Err)
	}
	return format.EncodeReply(call, &decision)
}
