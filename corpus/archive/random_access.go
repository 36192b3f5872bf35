package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/scratch"
)

// A randomAccessFile is the input of the zip and Parquet readers. Those formats store their index
// at the end of the file, so they cannot be read as a stream.
type randomAccessFile struct {
	io.ReaderAt
	io.Closer
	size int64
}

// openRandomAccess returns r itself if it is an [io.ReaderAt] of known size. Otherwise it copies up
// to MaxBufferedBytes of r, into memory or, above scratch.SpillThreshold, into a temporary file.
func (u *Unpacker) openRandomAccess(format Format, r io.Reader, size int64) (randomAccessFile, error) {
	if readerAt, ok := r.(io.ReaderAt); ok && size > 0 {
		return randomAccessFile{readerAt, io.NopCloser(nil), size}, nil
	}
	limit := u.bufferLimit()
	errTooLarge := fmt.Errorf("%s data of more than %s cannot be read from a stream; save it as a separate, uncompressed file", format, fsutil.FormatSize(limit))
	if size > limit {
		return randomAccessFile{}, errTooLarge
	}
	memoryLimit := min(limit, scratch.SpillThreshold)
	head, err := io.ReadAll(io.LimitReader(r, memoryLimit+1))
	if err != nil || int64(len(head)) <= memoryLimit {
		return randomAccessFile{bytes.NewReader(head), io.NopCloser(nil), int64(len(head))}, err
	}
	file, err := scratch.NewFile()
	if err != nil {
		return randomAccessFile{}, fmt.Errorf("%s data in a stream needs a temporary file: %w", format, err)
	}
	size, err = io.Copy(file, io.LimitReader(io.MultiReader(bytes.NewReader(head), r), limit+1))
	if size > limit {
		err = errTooLarge
	}
	if err != nil {
		return randomAccessFile{}, errors.Join(err, file.Close())
	}
	return randomAccessFile{file, file, size}, nil
}
