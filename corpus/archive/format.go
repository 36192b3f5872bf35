// Package archive detects and reads the container formats that traces arrive in: gzip, zstd, tar,
// zip and Parquet. An [Unpacker] enforces one size limit on a file and everything nested in it.
// Nothing is extracted into a directory.
package archive

import (
	"bytes"
	"path/filepath"
	"strings"
)

// A Format is a container format: a compression, an archive or a table of rows.
type Format string

// The container formats.
const (
	FormatPlain       Format = "" // not a container
	FormatGzip        Format = "gzip"
	FormatZstd        Format = "zstd"
	FormatTar         Format = "tar"
	FormatZip         Format = "zip"
	FormatParquet     Format = "parquet"
	FormatUnsupported Format = "unsupported" // xz, bzip2, lz4, 7z or RAR: may contain traces, but cannot be opened
)

// IsCompression reports whether f is a format that [Unpacker.Decompress] reads.
func (f Format) IsCompression() bool { return f == FormatGzip || f == FormatZstd }

// HasMembers reports whether f is a format that [Unpacker.Members] reads.
func (f Format) HasMembers() bool { return f == FormatTar || f == FormatZip }

// SniffLen is the number of leading bytes that [DetectFormat] needs.
const SniffLen = 512

// DetectFormat identifies a file's container format from the magic number in head, its first
// SniffLen bytes.
func DetectFormat(head []byte) Format {
	hasMagic := func(offset int, magics ...string) bool {
		for _, magic := range magics {
			if len(head) > offset && bytes.HasPrefix(head[offset:], []byte(magic)) {
				return true
			}
		}
		return false
	}
	switch {
	case hasMagic(257, "ustar\x00", "ustar  \x00"): // first, because a tar starts with an arbitrary member name
		return FormatTar
	case hasMagic(0, "\x1f\x8b\x08"):
		return FormatGzip
	case hasMagic(0, "\x28\xb5\x2f\xfd"), hasMagic(1, "\x2a\x4d\x18") && head[0]>>4 == 5: // pzstd starts with a skippable frame
		return FormatZstd
	case hasMagic(0, "PK\x03\x04", "PK\x05\x06"):
		return FormatZip
	case hasMagic(0, "PAR1\x15"):
		return FormatParquet
	case hasMagic(0, "\xfd7zXZ\x00", "7z\xbc\xaf\x27\x1c", "Rar!\x1a\x07", "\x04\x22\x4d\x18"), hasMagic(0, "BZh") && hasMagic(4, "1AY&SY"):
		return FormatUnsupported
	}
	return FormatPlain
}

// CompressionExt returns the extension of name if it is that of gzip or zstd, and "" otherwise.
func CompressionExt(name string) string {
	switch ext := filepath.Ext(name); strings.ToLower(ext) {
	case ".gz", ".zst", ".zstd":
		return ext
	}
	return ""
}

// TrimCompressionExt returns name without its [CompressionExt].
func TrimCompressionExt(name string) string { return strings.TrimSuffix(name, CompressionExt(name)) }
