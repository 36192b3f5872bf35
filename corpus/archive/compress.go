package archive

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxZstdWindowBytes is the default limit of the zstd program.
const maxZstdWindowBytes = 128 << 20

// Decompress returns a reader of the gzip or zstd stream r, whose compressed size is size (0 if
// unknown). Reading fails with ErrSizeLimit when the output exceeds MaxBytes, or earlier if the
// compression ratio so far predicts that it will.
func (u *Unpacker) Decompress(format Format, r io.Reader, size int64) (io.ReadCloser, error) {
	buffered := bufio.NewReader(r)
	d := &decompressor{unpacker: u, format: format, input: countingReader{source: buffered}, inputSize: size}
	var err error
	if format == FormatGzip {
		d.decoder, err = gzip.NewReader(&d.input)
	} else {
		var header zstd.Header
		head, _ := buffered.Peek(zstd.HeaderMaxSize) // the next Read repeats any error
		if header.Decode(head) == nil && header.FrameContentSize > uint64(u.sizeLimit()) {
			return nil, u.newSizeLimitError()
		}
		d.decoder, err = newZstdReader(&d.input)
	}
	if err != nil {
		return nil, wrapCorrupt(format, err)
	}
	return d, nil
}

func newZstdReader(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindowBytes))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// Compress returns a writer that compresses to w in format, which is FormatGzip or FormatZstd.
// Closing it finishes the stream and leaves w open.
func Compress(format Format, w io.Writer) (io.WriteCloser, error) {
	if format == FormatGzip {
		return gzip.NewWriter(w), nil
	}
	return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
}

// A decompressor counts a decoder's output against the limit of its Unpacker.
type decompressor struct {
	decoder     io.ReadCloser
	unpacker    *Unpacker
	format      Format
	input       countingReader
	inputSize   int64 // of the whole compressed stream; 0 if unknown
	outputBytes int64
}

func (d *decompressor) Read(p []byte) (int, error) {
	const maxReadBytes = 4 << 20 // so that the limit is checked often, however large p is
	n, err := d.decoder.Read(p[:min(len(p), maxReadBytes)])
	d.outputBytes += int64(n)
	if d.unpacker.countBytes(&d.unpacker.decompressedBytes, int64(n)) != nil || d.isProjectedOverLimit() {
		return 0, d.unpacker.newSizeLimitError()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = wrapCorrupt(d.format, err)
	}
	return n, err
}

func (d *decompressor) Close() error { return d.decoder.Close() }

// isProjectedOverLimit reports whether the whole stream would exceed MaxBytes at the compression
// ratio so far. That avoids the seconds that decompressing up to the limit takes. A high ratio alone
// is not enough, because logs are repetitive.
func (d *decompressor) isProjectedOverLimit() bool {
	const minSampleBytes, minRatio = 128 << 20, 300
	ratio := float64(d.outputBytes) / float64(d.input.byteCount)
	return d.outputBytes > minSampleBytes && ratio > minRatio && ratio*float64(d.inputSize) > float64(d.unpacker.sizeLimit())
}

type countingReader struct {
	source    io.Reader
	byteCount int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	r.byteCount += int64(n)
	return n, err
}
