package journal

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"time"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// ErrCorruptEntry reports a line that is not a valid entry. Iteration continues after it.
var ErrCorruptEntry = errors.New("not a journal entry")

// ErrNoEntry reports an id that was never assigned, or whose entry has expired.
var ErrNoEntry = errors.New("the journal has no entry")

// ReadEntries yields the entries with an id above afterID, oldest first. A missing journal has none.
func (j *Journal) ReadEntries(afterID int64) iter.Seq2[*StoredEntry, error] {
	return func(yield func(*StoredEntry, error) bool) {
		for _, segment := range append(j.listSegments(), segment{j.Path, math.MaxInt64}) {
			if segment.lastID <= afterID {
				continue
			}
			for entry, err := range readEntries(segment.path, new(int64)) {
				if (err != nil || entry.ID > afterID) && !yield(entry, err) {
					return
				}
			}
		}
	}
}

// FindEntry returns the entry with the given id, or an error that wraps [ErrNoEntry].
func (j *Journal) FindEntry(id int64) (*StoredEntry, error) {
	for entry, err := range j.ReadEntries(id - 1) {
		if errors.Is(err, ErrCorruptEntry) {
			continue
		}
		if err != nil || entry.ID == id {
			return entry, err
		}
		break
	}
	return nil, fmt.Errorf("%w %d", ErrNoEntry, id)
}

// Follow is like [Journal.ReadEntries], but then polls for new entries at the given interval until ctx
// is done. It skips corrupt lines.
func (j *Journal) Follow(ctx context.Context, afterID int64, interval time.Duration) iter.Seq2[*StoredEntry, error] {
	return func(yield func(*StoredEntry, error) bool) {
		yieldNew := func(entries iter.Seq2[*StoredEntry, error]) bool {
			for entry, err := range entries {
				if err == nil && entry.ID <= afterID || errors.Is(err, ErrCorruptEntry) {
					continue
				}
				if !yield(entry, err) || err != nil {
					return false
				}
				afterID = entry.ID
			}
			return true
		}
		var followedFile fs.FileInfo
		var offset int64
		for ctx.Err() == nil {
			// After a rotation, the rest of the followed file is in a segment.
			info, err := os.Stat(j.Path)
			if wasReplaced := err == nil && (!os.SameFile(info, followedFile) || info.Size() < offset); wasReplaced {
				followedFile, offset = info, 0
				if !yieldNew(j.ReadEntries(afterID)) {
					return
				}
			} else if !yieldNew(readEntries(j.Path, &offset)) {
				return
			}
			select {
			case <-ctx.Done():
			case <-time.After(interval):
			}
		}
	}
}

// readEntries yields the entries of the file at path from *offset on, and advances *offset past
// each complete line. A missing file has none.
func readEntries(path string, offset *int64) iter.Seq2[*StoredEntry, error] {
	return func(yield func(*StoredEntry, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				yield(nil, err)
			}
			return
		}
		defer file.Close()
		lines := bufio.NewReaderSize(io.NewSectionReader(file, *offset, math.MaxInt64-*offset), 64<<10)
		for lineNumber := 1; err == nil; lineNumber++ {
			var line []byte
			line, err = lines.ReadBytes('\n')
			entry, decodeErr := decodeEntry(line)
			if err == nil {
				*offset += int64(len(line))
			} else if decodeErr != nil {
				break // the last line may still be being written
			}
			if decodeErr != nil {
				decodeErr = fmt.Errorf("%s:%d: %w", path, lineNumber, decodeErr)
			}
			if (entry != nil || decodeErr != nil) && !yield(entry, decodeErr) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(nil, err)
		}
	}
}

// decodeEntry parses one line. It returns nil, nil for a blank line.
func decodeEntry(line []byte) (*StoredEntry, error) {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if len(line) == 0 {
		return nil, nil
	}
	var entry StoredEntry
	err := json.Unmarshal(line, &entry, jsontext.AllowInvalidUTF8(true))
	switch {
	case entry.Version > Version, err != nil && readVersion(line) > Version:
		return nil, errNewerVersion
	case err != nil || entry.ID < 1:
		return nil, ErrCorruptEntry
	}
	return &entry, nil
}

var errNewerVersion = errors.New("written by a newer tracegate; upgrade this one")

// readVersion parses only the "version" key of stored, because a later version may change the types
// of the other keys.
func readVersion(stored []byte) int64 {
	v, _ := rawjson.Parse(string(stored))
	return v.Get("version").Count()
}
