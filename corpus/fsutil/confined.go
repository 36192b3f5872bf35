package fsutil

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A ConfinedFS is a directory on disk whose Open refuses any name that resolves outside it, through
// a symbolic link too. Unlike [os.Root] it holds no file descriptor, so it needs no Close.
type ConfinedFS string

// Open implements [fs.FS].
func (dir ConfinedFS) Open(name string) (fs.File, error) { return os.OpenInRoot(string(dir), name) }

// Stat implements [fs.StatFS]. It does not open the file, which would block on a named pipe.
func (dir ConfinedFS) Stat(name string) (fs.FileInfo, error) {
	return os.Stat(filepath.Join(string(dir), name))
}
