package corpus

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tracegate/tracegate/corpus/fsutil"
)

// walkGlob emits the directories that pattern could not read, and then its matches in walk order.
func (w *walker) walkGlob(pattern string) {
	root, relativePattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	fsys := &globFS{FS: os.DirFS(root), root: filepath.FromSlash(root)}
	matches, err := doublestar.Glob(fsys, relativePattern)
	if err == nil && len(matches)+len(fsys.failedDirs) == 0 {
		err = ErrNoMatch
	}
	if err != nil {
		w.emitInput(Input{Path: pattern, IsExplicit: true, Err: err})
	}
	for _, dir := range fsys.failedDirs {
		w.visitPath(dir, nil, nil)
	}
	slices.SortFunc(matches, compareWalkOrder)
	seenTargets := map[string]bool{}
	for _, match := range matches {
		in := Input{Path: filepath.Join(fsys.root, match), Root: fsys.root, IsExplicit: true}
		if fsys.sawSymlink { // one file may then match under two names
			target, err := filepath.EvalSymlinks(fsutil.AbsPath(in.Path))
			if err == nil && seenTargets[target] {
				continue
			}
			seenTargets[target] = !w.selection.Excludes(in.Path)
		}
		info, err := os.Stat(in.Path)
		in.Err = unwrapPathError(err)
		w.visitPath(in, info, nil)
	}
}

// A globFS records the directories that cannot be read, which doublestar skips silently, and stops
// ** from following a symbolic link loop.
type globFS struct {
	fs.FS
	root       string
	failedDirs []Input
	sawSymlink bool
}

func (g *globFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(g.FS, name) }

func (g *globFS) ReadDir(name string) (entries []fs.DirEntry, err error) {
	if g.detectSymlinkLoop(name) {
		err = ErrSymlinkLoop
	} else {
		entries, err = fs.ReadDir(g.FS, name)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		dir := Input{Path: filepath.Join(g.root, name), Root: g.root, Err: unwrapPathError(err)}
		if !slices.ContainsFunc(g.failedDirs, func(failed Input) bool { return failed.Path == dir.Path }) {
			g.failedDirs = append(g.failedDirs, dir)
		}
	}
	return entries, err
}

// detectSymlinkLoop reports whether name is a symbolic link to one of its ancestors. It sets
// sawSymlink for any link.
func (g *globFS) detectSymlinkLoop(name string) bool {
	if link, err := os.Lstat(filepath.Join(g.root, name)); err != nil || link.Mode()&fs.ModeSymlink == 0 {
		return false
	}
	g.sawSymlink = true
	target, err := g.Stat(name)
	for err == nil && name != "." {
		name = path.Dir(name)
		if ancestor, err := g.Stat(name); err == nil && os.SameFile(ancestor, target) {
			return true
		}
	}
	return false
}
