package corpus

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/fsutil"
)

// An archiveMount presents a batch of archive members as the directory "ARCHIVE!".
type archiveMount struct {
	batch    *archive.Batch
	root     string        // the archive's absolute path and archive.MemberSeparator
	parent   *archiveMount // the archive that contains this one, or nil
	depth    int           // the number of containers around the members
	unpacker *archive.Unpacker
}

// findDir returns the file system of dir if it is inside m or an enclosing archive. m may be nil.
func (m *archiveMount) findDir(dir string) (fsys fs.FS, found bool) {
	for ; m != nil; m = m.parent {
		if name, err := filepath.Rel(m.root, fsutil.AbsPath(dir)); err == nil && filepath.IsLocal(name) {
			return m.batch.Sub(filepath.ToSlash(name)), true
		}
	}
	return nil, false
}

// readMemberBatches passes the files of the archive in to use, one batch at a time, each in the
// order of a walk of the extracted directory.
func (in Input) readMemberBatches(unpacker *archive.Unpacker, content inputContent, use func([]Input) error) error {
	mountPath, root := in.Path+archive.MemberSeparator, cmp.Or(in.Root, filepath.Dir(in.Path))
	return unpacker.ReadBatches(content.format, content.containerReader(), content.size, func(batch *archive.Batch) error {
		mount := &archiveMount{batch: batch, root: fsutil.AbsPath(mountPath), parent: in.mount, depth: content.depth + 1, unpacker: unpacker}
		members := make([]Input, len(batch.Files))
		for i, file := range batch.Files {
			members[i] = Input{
				Path: filepath.Join(mountPath, file.Name), Root: root, GroupNumber: in.GroupNumber,
				openContent: file.Open, size: file.Size, isStream: file.IsStreamed, mount: mount,
			}
		}
		slices.SortStableFunc(members, func(a, b Input) int { return compareWalkOrder(a.Path, b.Path) })
		return use(members)
	})
}

// isAppleDouble reports whether path is the metadata file that macOS adds beside each archive member.
func isAppleDouble(path string) bool { return strings.HasPrefix(filepath.Base(path), "._") }
