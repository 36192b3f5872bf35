package corpus

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tracegate/tracegate/corpus/fsutil"
)

// An ExcludePatternError reports a malformed glob in [Selection.Exclude].
type ExcludePatternError struct {
	Pattern string
}

func (e *ExcludePatternError) Error() string {
	return fmt.Sprintf("exclude pattern %q: %v", e.Pattern, doublestar.ErrBadPattern)
}

// Validate returns an [*ExcludePatternError] for the first malformed pattern in Exclude.
func (s Selection) Validate() error {
	for _, pattern := range s.Exclude {
		if !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
			return &ExcludePatternError{pattern}
		}
	}
	return nil
}

// Excludes reports whether a pattern of Exclude matches path or one of its ancestor directories.
func (s Selection) Excludes(path string) bool {
	return slices.ContainsFunc(s.Exclude, func(pattern string) bool {
		return MatchesAtAnyDepth(pattern, DisplayPath(path)) || MatchesOnDisk(pattern, path)
	})
}

// MatchesAtAnyDepth reports whether the glob pattern matches consecutive components of path. It
// does not make either absolute.
func MatchesAtAnyDepth(pattern, path string) bool {
	normalize := func(name string) string { return strings.Trim(filepath.ToSlash(filepath.Clean(name)), "/") }
	return doublestar.MatchUnvalidated("**/"+normalize(pattern)+"/**", normalize(path))
}

// MatchesOnDisk reports whether pattern, a path or a glob, matches path or one of its ancestor
// directories when both are resolved against the working directory. It is false for standard input
// and for a file in the Hub cache.
func MatchesOnDisk(pattern, path string) bool {
	if isCached := DisplayPath(path) != path; pattern == "" || path == Stdin || isCached {
		return false
	}
	path = fsutil.AbsPath(path)
	// A literal name such as "run [2]" may contain glob metacharacters.
	if fsutil.IsWithin(fsutil.AbsPath(pattern), path) {
		return true
	}
	root, relativePattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	relativePath, err := filepath.Rel(fsutil.AbsPath(filepath.FromSlash(root)), path)
	return err == nil && filepath.IsLocal(relativePath) && doublestar.MatchUnvalidated(relativePattern+"/**", filepath.ToSlash(relativePath))
}

// A filteredFS hides the excluded files of a directory, so that a trace cannot load one by
// referring to it.
type filteredFS struct {
	base      fs.FS
	dir       string // the path of base
	selection Selection
}

func (f filteredFS) Open(name string) (fs.File, error) {
	if f.selection.Excludes(filepath.Join(f.dir, name)) {
		return nil, fs.ErrNotExist
	}
	return f.base.Open(name)
}

func (f filteredFS) Stat(name string) (fs.FileInfo, error) {
	if f.selection.Excludes(filepath.Join(f.dir, name)) {
		return nil, fs.ErrNotExist
	}
	return fs.Stat(f.base, name)
}
