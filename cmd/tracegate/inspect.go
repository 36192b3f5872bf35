package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	gateview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/gate"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/journal"
)

type inspectCommand struct {
	ID      *int64        `arg:"" optional:"" name:"n" help:"The id of an entry to show in full."`
	Format  string        `enum:"text,json,jsonl" default:"text" help:"The format: ${enum}."`
	Follow  bool          `short:"f" help:"Keep running, and show new entries as they are written."`
	Journal flags.Journal `embed:""`
	Filter  entryFilter   `embed:"" group:"Filters"`
}

// An entryFilter selects journal entries. A zero field matches every entry.
type entryFilter struct {
	Verdict []gate.Verdict `placeholder:"VERDICT" help:"Only these verdicts: allow, warn, ask or block."`
	Check   string         `placeholder:"ID" help:"Only entries with a finding of this check, or of this family."`
	Tool    string         `placeholder:"NAME" help:"Only calls to this tool."`
	Session string         `placeholder:"ID" help:"Only sessions whose id has this prefix."`
	Since   flags.Duration `placeholder:"AGE" help:"Only entries newer than this, such as 90m or 7d."`
	Last    uint           `placeholder:"N" help:"Only the latest N entries."`
}

func (*inspectCommand) Help() string {
	return `Examples:

	tracegate inspect --verdict ask,block --since 1d
	tracegate inspect 12
	tracegate inspect --follow`
}

func (c *inspectCommand) Run(app *cli.App) error {
	if c.ID != nil {
		return c.showEntry(app)
	}
	log, err := c.Journal.Open()
	if err != nil {
		return err
	}
	// A missing default journal only means that nothing has been recorded yet.
	if _, err := os.Stat(log.Path); err != nil && c.Journal.Path != "" && !c.Follow {
		return fmt.Errorf("--journal: %w", err)
	}
	entries, lastID, exitErr := c.readEntries(app, log)
	if len(entries) == 0 && !c.Follow && c.Format == "text" {
		app.Logf("No entries to show in %s.", log.Path)
	}
	err = app.WriteStdout(func(w io.Writer, palette render.Palette) error {
		if c.Format == "json" && !c.Follow {
			return render.WriteJSON(w, entries)
		}
		for _, entry := range entries {
			if err := c.writeEntryLine(w, palette, entry); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || !c.Follow {
		return cmp.Or(err, exitErr)
	}
	return c.followJournal(app, log, lastID)
}

// readEntries returns the entries that the filter selects, and the ID of the last entry read. It
// prints an error for each unreadable line, and then sets exitErr to [cli.ErrReported].
func (c *inspectCommand) readEntries(app *cli.App, log *journal.Journal) (entries []*journal.StoredEntry, lastID int64, exitErr error) {
	for entry, err := range log.ReadEntries(0) {
		if err != nil {
			app.PrintError(err)
			exitErr = cli.ErrReported
			continue
		}
		lastID = entry.ID
		if c.Filter.matches(entry) {
			entries = append(entries, entry)
		}
		if c.Filter.Last > 0 && uint(len(entries)) > c.Filter.Last {
			entries = entries[1:]
		}
	}
	return entries, lastID, exitErr
}

// followJournal prints the entries after lastID as they are written, until it is interrupted.
func (c *inspectCommand) followJournal(app *cli.App, log *journal.Journal, lastID int64) error {
	const pollInterval = 100 * time.Millisecond
	palette := render.NewPalette(app.Stdout)
	for entry, err := range log.Follow(app.Ctx, lastID, pollInterval) {
		if err == nil && c.Filter.matches(entry) {
			err = c.writeEntryLine(app.Stdout, palette, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *inspectCommand) writeEntryLine(w io.Writer, palette render.Palette, entry *journal.StoredEntry) error {
	if c.Format == "text" {
		return gateview.WriteEntryLine(w, palette, entry)
	}
	return render.WriteJSONLine(w, entry)
}

func (c *inspectCommand) showEntry(app *cli.App) error {
	entry, err := c.Journal.ReadEntry(*c.ID)
	if err != nil {
		return err
	}
	return app.WriteStdout(func(w io.Writer, palette render.Palette) error {
		switch c.Format {
		case "json":
			return render.WriteJSON(w, entry)
		case "jsonl":
			return render.WriteJSONLine(w, entry)
		}
		err := gateview.WriteEntry(w, palette, entry)
		if _, allowErr := gate.NewAllowance(entry, time.Now()); err == nil && allowErr == nil {
			_, err = fmt.Fprintf(w, "\nIf this stop was wrong: tracegate allow %d\n", entry.ID)
		}
		return err
	})
}

// matches reports whether entry passes every filter except Last.
func (f *entryFilter) matches(entry *journal.StoredEntry) bool {
	isVerdict := func(verdict gate.Verdict) bool { return verdict.String() == entry.Verdict }
	isCheck := func(finding journal.Finding) bool { return matchesCheckOrFamily(finding.ID, f.Check) }
	switch {
	case len(f.Verdict) > 0 && !slices.ContainsFunc(f.Verdict, isVerdict),
		f.Check != "" && !slices.ContainsFunc(entry.Findings, isCheck),
		f.Tool != "" && !strings.EqualFold(entry.Tool, f.Tool),
		f.Since != 0 && time.Since(entry.Time.Time()) > time.Duration(f.Since):
		return false
	}
	return strings.HasPrefix(entry.SessionID, f.Session)
}
