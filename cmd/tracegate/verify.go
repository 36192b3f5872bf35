package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/replay/sign"
)

type verifyCommand struct {
	Payload flags.Payload `embed:""`
	MaxAge  time.Duration `default:"5m" help:"Drop a payload that is older than this; at most 24h."`
	Format  string        `enum:"text,json" default:"text" help:"text prints only the body; json also has the sender."`
	Journal flags.Journal `embed:""`
}

func (*verifyCommand) Help() string {
	return `Prints the body of a payload from "tracegate sign". One that is forged, altered, expired, replayed or for another recipient is dropped and journalled, with exit code 1. It needs the root key.

Example:

	tracegate verify --to deployer --session run-7 message.json`
}

func (c *verifyCommand) Run(app *cli.App) error {
	if c.MaxAge < time.Second || c.MaxAge > sign.MaxAgeLimit {
		return errors.New("--max-age: expected a duration from 1s to 24h")
	}
	payload, err := c.Payload.Read(app)
	if err != nil {
		return err
	}
	log, err := c.Journal.Open()
	if err != nil {
		return err
	}
	verifier, err := state.NewVerifier(c.Payload.To, log)
	if err != nil {
		return err
	}
	verifier.Session, verifier.MaxAge = c.Payload.Session, c.MaxAge
	signature, body := sign.DecodeEnvelope(payload)
	err = verifier.Verify(signature, body, time.Now())
	if _, isRejected := errors.AsType[sign.Rejection](err); isRejected {
		app.PrintError(fmt.Errorf("dropped: %w", err))
		return cli.ErrFindings
	} else if err != nil {
		return err
	}
	return c.printPayload(app, signature, body)
}

// printPayload writes body unchanged, or escaped if stdout is a terminal.
func (c *verifyCommand) printPayload(app *cli.App, signature sign.Signature, body string) (err error) {
	if c.Format == "json" {
		sealed, err := signature.EncodeEnvelope(body)
		if err != nil {
			return err
		}
		body = string(sealed) + "\n"
	}
	if !render.IsTerminal(app.Stdout) {
		_, err = io.WriteString(app.Stdout, body)
		return err
	}
	for line := range strings.Lines(body) {
		_, err = fmt.Fprintln(app.Stdout, render.Escape(strings.TrimRight(line, "\r\n")))
	}
	return err
}
