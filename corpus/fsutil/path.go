// Package fsutil provides the path operations and [io/fs.FS] implementations that the packages
// which read a corpus share.
package fsutil

import (
	"os"
	"path/filepath"
	"strings"
)

// AbsPath returns the absolute form of path. If the working directory no longer exists it returns
// the cleaned path, so a relative and an absolute path to one file then compare as different.
func AbsPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return filepath.Clean(path)
}

// IsWithin reports whether path is absDir or lies below it. The comparison is lexical, and absDir
// must be absolute.
func IsWithin(absDir, path string) bool {
	relative, err := filepath.Rel(absDir, AbsPath(path))
	return err == nil && filepath.IsLocal(relative)
}

// IsSameFile reports whether both paths exist and resolve to the same file or directory.
func IsSameFile(pathA, pathB string) bool {
	infoA, errA := os.Stat(pathA)
	infoB, errB := os.Stat(pathB)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// HasGlobMeta reports whether path contains a glob metacharacter.
func HasGlobMeta(path string) bool { return strings.ContainsAny(path, "*?[{") }
