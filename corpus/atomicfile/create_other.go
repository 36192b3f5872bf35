//go:build !linux

package atomicfile

import (
	"io"
	"io/fs"
)

func createFile(path string, perm fs.FileMode, writeContent func(io.Writer) error) error {
	return writeAndRename(path, perm, writeContent)
}
