// Package atomicfile writes files atomically, so that no reader sees a partial file.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/tracegate/tracegate/corpus/scratch"
)

// Write creates or replaces the file at path with what writeContent writes, and creates any missing
// directories. If writeContent or a write fails, the previous file is unchanged. A device or a pipe,
// such as /dev/stdout, is written directly. The writer is buffered.
func Write(path string, perm fs.FileMode, writeContent func(io.Writer) error) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return createFile(path, perm, writeContent)
	case info.Mode().IsRegular():
		return writeAndRename(path, perm, writeContent)
	}
	device, err := os.OpenFile(path, os.O_WRONLY, perm)
	if err != nil {
		return err
	}
	return errors.Join(writeBuffered(device, writeContent), device.Close())
}

// WriteBytes is like [Write], for content that is in memory.
func WriteBytes(path string, perm fs.FileMode, content []byte) error {
	return Write(path, perm, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// writeAndRename writes a temporary file beside path and renames it. It works on every system.
func writeAndRename(path string, perm fs.FileMode, writeContent func(io.Writer) error) error {
	tempPath := filepath.Join(filepath.Dir(path), scratch.NamePrefix+rand.Text()+scratch.NameSuffix)
	file, err := openWithParentDir(path, perm, func() (*os.File, error) {
		return os.OpenFile(tempPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	})
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == tempPath {
		pathErr.Path = path // the caller does not know the temporary name
	}
	if err != nil {
		return err
	}
	err = errors.Join(writeBuffered(file, writeContent), file.Close())
	if err == nil {
		err = os.Rename(tempPath, path)
	}
	if err != nil {
		_ = os.Remove(tempPath) // the first error is the one to report
	}
	return err
}

// openWithParentDir calls open. If that fails, it creates the directory of path and calls open again.
func openWithParentDir(path string, perm fs.FileMode, open func() (*os.File, error)) (*os.File, error) {
	if file, err := open(); err == nil {
		return file, nil
	}
	// The directory gets the file's permissions, plus execute for whoever can read.
	if err := os.MkdirAll(filepath.Dir(path), perm|perm&0o444>>2); err != nil {
		return nil, err
	}
	return open()
}

var writerPool = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

func writeBuffered(file *os.File, writeContent func(io.Writer) error) error {
	buffered := writerPool.Get().(*bufio.Writer)
	defer writerPool.Put(buffered)
	buffered.Reset(file)
	if err := writeContent(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}
