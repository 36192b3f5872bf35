package corpus

import (
	"cmp"
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/scratch"
)

const separator = string(filepath.Separator)

// A walker is the state of one iteration of Selection.Inputs.
type walker struct {
	selection      Selection
	yield          func(Input) bool
	isStopped      bool // yield has returned false
	seed           maphash.Seed
	seenPathHashes map[uint64]bool
}

func (w *walker) emitInput(in Input) {
	w.isStopped = w.isStopped || !w.yield(in)
}

// walkArgument emits the inputs of one element of Paths. A path that exists is never a glob.
func (w *walker) walkArgument(arg string) {
	info, err := os.Stat(arg)
	switch {
	case arg == Stdin && w.selection.Stdin != nil:
		openStdin := func() (io.ReadCloser, error) { return io.NopCloser(w.selection.Stdin), nil }
		w.visitPath(Input{Path: arg, IsExplicit: true, openContent: openStdin, isStream: true}, nil, nil)
	case err == nil && info.IsDir():
		w.visitPath(Input{Path: arg, Root: arg}, info, nil)
	case err == nil:
		w.visitPath(Input{Path: arg, IsExplicit: true}, info, nil)
	case fsutil.HasGlobMeta(arg):
		w.walkGlob(arg)
	default:
		w.emitInput(Input{Path: arg, IsExplicit: true, Err: unwrapPathError(err)})
	}
}

// visitPath emits a file or walks a directory. A nil info means a regular file or an error.
// ancestors are the directories above in on this walk.
func (w *walker) visitPath(in Input, info fs.FileInfo, ancestors []fs.FileInfo) {
	if w.isStopped || w.isFilteredOut(in) || w.markSeen(in) {
		return
	}
	switch {
	case info == nil || info.Mode().IsRegular():
		w.emitInput(in)
	case !info.IsDir():
		// A pipe is read only if an argument names it, because it may have no writer.
		if in.Root == "" {
			in.isStream = true
			w.emitInput(in)
		}
	case slices.ContainsFunc(ancestors, func(ancestor fs.FileInfo) bool { return os.SameFile(ancestor, info) }):
		in.Err = ErrSymlinkLoop
		w.emitInput(in)
	default:
		w.walkDir(in, append(ancestors, info))
	}
}

func (w *walker) walkDir(dir Input, ancestors []fs.FileInfo) {
	entries, err := os.ReadDir(dir.Path)
	if err != nil {
		dir.Err = unwrapPathError(err)
		w.emitInput(dir)
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int {
		return cmp.Or(cmp.Compare(a.Type()&fs.ModeDir, b.Type()&fs.ModeDir), compareFileNames(a.Name(), b.Name()))
	})
	for _, entry := range entries {
		in := Input{Path: filepath.Join(dir.Path, entry.Name()), Root: dir.Root}
		var info fs.FileInfo
		if !entry.Type().IsRegular() {
			info, err = os.Stat(in.Path)
			in.Err = unwrapPathError(err)
		}
		if entry.Type()&fs.ModeSymlink == 0 || !w.isRedundantSymlink(in) {
			w.visitPath(in, info, ancestors)
		}
	}
}

// isRedundantSymlink reports whether link, such as jobs/latest, has a target that the walk also
// reaches directly. A link to one of its own ancestors is a loop, and is not redundant.
func (w *walker) isRedundantSymlink(link Input) bool {
	var resolved [3]string
	for i, path := range []string{link.Root, link.Path, filepath.Dir(link.Path)} {
		var err error
		resolved[i], err = filepath.EvalSymlinks(fsutil.AbsPath(path))
		if err != nil {
			return false
		}
	}
	root, target, linkDir := resolved[0], resolved[1], resolved[2]
	relativeTarget, _ := filepath.Rel(root, target)
	direct := Input{Path: filepath.Join(link.Root, relativeTarget), Root: link.Root}
	return fsutil.IsWithin(root, target) && !fsutil.IsWithin(target, linkDir) && !w.isFilteredOut(direct)
}

// markSeen records the path of in, and reports whether it was recorded before. With globstar, a
// shell passes both a directory and everything in it.
func (w *walker) markSeen(in Input) (wasSeen bool) {
	if paths := w.selection.Paths; len(paths) == 1 && in.Root == paths[0] {
		return false // the walk of a single directory has no duplicates
	}
	hash := maphash.String(w.seed, fsutil.AbsPath(in.Path))
	wasSeen = w.seenPathHashes[hash]
	w.seenPathHashes[hash] = true
	return wasSeen
}

// isFilteredOut reports whether in is excluded, or is output that a walk or a glob must not read:
// a temporary file of a running or killed process, or a file in one of OutputDirs.
func (w *walker) isFilteredOut(in Input) bool {
	if w.selection.Excludes(in.Path) {
		return true
	}
	if in.Root == "" {
		return false
	}
	if in.Path != in.Root {
		for name := range strings.SplitSeq(strings.TrimPrefix(in.Path, filepath.Clean(in.Root)+separator), separator) {
			if scratch.IsTempName(name) {
				return true
			}
		}
	}
	return slices.ContainsFunc(w.selection.OutputDirs, func(dir string) bool {
		return fsutil.IsWithin(dir, in.Path) && !fsutil.IsWithin(dir, in.Root)
	})
}

// compareWalkOrder orders paths as a walk does: by directory, with each directory's subdirectories
// directly after its files.
func compareWalkOrder(a, b string) int {
	makeDirKey := func(path string) string { return strings.ReplaceAll(filepath.Dir(path), separator, "\x00") }
	if keyA, keyB := makeDirKey(a), makeDirKey(b); keyA != keyB {
		return cmp.Compare(strings.TrimPrefix(keyA+"\x00", ".\x00"), strings.TrimPrefix(keyB+"\x00", ".\x00"))
	}
	return compareFileNames(a, b)
}

// compareFileNames orders names by stem, which puts trajectory.json before the
// trajectory.cont-1.json that it refers to.
func compareFileNames(a, b string) int {
	trimExt := func(name string) string {
		name = archive.TrimCompressionExt(name)
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return cmp.Or(cmp.Compare(trimExt(a), trimExt(b)), cmp.Compare(a, b))
}

// unwrapPathError removes the operation and the path from err, since the Input has the path.
func unwrapPathError(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNotFound
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
