package corpus

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"github.com/tracegate/tracegate/corpus/archive"
)

// An inputContent is the decompressed bytes of an open input.
type inputContent struct {
	reader   *bufio.Reader
	readerAt io.ReaderAt    // the same bytes; nil if they cannot be read at random
	format   archive.Format // never a compression
	size     int64          // 0 if unknown
	depth    int            // the number of containers around these bytes
}

// containerReader returns the reader to give to an archive.Unpacker: a random-access one for zip and
// Parquet if possible, which avoids a copy.
func (c inputContent) containerReader() io.Reader {
	if c.readerAt != nil && c.format != archive.FormatTar {
		return io.NewSectionReader(c.readerAt, 0, c.size)
	}
	return c.reader
}

var readerPool = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// withContent opens and decompresses the input, and calls use. The content is valid until use returns.
func (in Input) withContent(ctx context.Context, unpacker *archive.Unpacker, use func(inputContent) error) (err error) {
	if in.Err != nil {
		return in.Err
	}
	content := inputContent{size: in.size}
	if in.mount != nil {
		content.depth = in.mount.depth
	}
	var raw io.ReadCloser
	if in.openContent != nil {
		raw, err = in.openContent()
	} else {
		raw, content.size, err = in.openFile()
	}
	if err != nil {
		return unwrapPathError(err)
	}
	defer raw.Close() // read-only
	if readerAt, ok := raw.(io.ReaderAt); ok && content.size > 0 {
		content.readerAt = readerAt
	}
	if in.isPipe() {
		interruptible := NewInterruptibleReader(ctx, raw)
		defer interruptible.Close() // read-only
		return content.withDecompressed(ctx, unpacker, interruptible, use)
	}
	return content.withDecompressed(ctx, unpacker, raw, use)
}

// openFile opens Path, and returns its size if it is a regular file and 0 otherwise.
func (in Input) openFile() (io.ReadCloser, int64, error) {
	flags := os.O_RDONLY
	if !in.isStream {
		flags |= syscall.O_NONBLOCK // has no effect on a regular file, and saves the runtime four system calls
	}
	file, err := os.OpenFile(in.Path, flags, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	if !info.Mode().IsRegular() {
		return file, 0, nil
	}
	return file, info.Size(), nil
}

// withDecompressed detects the format of raw, which has the bytes that c describes, removes every
// layer of compression and calls use.
func (c inputContent) withDecompressed(ctx context.Context, unpacker *archive.Unpacker, raw io.Reader, use func(inputContent) error) error {
	c.reader = readerPool.Get().(*bufio.Reader)
	defer readerPool.Put(c.reader)
	c.reader.Reset(&contextReader{ctx: ctx, source: raw})
	head, _ := c.reader.Peek(archive.SniffLen) // the next Read repeats any error
	c.format = archive.DetectFormat(head)
	if c.format != archive.FormatPlain && c.depth >= archive.MaxNesting {
		return archive.ErrNestingLimit
	}
	if !c.format.IsCompression() {
		return use(c)
	}
	decompressed, err := unpacker.Decompress(c.format, c.reader, c.size)
	if err != nil {
		return err
	}
	defer decompressed.Close() // only repeats an error that Read returned
	return inputContent{depth: c.depth + 1}.withDecompressed(ctx, unpacker, decompressed, use)
}
