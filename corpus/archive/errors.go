package archive

import (
	"errors"
	"fmt"
	"io"
	"strconv"
)

// The reasons for refusing a container that is not corrupt.
var (
	ErrSizeLimit         = errors.New("the unpacked size exceeds the limit") // wrapped with the value of Unpacker.MaxBytes
	ErrNestingLimit      = errors.New("containers are nested more than " + strconv.Itoa(MaxNesting) + " levels deep")
	ErrUnsupportedFormat = errors.New("unsupported container format: only gzip, zstd, tar and zip can be unpacked")
)

// A CorruptError reports that a compressed file, an archive or a Parquet file cannot be decoded.
type CorruptError struct {
	Format Format
	Err    error
}

func (e *CorruptError) Error() string {
	if errors.Is(e.Err, io.ErrUnexpectedEOF) || errors.Is(e.Err, io.EOF) {
		return fmt.Sprintf("the %s data is truncated; download or copy the file again", e.Format)
	}
	return fmt.Sprintf("the %s data cannot be read: %v", e.Format, e.Err)
}

// Is matches every target that Err matches except [io.EOF], so that a caller cannot mistake a
// truncated file for a complete one. For the same reason there is no Unwrap.
func (e *CorruptError) Is(target error) bool {
	return !errors.Is(target, io.EOF) && errors.Is(e.Err, target)
}

// wrapCorrupt wraps err in a CorruptError for format, unless an enclosing container reported it.
func wrapCorrupt(format Format, err error) error {
	if _, isWrapped := errors.AsType[*CorruptError](err); isWrapped || errors.Is(err, ErrSizeLimit) {
		return err
	}
	return &CorruptError{format, err}
}
