package journal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A Journal is an active file and its rotated segments in the same directory. It keeps no file
// open, so it needs no Close. It is safe for concurrent use, also by several processes.
type Journal struct {
	Path string
	// Retention is how long a rotated segment is kept after its last entry. Zero keeps all segments.
	Retention time.Duration
	// MaxSegmentBytes is the size at which the active file is rotated. It is also rotated daily. Zero
	// means 16 MiB.
	MaxSegmentBytes int64

	mu sync.Mutex
}

// EnsureWritable creates the active file if it is missing, and so verifies that it is writable.
func (j *Journal) EnsureWritable() error {
	return j.runLocked(func() error {
		file, _, err := j.openActiveFile()
		if err != nil {
			return err
		}
		return file.Close()
	})
}

// Append sets the ID and Version of entry, and its Time if that is zero, and writes it. After an
// error, entry.ID is 0.
func (j *Journal) Append(entry *Entry) error {
	entry.Version, entry.Time = Version, cmp.Or(entry.Time, NewUnixTime(time.Now()))
	err := j.runLocked(func() error { return j.appendLocked(entry) })
	if err != nil {
		entry.ID = 0
	}
	return err
}

// appendLocked implements Append, rotating the active file first if needed. The caller must hold
// both locks.
func (j *Journal) appendLocked(entry *Entry) error {
	file, info, err := j.openActiveFile()
	if err != nil {
		return err
	}
	defer file.Close()
	last, isTruncated, err := readLastID(file, info.Size())
	if err != nil {
		return err
	}
	if last > 0 && j.shouldRotate(info) {
		// Windows cannot rename an open file.
		if err := errors.Join(file.Close(), j.rotateFile(last)); err != nil {
			return err
		}
		defer j.removeExpiredSegments()
		return j.appendLocked(entry)
	}
	if last == 0 {
		last = j.findLastRotatedID()
	}
	entry.ID = last + 1
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	if isTruncated {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

func (j *Journal) openActiveFile() (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(j.Path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", j.Path)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// runLocked calls action with the in-process mutex and the file lock held.
func (j *Journal) runLocked(action func() error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := runWithFileLock(j.Path, action); err != nil {
		return fmt.Errorf("journal: %w", err)
	}
	return nil
}

// runWithFileLock calls action while it holds the inter-process lock for path. It fails after
// lockTimeout.
func runWithFileLock(path string, action func() error) error {
	const lockTimeout = 3 * time.Second
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("timed out waiting for the lock %s after %v", lock.Path(), lockTimeout)
	} else if err != nil {
		return err
	}
	defer lock.Close()
	return action()
}

// readLastID reads file backwards and returns the id of the last valid entry, or 0. isTruncated is
// true if the last line has no newline, as after a crash.
func readLastID(file *os.File, size int64) (id int64, isTruncated bool, err error) {
	for window := int64(4 << 10); size > 0; window *= 8 {
		tail := make([]byte, min(window, size))
		if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
			return 0, false, err
		}
		isTruncated = tail[len(tail)-1] != '\n'
		for rest := tail; len(rest) > 0; {
			start := bytes.LastIndexByte(rest[:len(rest)-1], '\n') + 1
			var entry struct {
				ID int64 `json:"id"`
			}
			if json.Unmarshal(rest[start:], &entry) == nil && entry.ID > 0 {
				return entry.ID, isTruncated, nil
			}
			rest = rest[:start]
		}
		if window >= size {
			break
		}
	}
	return 0, isTruncated, nil
}
