package flags

import (
	"errors"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/replay/journal"
)

// Journal names the journal, for the commands that write or read it.
type Journal struct {
	Path string `name:"journal" placeholder:"FILE" help:"The journal (default: calls.jsonl in $$TRACEGATE_HOME, or in ~/.tracegate)."`
}

// Open returns the named journal, or the default one. Its file need not exist.
func (f *Journal) Open() (*journal.Journal, error) {
	if f.Path != "" {
		return &journal.Journal{Path: f.Path}, nil
	}
	path, err := state.Path(state.JournalFile)
	return &journal.Journal{Path: path}, err
}

// ReadEntry returns the journal entry with the given id.
func (f *Journal) ReadEntry(id int64) (*journal.StoredEntry, error) {
	log, err := f.Open()
	if err != nil {
		return nil, err
	}
	entry, err := log.FindEntry(id)
	if errors.Is(err, journal.ErrNoEntry) {
		return nil, hint.Wrap(err, "`tracegate inspect` lists the entries of "+log.Path+"; name another journal with --journal")
	}
	return entry, err
}
