package logs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A subagentResolver finds the subagent logs of a root log. The names that its methods take are
// relative to the root log's directory.
type subagentResolver struct {
	root     *logFile
	visited  map[string]bool     // the logs that were read, by name
	listings map[string][]string // cached results of listDir
}

func newSubagentResolver(root *logFile) *subagentResolver {
	return &subagentResolver{root: root, visited: map[string]bool{path.Base(root.source.Name): true}, listings: map[string][]string{}}
}

// isSafePathElement reports whether id, which comes from an untrusted log, can be joined to a path
// without traversal.
func isSafePathElement(id string) bool {
	return id != "" && !strings.ContainsAny(id, `/\:`) && id[0] != '.'
}

// openParentFS returns a file system that contains name, and the path of name in it. fsys is valid
// until release is called.
func (r *subagentResolver) openParentFS(name string) (fsys fs.FS, inner string, release func(), err error) {
	src := r.root.source
	inner = path.Join(path.Dir(src.Name), name)
	if src.FS != nil && fs.ValidPath(inner) {
		return src.FS, inner, func() {}, nil
	}
	if src.Dir == "" {
		return nil, "", nil, fs.ErrNotExist
	}
	baseDir := src.Dir
	for strings.HasPrefix(inner, "../") {
		baseDir, inner = filepath.Join(baseDir, ".."), inner[len("../"):]
	}
	root, err := os.OpenRoot(baseDir)
	if err != nil {
		return nil, "", nil, err
	}
	return root.FS(), inner, func() { root.Close() }, nil
}

// openFile opens the regular file name and returns it with its size.
func (r *subagentResolver) openFile(name string) (fs.File, int64, error) {
	fsys, inner, release, err := r.openParentFS(name)
	if err != nil {
		return nil, 0, err
	}
	defer release()
	return openRegular(fsys, inner)
}

// openRegular opens name and returns it with its size. It rejects a pipe or a device, on which a
// read could block indefinitely.
func openRegular(fsys fs.FS, name string) (fs.File, int64, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, errors.Join(err, ErrNotTrace)
	}
	file, err := fsys.Open(name)
	return file, info.Size(), err
}

// listDir returns the entry names of dir, and caches them. After an error it returns nil; the
// caller reports a missing log as a gap.
func (r *subagentResolver) listDir(dir string) []string {
	if names, listed := r.listings[dir]; listed {
		return names
	}
	r.listings[dir] = nil
	fsys, inner, release, err := r.openParentFS(dir)
	if err != nil {
		return nil
	}
	defer release()
	if info, err := fs.Stat(fsys, inner); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := fs.ReadDir(fsys, inner)
	for _, entry := range entries {
		r.listings[dir] = append(r.listings[dir], entry.Name())
	}
	return r.listings[dir]
}

// findLogs returns the paths of the .jsonl files in dir whose names end with suffix before the
// extension.
func (r *subagentResolver) findLogs(dir, suffix string) []string {
	var matches []string
	for _, name := range r.listDir(dir) {
		if stem, ok := strings.CutSuffix(name, ".jsonl"); ok && strings.HasSuffix(stem, suffix) {
			matches = append(matches, path.Join(dir, name))
		}
	}
	return matches
}

// readSubagentLog emits the first of the named logs that exists, unless it was already emitted. It
// reports whether the log is part of the trace.
func (s *session) readSubagentLog(names ...string) bool {
	for _, name := range names {
		if s.subagents.visited[name] {
			return true
		}
		if text, size, err := s.subagents.openFile(name); err == nil {
			defer text.Close()
			return s.readChildLog(name, Source{Text: text, Size: size, Limits: s.file.source.Limits})
		}
	}
	return false
}

// readRemainingSubagentLogs emits the logs in dir that no result referenced, as happens after an
// interruption.
func (s *session) readRemainingSubagentLogs(dir string) {
	for _, name := range s.subagents.findLogs(dir, "") {
		s.readSubagentLog(name)
	}
}

// readChildLog emits src as the subagent name, and reports whether it has the format of s. Its
// errors become gaps and warnings of the root log.
func (s *session) readChildLog(name string, src Source) bool {
	child := newLogFile(src, s.stream)
	// A file in another format is not linked, so that it is read or rejected as a separate input.
	if !child.hasFormat(s.format) {
		return false
	}
	root := s.subagents.root
	s.subagents.visited[name] = true
	root.outcome.LinkedFiles = append(root.outcome.LinkedFiles, path.Join(path.Dir(root.source.Name), name))

	defer s.stream.Enter(name, true)()
	childSession := child.newSession(s.format, s.subagents)
	// A subagent's log can begin with a copy of its parent's history.
	childSession.Seen, childSession.Subagent = s.Seen, true
	childSession.collectMetadata(rawjson.Value{})
	childSession.nextDir = childSession.trace.Dir
	childSession.readToEOF().reader.finish()
	if child.err != nil {
		s.stream.Gap(atif.Unreadable, 0)
		root.warnf("%s: %v", name, child.err)
	}
	for _, lost := range child.outcome.CorruptRecords {
		root.warnf("%s: %v", name, lost)
	}
	for _, warning := range child.outcome.Warnings {
		root.warnf("%s: %s", name, warning)
	}
	return true
}

// hasFormat reports whether one of the next records matches format.
func (f *logFile) hasFormat(format *logFormat) bool {
	for record := range f.peekRecords() {
		if format.matches(record) {
			return true
		}
	}
	return false
}

// anyExists reports whether one of names is a regular file.
func (r *subagentResolver) anyExists(names []string) bool {
	for _, name := range names {
		if file, _, err := r.openFile(name); err == nil {
			return file.Close() == nil
		}
	}
	return false
}
