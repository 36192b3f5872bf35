package remote

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus/atomicfile"
	"github.com/tracegate/tracegate/hub"
)

var errCaseCollision = errors.New("another file has the same name except for case, and the file system of the cache is case-insensitive")

// populateMirror creates each of files at its own path below root, because traces refer to each other
// by name. It fails if a case-insensitive file system merges two of them.
func populateMirror(root string, files []hub.File, blobPathByHash map[string]string) error {
	pathByLowerCase := map[string]string{}
	for _, file := range files {
		path := filepath.Join(root, filepath.FromSlash(file.Path))
		if err := linkOrCopy(blobPathByHash[file.Hash], path, file.Size); err != nil {
			return err
		}
		lowerCase := strings.ToLower(path)
		if earlier := pathByLowerCase[lowerCase]; earlier != "" && !areDistinctEntries(earlier, path) {
			return fmt.Errorf("%s: %w", file.Path, errCaseCollision)
		}
		pathByLowerCase[lowerCase] = path
	}
	return nil
}

// areDistinctEntries reports whether two paths that differ only in case are separate entries on disk.
func areDistinctEntries(pathA, pathB string) bool {
	for filepath.Dir(pathA) != filepath.Dir(pathB) {
		pathA, pathB = filepath.Dir(pathA), filepath.Dir(pathB)
	}
	entries, _ := os.ReadDir(filepath.Dir(pathA))
	isListed := func(path string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == filepath.Base(path) })
	}
	return isListed(pathA) && isListed(pathB)
}

// linkOrCopy gives path the content of blobPath, unless it already exists with the given size.
func linkOrCopy(blobPath, path string, size int64) error {
	if info, err := os.Lstat(path); err == nil && info.Size() == size {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if os.Link(blobPath, path) == nil {
		return nil
	}
	// Some file systems have no hard links, and all limit the number of links to one file.
	blob, err := os.Open(blobPath)
	if err != nil {
		return err
	}
	defer blob.Close() // read-only
	return atomicfile.Write(path, 0o600, func(w io.Writer) error {
		_, err := io.Copy(w, blob)
		return err
	})
}
