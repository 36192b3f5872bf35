package scrub

import (
	"bytes"
	"io"
	"os"
)

// A spillBuffer holds a scrubbed archive member until its size, which a tar header states, is known. It
// keeps the first 8 MiB in memory and the rest in a temporary file in dir.
type spillBuffer struct {
	dir    string
	size   int64
	memory bytes.Buffer
	file   *os.File
}

func (b *spillBuffer) Write(data []byte) (n int, err error) {
	const maxMemoryBytes = 8 << 20
	b.size += int64(len(data))
	if b.size <= maxMemoryBytes {
		return b.memory.Write(data)
	}
	if b.file == nil {
		if b.file, err = os.CreateTemp(b.dir, ".tracegate-*.tmp"); err != nil {
			return 0, err
		}
	}
	return b.file.Write(data)
}

// copyTo writes the buffered content to dst.
func (b *spillBuffer) copyTo(dst io.Writer) error {
	if _, err := b.memory.WriteTo(dst); err != nil || b.file == nil {
		return err
	}
	_, err := io.Copy(dst, io.NewSectionReader(b.file, 0, b.size))
	return err
}

// removeFile deletes the temporary file, if there is one.
func (b *spillBuffer) removeFile() {
	if b.file != nil {
		b.file.Close()
		os.Remove(b.file.Name())
	}
}
