// Package recordlimit rejects an oversized JSON document or line without buffering it in memory.
//
// The JSON reader detects one only after it has buffered as many bytes as the limit. This package's
// reader instead reads ahead, to measure the record, as soon as it exceeds scratch.SpillThreshold.
package recordlimit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/scratch"
)

// chunkBytes is the maximum size of one read from the source.
const chunkBytes = 1 << 20

// NewReader returns a reader of source that fails with [rawjson.ErrTooLarge] near the start of a
// record of more than maxRecordBytes (0 for rawjson.DefaultMaxBytes).
//
// After source has returned an error, it must keep returning it. sourceAt is nil or has the same
// bytes as source, and size is their length, or 0 if unknown. Close does not close source.
func NewReader(source io.Reader, sourceAt io.ReaderAt, size, maxRecordBytes int64) io.ReadCloser {
	maxRecordBytes = cmp.Or(maxRecordBytes, rawjson.DefaultMaxBytes)
	if size > 0 && size <= maxRecordBytes {
		return io.NopCloser(source)
	}
	return &limitReader{source: source, sourceAt: sourceAt, maxRecordBytes: maxRecordBytes, measuredStart: -1}
}

type limitReader struct {
	source         io.Reader
	sourceAt       io.ReaderAt // nil if source is a stream
	maxRecordBytes int64
	sizer          recordSizer
	measuredStart  int64 // the start offset of the last record that readAhead measured

	// The bytes that were read ahead from a stream and not yet returned, and the file that stores them.
	pending   io.Reader
	spillFile io.Closer
}

func (r *limitReader) Read(p []byte) (n int, err error) {
	isLongRecord := r.sizer.offset-r.sizer.start > scratch.SpillThreshold
	if isLongRecord && r.sizer.start != r.measuredStart && r.pending == nil {
		r.measuredStart = r.sizer.start
		if err := r.readAhead(); err != nil {
			r.source, r.pending = errorReader{err}, nil
		}
	}
	p = p[:min(len(p), chunkBytes)]
	if r.pending == nil {
		n, err = r.source.Read(p)
	} else {
		n, err = r.pending.Read(p)
		if errors.Is(err, io.EOF) {
			err = r.Close()
		}
	}
	r.sizer.scanChunk(p[:n])
	return n, err
}

// readAhead returns an error if the current record exceeds the limit or a read error truncates it.
func (r *limitReader) readAhead() error {
	if r.sourceAt != nil {
		_, err := r.copyRecord(io.Discard, io.NewSectionReader(r.sourceAt, r.sizer.offset, math.MaxInt64))
		return err
	}
	spillFile, err := scratch.NewFile()
	if err != nil {
		return nil //nolint:nilerr // without a temporary file, the JSON reader enforces the limit
	}
	unwritten, err := r.copyRecord(spillFile, r.source)
	r.pending = io.MultiReader(io.NewSectionReader(spillFile, 0, math.MaxInt64), bytes.NewReader(unwritten))
	r.spillFile = spillFile
	return err
}

// copyRecord copies chunks from src to dst until the current record ends or dst is full, and returns
// the bytes that it read but could not write. It ignores a read error after the end of the record,
// because src repeats it.
func (r *limitReader) copyRecord(dst io.Writer, src io.Reader) (unwritten []byte, err error) {
	sizer, chunk := r.sizer, make([]byte, chunkBytes)
	for {
		n, err := src.Read(chunk)
		sizer.scanChunk(chunk[:n])
		if sizer.maxSize > r.maxRecordBytes {
			return nil, fmt.Errorf("%w of %s", rawjson.ErrTooLarge, fsutil.FormatSize(r.maxRecordBytes))
		}
		written, _ := dst.Write(chunk[:n])
		hasRecordEnded := sizer.start != r.sizer.start || errors.Is(err, io.EOF)
		if written < n || hasRecordEnded {
			return chunk[written:n], nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// Close discards the bytes that were read ahead.
func (r *limitReader) Close() error {
	spillFile := r.spillFile
	r.pending, r.spillFile = nil, nil
	if spillFile == nil {
		return nil
	}
	return spillFile.Close()
}

type errorReader struct{ err error }

func (r errorReader) Read([]byte) (int, error) { return 0, r.err }
