package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/internal/parquetjson"
)

// OpenParquet returns a reader of the Parquet file r as JSON Lines, with one line for each row. Null fields
// are omitted and binary values become null. r and size are as for a zip in [Unpacker.Members].
func (u *Unpacker) OpenParquet(r io.Reader, size int64) (_ io.ReadCloser, err error) {
	stored, err := u.openRandomAccess(FormatParquet, r, size)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			stored.Close()
		}
	}()
	defer recoverParquetPanic(&err)
	file, err := parquet.OpenFile(stored, stored.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, wrapCorrupt(FormatParquet, err)
	}
	for _, group := range file.Metadata().RowGroups {
		if group.TotalByteSize > u.sizeLimit() {
			return nil, u.newSizeLimitError()
		}
	}
	// parquet-go cannot open the empty row group that Arrow writes for an empty table.
	groups := slices.DeleteFunc(slices.Clone(file.RowGroups()), func(g parquet.RowGroup) bool { return g.NumRows() == 0 })
	return &parquetReader{unpacker: u, file: stored, encoder: parquetjson.NewEncoder(file.Root()), pendingGroups: groups}, nil
}

// recoverParquetPanic converts a panic, which parquet-go raises on some malformed files, to a
// CorruptError in *err. It must be deferred directly.
func recoverParquetPanic(err *error) {
	if recover() != nil {
		*err = wrapCorrupt(FormatParquet, errors.New("malformed metadata or page"))
	}
}

// A parquetReader encodes one row at a time as a line of JSON.
type parquetReader struct {
	unpacker      *Unpacker
	file          io.Closer
	encoder       *parquetjson.Encoder
	pendingGroups []parquet.RowGroup
	groupRows     parquet.Rows // of the current row group; nil between groups
	rowBuffer     [1]parquet.Row
	line          bytes.Reader // the unread part of the current row
}

func (r *parquetReader) Read(p []byte) (int, error) {
	for r.line.Len() == 0 {
		if err := r.readRow(); err != nil {
			return 0, err
		}
	}
	return r.line.Read(p)
}

func (r *parquetReader) Close() error { return errors.Join(r.closeGroup(), r.file.Close()) }

func (r *parquetReader) closeGroup() error {
	rows := r.groupRows
	if rows == nil {
		return nil
	}
	r.groupRows = nil
	return rows.Close()
}

// readRow encodes the next row into r.line. At the end of a row group it leaves r.line empty, and
// after the last one it returns io.EOF.
func (r *parquetReader) readRow() (err error) {
	defer recoverParquetPanic(&err)
	if r.groupRows == nil {
		if len(r.pendingGroups) == 0 {
			return io.EOF
		}
		r.groupRows, r.pendingGroups = r.pendingGroups[0].Rows(), r.pendingGroups[1:]
	}
	rowCount, err := r.groupRows.ReadRows(r.rowBuffer[:])
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return wrapCorrupt(FormatParquet, err)
	case rowCount == 0:
		return r.closeGroup()
	}
	// Dictionary encoding lets a small file repeat one large value any number of times.
	row := r.rowBuffer[0]
	if limit := r.unpacker.bufferLimit(); sumByteArraySizes(row) > limit {
		return fmt.Errorf("in a Parquet row, %w of %s", rawjson.ErrTooLarge, fsutil.FormatSize(limit))
	}
	line := r.encoder.EncodeRow(row)
	r.line.Reset(line)
	return r.unpacker.countBytes(&r.unpacker.decompressedBytes, int64(len(line)))
}

func sumByteArraySizes(row parquet.Row) (byteCount int64) {
	for _, value := range row {
		if value.Kind() == parquet.ByteArray {
			byteCount += int64(len(value.ByteArray()))
		}
	}
	return byteCount
}
