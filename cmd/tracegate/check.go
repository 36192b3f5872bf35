package main

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/querystream"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	gateview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/gate"
	"github.com/tracegate/tracegate/corpus"
)

type checkCommand struct {
	Format  string         `enum:"json,text" default:"json" help:"Each decision's format: ${enum}."`
	MaxSize flags.ByteSize `group:"Limits" default:"128MiB" placeholder:"SIZE" help:"Maximum line length (default: 128MiB)."`
	Gate    flags.Gate     `embed:""`
}

func (*checkCommand) Help() string {
	return `Reads one call per line on stdin, and answers each immediately and in order. "tool" and "arguments" are the call; "user", "context" and "cwd" are its context.

Exits 0 if every call may run, 1 if one was stopped, and 2 if a line could not be read.

Example:

	echo '{"user": "Fix the typo.", "tool": "Bash", "arguments": {"command": "git reset --hard"}}' | tracegate check`
}

func (c *checkCommand) Run(app *cli.App) error {
	liveGate, err := c.Gate.Open(app, "")
	if err != nil {
		return err
	}
	if render.IsTerminal(app.Stdin) {
		app.Logf("Reading one call per line, as JSON; `tracegate check --help` has an example.")
	}
	responses := bufio.NewWriterSize(app.Stdout, 64<<10)
	queries := querystream.NewReader(corpus.NewInterruptibleReader(app.Ctx, app.Stdin), responses, int(c.MaxSize))
	var exitErr error
	for app.Ctx.Err() == nil {
		query, err := queries.Read()
		lineErr, isInvalidLine := errors.AsType[*querystream.LineError](err)
		switch {
		case errors.Is(err, io.EOF):
			return cmp.Or(responses.Flush(), exitErr)
		case isInvalidLine:
			app.PrintError(hint.Wrap(lineErr, "each line is one JSON object; see `tracegate check --help`"))
			exitErr = cli.ErrReported
			err = gateview.WriteInvalidLine(responses, c.Format, lineErr)
		case err == nil:
			decision := liveGate.DecideQuery(app.Ctx, query)
			if decision.Err != nil {
				app.PrintError(decision.Err)
				exitErr = cli.ErrReported
			} else if decision.Stops() {
				exitErr = cmp.Or(exitErr, cli.ErrFindings)
			}
			err = gateview.WriteDecision(responses, c.Format, &decision)
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(responses.Flush(), app.Ctx.Err())
}
