package archive

import (
	"errors"
	"io"
	"io/fs"
	"strings"
)

// DecompressFS returns a view of fsys in which a name that does not exist resolves to name+ext,
// decompressed. After gzip -r, files still refer to each other by their original names. ext is a
// result of [CompressionExt].
func (u *Unpacker) DecompressFS(fsys fs.FS, ext string) fs.FS {
	return decompressingFS{fsys, ext, u}
}

type decompressingFS struct {
	base     fs.FS
	ext      string
	unpacker *Unpacker
}

func (f decompressingFS) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(f.base, name)
	if errors.Is(err, fs.ErrNotExist) {
		return fs.Stat(f.base, name+f.ext)
	}
	return info, err
}

func (f decompressingFS) Open(name string) (fs.File, error) {
	file, err := f.base.Open(name)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	file, err = f.base.Open(name + f.ext)
	if err != nil {
		return nil, err
	}
	format := FormatZstd
	if strings.EqualFold(f.ext, ".gz") {
		format = FormatGzip
	}
	content, err := f.unpacker.Decompress(format, file, 0)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return decompressedFile{file, content}, nil
}

// A decompressedFile has the metadata of the compressed file and the decompressed content.
type decompressedFile struct {
	fs.File
	content io.ReadCloser
}

func (f decompressedFile) Read(p []byte) (int, error) { return f.content.Read(p) }
func (f decompressedFile) Close() error               { return errors.Join(f.content.Close(), f.File.Close()) }
