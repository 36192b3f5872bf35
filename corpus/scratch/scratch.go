// Package scratch creates owner-only temporary files and directories that do not accumulate, even
// if the process is killed.
package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// NamePrefix and NameSuffix enclose the name of every temporary file and directory of tracegate.
const (
	NamePrefix = ".tracegate-"
	NameSuffix = ".tmp"
)

// SpillThreshold is the size in bytes above which buffered stream data goes to a [File].
const SpillThreshold = 16 << 20

// IsTempName reports whether name is that of a temporary file or directory, which is either in use
// or was left by a killed process.
func IsTempName(name string) bool {
	return strings.HasPrefix(name, NamePrefix) && strings.HasSuffix(name, NameSuffix)
}

// A temporary directory contains a lock file, which its process holds, and a subdirectory for the
// caller's files, which is created after the lock is taken.
const lockFileName, contentDirName = "lock", "files"

// A Dir is a temporary directory that only its owner can read.
type Dir struct {
	Path string // where the caller puts its files
	lock *flock.Flock
}

// NewDir creates a temporary directory in parent, and removes those that killed processes left
// there.
func NewDir(parent string) (*Dir, error) {
	removeAbandonedDirs(parent)
	root, err := os.MkdirTemp(parent, NamePrefix+"*"+NameSuffix)
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return nil, &os.PathError{Op: "write in", Path: parent, Err: pathErr.Err}
	} else if err != nil {
		return nil, err
	}
	dir := newDirHandle(root)
	_ = dir.lock.Lock() // on a file system without locks, removeAbandonedDirs removes nothing either
	if err := os.Mkdir(dir.Path, 0o700); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

func newDirHandle(root string) *Dir {
	return &Dir{filepath.Join(root, contentDirName), flock.New(filepath.Join(root, lockFileName))}
}

// Close removes the directory and its contents.
func (d *Dir) Close() error {
	return errors.Join(os.RemoveAll(d.Path), d.lock.Close(), os.RemoveAll(filepath.Dir(d.Path)))
}

// removeAbandonedDirs removes the temporary directories in parent whose process has exited. It
// ignores errors, since a later run tries again.
func removeAbandonedDirs(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !IsTempName(entry.Name()) {
			continue
		}
		if dir := newDirHandle(filepath.Join(parent, entry.Name())); dir.lockIfAbandoned() {
			_ = dir.Close()
		}
	}
}

// lockIfAbandoned takes the directory's lock if no process holds it, and reports whether it did. It
// skips a directory without the content subdirectory, whose creator may be about to take the lock.
func (d *Dir) lockIfAbandoned() bool {
	lockInfo, lockErr := os.Lstat(d.lock.Path())
	_, contentErr := os.Lstat(d.Path)
	if lockErr != nil || contentErr != nil || !lockInfo.Mode().IsRegular() {
		return false
	}
	isLocked, _ := d.lock.TryLock()
	return isLocked
}

// A File is a file in [os.TempDir]. Except on Windows it is unlinked as soon as it is created.
type File struct{ *os.File }

// NewFile opens an empty temporary file for reading and writing.
func NewFile() (File, error) {
	file, err := os.CreateTemp("", NamePrefix+"*"+NameSuffix)
	if err == nil {
		_ = os.Remove(file.Name()) // fails on Windows while the file is open
	}
	return File{file}, err
}

// Close closes and removes the file.
func (f File) Close() error {
	defer os.Remove(f.Name())
	return f.File.Close()
}
