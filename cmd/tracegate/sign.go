package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/replay/sign"
)

type signCommand struct {
	Payload  flags.Payload `embed:""`
	From     string        `placeholder:"NAME" help:"The sender."`
	Header   bool          `xor:"output" help:"Print only the value of an X-Tracegate-Signature header, for 'serve --require-signature'."`
	IssueKey bool          `xor:"output" help:"Print the sender's own key, for its TRACEGATE_SENDER_KEY, and sign nothing."`
}

func (*signCommand) Help() string {
	return `An agent signs with TRACEGATE_SENDER_KEY, which is valid for one name in one session. The operator issues those keys from the root key: TRACEGATE_SIGN_KEY, else one created on first use. Do not give the root key to the agents.

Example:

	export TRACEGATE_SENDER_KEY=$(tracegate sign --issue-key --session run-7 --from planner)
	echo 'Deploy build 41.' | tracegate sign --to deployer | tracegate verify --to deployer`
}

func (c *signCommand) Run(app *cli.App) error {
	key, err := c.loadSenderKey()
	if err != nil {
		return err
	}
	if c.IssueKey {
		_, err = fmt.Fprintln(app.Stdout, key.Export())
		return err
	}
	body, err := c.Payload.Read(app)
	if err != nil {
		return err
	}
	signature := key.Sign(c.Payload.To, string(body), time.Now())
	line := []byte(signature.HeaderValue())
	if !c.Header {
		if line, err = signature.EncodeEnvelope(string(body)); err != nil {
			return err
		}
	}
	_, err = app.Stdout.Write(append(line, '\n'))
	return err
}

// loadSenderKey returns the key in $TRACEGATE_SENDER_KEY, else the one that the root key derives
// for --from and --session.
func (c *signCommand) loadSenderKey() (sign.SenderKey, error) {
	const variable = state.SenderKeyVariable
	session := c.Payload.Session
	if issued := os.Getenv(variable); issued != "" {
		key, err := sign.ParseSenderKey(issued)
		if err != nil {
			return key, hint.Wrap(fmt.Errorf("%s: %w", variable, err), "`tracegate sign --issue-key` prints one")
		}
		if cmp.Or(c.From, key.Sender) != key.Sender || cmp.Or(session, key.Session) != key.Session {
			return key, hint.Wrap(fmt.Errorf("%s is for another sender or session", variable), "omit --from and --session")
		}
		return key, nil
	}
	if c.From == "" || session == "" {
		return sign.SenderKey{}, hint.Wrap(errors.New("the sender or the session is missing"), "pass --from and --session, or set "+variable)
	}
	root, err := state.LoadRootKey()
	return root.DeriveKey(session, c.From), err
}
