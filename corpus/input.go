package corpus

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/harbor"
)

// An Input is one file, or the error that occurred in listing one.
type Input struct {
	Path       string // as the user would type it
	Root       string // the directory argument, or the literal prefix of a glob; empty for a file argument
	IsExplicit bool   // it is an argument or a glob's match, and was not found by walking a directory
	Err        error
	// GroupNumber is set when reading a Shard. It is the position, from 1, of the input's group of
	// related files in the whole corpus.
	GroupNumber int

	// These are set for an input that is not a regular file on disk.
	openContent func() (io.ReadCloser, error) // for standard input and archive members
	size        int64                         // of an archive member
	isStream    bool                          // it can be opened only once
	mount       *archiveMount                 // the archive that contains it
}

// isPipe reports whether the input is standard input, a named pipe or a device.
func (in Input) isPipe() bool { return in.isStream && in.mount == nil }

// statSize returns the size of the file on disk, or 0 for any other input.
func (in Input) statSize() int64 {
	if info, err := os.Stat(in.Path); err == nil && in.openContent == nil {
		return info.Size()
	}
	return 0
}

// resolveDir returns the file system in which the input's references to dir resolve: the directory
// of an enclosing archive if dir is inside one, and otherwise onDisk. If the input is compressed, the
// files beside it are decompressed by unpacker.
func (in Input) resolveDir(unpacker *archive.Unpacker, dir string, onDisk fs.FS) fs.FS {
	fsys, isInArchive := in.mount.findDir(dir)
	if !isInArchive {
		fsys = onDisk
	}
	if ext := archive.CompressionExt(in.Path); ext != "" {
		return unpacker.DecompressFS(fsys, ext)
	}
	return fsys
}

// splitLinkRoot returns the directory that the input's links may reach, and the input's name in it.
// In an archive that is the grandparent, where some harnesses store their subagents' logs.
func (in Input) splitLinkRoot() (root, name string) {
	dir, name := filepath.Dir(in.Path), filepath.Base(in.Path)
	if in.mount != nil && fsutil.AbsPath(dir) != in.mount.root {
		return filepath.Dir(dir), filepath.Base(dir) + "/" + name
	}
	return dir, name
}

// HarborReader returns a reader of the Harbor metadata around the input, which may be in the same
// archive or have the same compression.
func (in Input) HarborReader() harbor.Reader {
	return harbor.Reader{ResolveDir: func(dir string, onDisk fs.FS) fs.FS {
		return in.resolveDir(&archive.Unpacker{MaxBytes: harbor.MaxFileBytes}, dir, onDisk)
	}}
}

// ReadTrial returns the metadata of the Harbor trial that contains the input, or the zero Trial.
func (in Input) ReadTrial() harbor.Trial {
	if in.Path == Stdin {
		return harbor.Trial{}
	}
	return in.HarborReader().FindTrial(in.Path)
}
