package archive_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

func TestDecompress_EnforcesMaxBytes(t *testing.T) {
	const mebibyte = 1 << 20
	for _, format := range []archive.Format{archive.FormatGzip, archive.FormatZstd} {
		frame := corpustest.Compress(t, format, strings.Repeat("\n", 8*mebibyte))
		for _, tc := range []struct {
			name                 string
			frameCount           int
			maxBytes             int64
			wantErr              error
			minOutput, maxOutput int64
		}{
			{"20 GB is refused early", 2500, 0, archive.ErrSizeLimit, 0, 200 * mebibyte},
			{"within the limit", 20, 170 * mebibyte, nil, 160 * mebibyte, 160 * mebibyte},
			{"slightly over the limit", 2, 10 * mebibyte, archive.ErrSizeLimit, 0, 10 * mebibyte},
		} {
			t.Run(string(format)+"/"+tc.name, func(t *testing.T) {
				stream := strings.Repeat(frame, tc.frameCount)
				r, err := (&archive.Unpacker{MaxBytes: tc.maxBytes}).Decompress(format, strings.NewReader(stream), int64(len(stream)))
				corpustest.RequireNoError(t, err)
				defer r.Close()
				outputBytes, err := io.Copy(io.Discard, r)
				if !errors.Is(err, tc.wantErr) || outputBytes < tc.minOutput || outputBytes > tc.maxOutput {
					t.Errorf("read %d bytes with error %v, want %d to %d with %v", outputBytes, err, tc.minOutput, tc.maxOutput, tc.wantErr)
				}
			})
		}
	}
}
