package atomicfile

import (
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createFile writes an unnamed O_TMPFILE file and links it to path. That takes half the time of
// writeAndRename, and a killed process leaves no temporary file.
func createFile(path string, perm fs.FileMode, writeContent func(io.Writer) error) error {
	var fd int
	file, err := openWithParentDir(path, perm, func() (_ *os.File, err error) {
		fd, err = unix.Open(filepath.Dir(path), unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, uint32(perm.Perm()))
		return os.NewFile(uintptr(fd), path), err
	})
	if err != nil { // not every file system supports O_TMPFILE
		return writeAndRename(path, perm, writeContent)
	}
	defer file.Close() // those that do report a write error immediately, not on Close
	if err := writeBuffered(file, writeContent); err != nil {
		return err
	}
	if unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(fd), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) == nil {
		return nil
	}
	// Another process has created path, or /proc is not mounted.
	return writeAndRename(path, perm, func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(file, 0, math.MaxInt64))
		return err
	})
}
