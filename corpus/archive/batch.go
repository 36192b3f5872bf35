package archive

import (
	"archive/zip"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/tracegate/tracegate/atif"
)

// A Batch is a set of an archive's regular files that can be opened in any order and can refer to
// each other: all the files of a zip, or the consecutive files of a tar that are buffered in memory.
type Batch struct {
	Files []BatchFile // in stored order
	// LayoutViolations lists how the entries so far depart from the tar layout that ATIF v2 defines.
	// It is nil for a zip.
	LayoutViolations []atif.Violation

	fsys  fs.FS
	names map[string]bool // of the files and of their ancestor directories
}

// A BatchFile is one regular file of a Batch.
type BatchFile struct {
	Name string // as in Member
	Size int64
	Open func() (io.ReadCloser, error)
	// IsStreamed is set for a tar member that is too large to buffer. It can be opened only once.
	IsStreamed bool
}

// ReadBatches passes the regular files of a tar or zip archive to use, in one or more batches. A
// batch is valid until use returns. Calls to use do not overlap, but may come from another
// goroutine. The files that precede any corruption in a tar are still passed. r and size are as for
// [Unpacker.Members].
func (u *Unpacker) ReadBatches(format Format, r io.Reader, size int64, use func(*Batch) error) error {
	if format == FormatTar {
		return u.readTarBatches(r, use)
	}
	return u.withZipReader(r, size, func(reader *zip.Reader) error {
		batch := newBatch(reader)
		for _, file := range reader.File {
			if file.Mode().IsRegular() && !strings.HasSuffix(file.Name, `\`) {
				open := func() (io.ReadCloser, error) { return openZipFile(file) }
				batch.addFile(BatchFile{Name: sanitizeName(file.Name), Size: int64(file.UncompressedSize64), Open: open})
			}
		}
		return use(batch)
	})
}

func newBatch(fsys fs.FS) *Batch { return &Batch{fsys: fsys, names: map[string]bool{}} }

func (b *Batch) addFile(file BatchFile) {
	for name := file.Name; !b.names[name]; name = path.Dir(name) {
		b.names[name] = true
	}
	b.Files = append(b.Files, file)
}

// Contains reports whether the batch has a file or directory with the slash-separated name.
func (b *Batch) Contains(name string) bool { return b.names[name] }

// Sub returns the file system of the batch's directory dir, which need not exist.
func (b *Batch) Sub(dir string) fs.FS { return batchFS{b, dir} }

type batchFS struct {
	batch *Batch
	dir   string
}

func (f batchFS) Open(name string) (fs.File, error) {
	if fullName := path.Join(f.dir, name); fs.ValidPath(name) && f.batch.Contains(fullName) {
		return f.batch.fsys.Open(fullName)
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}
