package fsutil

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"
)

// A MemoryFS is an in-memory [fs.FS] of regular files, whose directories are implied by the files'
// names. The zero value is empty. It is safe for concurrent reads, but not during Add.
type MemoryFS struct {
	contents map[string][]byte          // by file name
	children map[string]map[string]bool // by directory name: the full names of its entries
}

// Add stores content, without copying it, under name, which must satisfy [fs.ValidPath]. It
// replaces an earlier file of that name. A file hides a directory that has the same name.
func (m *MemoryFS) Add(name string, content []byte) {
	if m.contents == nil {
		m.contents, m.children = map[string][]byte{}, map[string]map[string]bool{}
	}
	m.contents[name] = content
	for ; name != "."; name = path.Dir(name) {
		dir := path.Dir(name)
		if siblings := m.children[dir]; siblings != nil {
			siblings[name] = true
			return
		}
		m.children[dir] = map[string]bool{name: true}
	}
}

// Open implements [fs.FS]. A regular file also implements [io.ReaderAt] and [io.Seeker].
func (m *MemoryFS) Open(name string) (fs.File, error) {
	if content, isFile := m.contents[name]; isFile {
		return &memoryFile{bytes.NewReader(content), m.statEntry(name)}, nil
	}
	children, isDir := m.children[name]
	if !isDir && name != "." {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	dir := &memoryDir{info: m.statEntry(name)}
	for _, child := range slices.Sorted(maps.Keys(children)) {
		dir.unread = append(dir.unread, fs.FileInfoToDirEntry(m.statEntry(child)))
	}
	return dir, nil
}

// statEntry describes name, which must exist.
func (m *MemoryFS) statEntry(name string) memoryFileInfo {
	content, isFile := m.contents[name]
	return memoryFileInfo{name: path.Base(name), size: int64(len(content)), isDir: !isFile}
}

type memoryFileInfo struct {
	name  string
	size  int64
	isDir bool
}

func (i memoryFileInfo) Name() string       { return i.name }
func (i memoryFileInfo) Size() int64        { return i.size }
func (i memoryFileInfo) IsDir() bool        { return i.isDir }
func (i memoryFileInfo) ModTime() time.Time { return time.Time{} }
func (i memoryFileInfo) Sys() any           { return nil }

func (i memoryFileInfo) Mode() fs.FileMode {
	if i.isDir {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

type memoryFile struct {
	*bytes.Reader
	info memoryFileInfo
}

func (f *memoryFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *memoryFile) Close() error               { return nil }

type memoryDir struct {
	info   memoryFileInfo
	unread []fs.DirEntry
}

func (d *memoryDir) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *memoryDir) Close() error               { return nil }

func (d *memoryDir) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.info.name, Err: fs.ErrInvalid}
}

func (d *memoryDir) ReadDir(maxCount int) ([]fs.DirEntry, error) {
	count := len(d.unread)
	if maxCount > 0 {
		if count == 0 {
			return nil, io.EOF
		}
		count = min(count, maxCount)
	}
	entries := d.unread[:count:count]
	d.unread = d.unread[count:]
	return entries, nil
}
