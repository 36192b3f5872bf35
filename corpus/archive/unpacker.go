package archive

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/fsutil"
)

// DefaultMaxBytes is the default of [Unpacker.MaxBytes].
const DefaultMaxBytes = 16 << 30

// MaxNesting is the maximum number of containers around a file. A .tar.gz has two.
const MaxNesting = 6

// An Unpacker opens one file and the containers nested in it, and counts all their output against
// one limit. The zero value has the default limits. It is safe for concurrent use.
type Unpacker struct {
	// MaxBytes limits the total unpacked size. 0 means DefaultMaxBytes.
	MaxBytes int64
	// MaxBufferedBytes limits one Parquet row, and a zip or Parquet file that arrives as a stream and must be
	// copied for random access. 0 means rawjson.DefaultMaxBytes.
	MaxBufferedBytes int64

	// A .tar.gz yields each byte twice, so compression and archives have separate counters.
	decompressedBytes, memberBytes atomic.Int64
}

func (u *Unpacker) sizeLimit() int64 { return cmp.Or(u.MaxBytes, DefaultMaxBytes) }

func (u *Unpacker) bufferLimit() int64 { return cmp.Or(u.MaxBufferedBytes, rawjson.DefaultMaxBytes) }

func (u *Unpacker) newSizeLimitError() error {
	return fmt.Errorf("%w of %s", ErrSizeLimit, fsutil.FormatSize(u.sizeLimit()))
}

// countBytes adds size to counter, and returns ErrSizeLimit if the total exceeds MaxBytes. A
// negative size is a declared size that overflowed.
func (u *Unpacker) countBytes(counter *atomic.Int64, size int64) error {
	if size < 0 || size > u.sizeLimit() || counter.Add(size) > u.sizeLimit() {
		return u.newSizeLimitError()
	}
	return nil
}
