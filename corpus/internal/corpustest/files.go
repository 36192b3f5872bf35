package corpustest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/tracegate/tracegate/corpus/archive"
)

// Files is an ordered list of files, as alternating names and contents.
type Files []string

// All yields the name and content of each file.
func (files Files) All(yield func(name, content string) bool) {
	for i := 0; i < len(files); i += 2 {
		if !yield(files[i], files[i+1]) {
			return
		}
	}
}

// WriteAndChdir writes the files to a new temporary directory, and makes it the working directory for
// the rest of the test.
func (files Files) WriteAndChdir(tb testing.TB) {
	tb.Helper()
	tb.Chdir(tb.TempDir())
	for name, content := range files.All {
		RequireNoError(tb, os.MkdirAll(filepath.Dir(name), 0o750))
		RequireNoError(tb, os.WriteFile(name, []byte(content), 0o600))
	}
}

// EncodeTar returns a tar archive of the files.
func (files Files) EncodeTar(tb testing.TB) string {
	tb.Helper()
	var buffer bytes.Buffer
	writer := tar.NewWriter(&buffer)
	for name, content := range files.All {
		RequireNoError(tb, writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		_, err := io.WriteString(writer, content)
		RequireNoError(tb, err)
	}
	RequireNoError(tb, writer.Close())
	return buffer.String()
}

// EncodeZip returns a zip archive of the files.
func (files Files) EncodeZip(tb testing.TB) string {
	tb.Helper()
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for name, content := range files.All {
		member, err := writer.Create(name)
		RequireNoError(tb, err)
		_, err = io.WriteString(member, content)
		RequireNoError(tb, err)
	}
	RequireNoError(tb, writer.Close())
	return buffer.String()
}

// Compress returns content compressed in format.
func Compress(tb testing.TB, format archive.Format, content string) string {
	tb.Helper()
	var buffer bytes.Buffer
	writer, err := archive.Compress(format, &buffer)
	RequireNoError(tb, err)
	_, err = io.WriteString(writer, content)
	RequireNoError(tb, err)
	RequireNoError(tb, writer.Close())
	return buffer.String()
}
