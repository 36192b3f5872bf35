package cli

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/atomicfile"
)

// A WriteFunc writes a report to w, styled by palette.
type WriteFunc func(w io.Writer, palette render.Palette) error

// WriteStdout calls write with stdout, which is buffered unless it is a terminal.
func (a *App) WriteStdout(write WriteFunc) error { return writeStream(a.Stdout, write) }

// WriteOutput calls write with the file at path, or with stdout if path is "" or "-". A file is
// replaced atomically, and only if write succeeds.
func (a *App) WriteOutput(path string, write WriteFunc) error {
	if stream := a.findStream(path); stream != nil {
		return writeStream(stream, write)
	}
	return replaceFile(path, func(w io.Writer) error { return write(w, render.Palette{}) })
}

func writeStream(stream *os.File, write WriteFunc) error {
	if render.IsTerminal(stream) {
		return write(stream, render.NewPalette(stream))
	}
	buffered := bufio.NewWriterSize(stream, 64<<10)
	return errors.Join(write(buffered, render.Palette{}), buffered.Flush())
}

// findStream returns the standard stream that path names, or nil. It recognises /dev/stdout even
// when that is redirected to a regular file, which must not be replaced.
func (a *App) findStream(path string) *os.File {
	if path == "" || path == "-" {
		return a.Stdout
	}
	pathInfo, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, stream := range []*os.File{a.Stdout, a.Stderr} {
		if streamInfo, err := stream.Stat(); err == nil && os.SameFile(pathInfo, streamInfo) {
			return stream
		}
	}
	return nil
}

// replaceFile writes the file at path atomically. Like a shell redirection, it follows a symbolic
// link and keeps the permissions of an existing file.
func replaceFile(path string, write func(io.Writer) error) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return atomicfile.Write(path, 0o644, write)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(target, info.Mode().Perm(), write)
}
