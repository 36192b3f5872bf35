package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	gateview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/gate"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/journal"
)

type allowCommand struct {
	ID      *int64         `arg:"" optional:"" help:"The journal entry of the call. Without one, the allowances are listed."`
	For     flags.Duration `placeholder:"AGE" help:"Expire the allowance after this duration, such as 1h or 7d (default: never)."`
	Revoke  bool           `help:"Revoke the allowance."`
	Format  string         `enum:"text,json" default:"text" help:"The format: ${enum}."`
	Journal flags.Journal  `embed:""`
}

func (*allowCommand) Help() string {
	return `An allowance covers the same call in the same directory, and only the checks that stopped it. Running gates apply it immediately.

Examples:

	tracegate allow 12
	tracegate allow 12 --for 1h
	tracegate allow 12 --revoke`
}

func (c *allowCommand) Run(app *cli.App) error {
	store, err := state.OpenAllowances()
	switch {
	case err != nil:
		return err
	case c.ID == nil && (c.Revoke || c.For != 0):
		return hint.Wrap(errors.New("expected the id of an entry"), "`tracegate inspect` lists the entries, and `tracegate allow` the allowances")
	case c.ID == nil:
		return c.listAllowances(app, store)
	case c.Revoke:
		return c.revokeAllowance(app, store)
	}
	return c.grantAllowance(app, store)
}

// grantAllowance stores an allowance for the entry c.ID, replacing any for the same call.
func (c *allowCommand) grantAllowance(app *cli.App, store journal.AllowanceStore) error {
	entry, err := c.Journal.ReadEntry(*c.ID)
	if err != nil {
		return err
	}
	now := time.Now()
	allowance, err := gate.NewAllowance(entry, now)
	if err != nil {
		return hint.Wrap(fmt.Errorf("entry %d: %w", entry.ID, err), "`tracegate inspect --verdict ask,block` lists the stopped calls")
	}
	if c.For != 0 {
		allowance.ExpiresAt = journal.NewUnixTime(now.Add(time.Duration(c.For)))
	}
	err = store.Update(journal.NewUnixTime(now), func(stored []journal.Allowance) []journal.Allowance {
		isSameCall := func(other journal.Allowance) bool { return other.Fingerprint == allowance.Fingerprint }
		return append(slices.DeleteFunc(stored, isSameCall), allowance)
	})
	if err != nil {
		return err
	}
	overridden := cmp.Or(strings.Join(allowance.CheckIDs, ", "), "the judge")
	heading := fmt.Sprintf("Allowed, despite %s. To undo: tracegate allow %d --revoke", overridden, entry.ID)
	return c.printAllowances(app, heading, []journal.Allowance{allowance})
}

func (c *allowCommand) revokeAllowance(app *cli.App, store journal.AllowanceStore) error {
	var revoked []journal.Allowance
	now := journal.NewUnixTime(time.Now())
	err := store.Update(now, func(stored []journal.Allowance) (remaining []journal.Allowance) {
		for _, allowance := range stored {
			if allowance.EntryID != *c.ID {
				remaining = append(remaining, allowance)
				continue
			}
			allowance.ExpiresAt = now
			revoked = append(revoked, allowance)
		}
		return remaining
	})
	if err != nil {
		return err
	}
	if len(revoked) == 0 {
		return hint.Wrap(fmt.Errorf("there is no allowance %d", *c.ID), "`tracegate allow` lists them")
	}
	return c.printAllowances(app, "Revoked.", revoked)
}

func (c *allowCommand) listAllowances(app *cli.App, store journal.AllowanceStore) error {
	allowances, err := store.Load(journal.NewUnixTime(time.Now()))
	if err != nil {
		return err
	}
	return c.printAllowances(app, render.FormatCount(len(allowances), "allowance")+".", allowances)
}

func (c *allowCommand) printAllowances(app *cli.App, heading string, allowances []journal.Allowance) error {
	return app.WriteStdout(func(w io.Writer, palette render.Palette) error {
		if c.Format == "json" {
			return render.WriteJSON(w, allowances)
		}
		if _, err := fmt.Fprintln(w, render.Escape(heading)); err != nil || len(allowances) == 0 {
			return err
		}
		return gateview.WriteAllowances(w, palette, allowances)
	})
}
