package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	checkview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/check"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
)

type checksCommand struct {
	ID     string      `arg:"" optional:"" help:"A check's id, a family such as tamper, or a substring of an id."`
	Format string      `enum:"text,json,markdown" default:"text" help:"The format: ${enum}."`
	Rules  flags.Rules `embed:""`
}

func (*checksCommand) Help() string {
	return `Examples:

	tracegate checks
	tracegate checks tamper.reward_write`
}

func (c *checksCommand) Run(app *cli.App) error {
	engine, err := c.Rules.NewEngine(state.NewEphemeralMasker())
	if err != nil {
		return err
	}
	if engine, err = checks.NewEngineWithPacks(engine, checks.Packs()); err != nil {
		return err
	}
	selected := filterChecks(engine, func(id string) bool { return matchesCheckOrFamily(id, c.ID) })
	if len(selected) == 0 {
		selected = filterChecks(engine, func(id string) bool { return strings.Contains(id, c.ID) })
	}
	if len(selected) == 0 {
		return hint.Wrap(fmt.Errorf("no check has the id %q", c.ID), "`tracegate checks` lists them")
	}
	return app.WriteStdout(func(w io.Writer, palette render.Palette) error {
		switch {
		case c.Format == "json":
			return checkview.WriteJSON(w, selected)
		case c.Format == "markdown":
			return checkview.WriteMarkdown(w, selected)
		case engine.Check(c.ID) != nil:
			return checkview.WriteDetails(w, palette, engine.Check(c.ID))
		}
		return checkview.WriteList(w, palette, selected)
	})
}

func filterChecks(engine *detectors.Engine, matchesID func(id string) bool) []*detectors.Check {
	return slices.DeleteFunc(slices.Clone(engine.Checks()), func(check *detectors.Check) bool { return !matchesID(check.ID) })
}

// matchesCheckOrFamily reports whether name is the check id, or a dotted prefix of it.
func matchesCheckOrFamily(id, name string) bool { return id == name || strings.HasPrefix(id, name+".") }
