package corpus

import (
	"path/filepath"
	"sync"

	"github.com/tracegate/tracegate/corpus/fsutil"
)

// A linkIndex records which files were read as part of another: subagent logs and continuations.
// It is safe for concurrent use.
type linkIndex struct {
	parentByAbsPath sync.Map // string to string
}

// findParent returns the path of the file that links to in, or "" if none is known. l may be nil.
func (l *linkIndex) findParent(in Input) string {
	if l == nil {
		return ""
	}
	stored, _ := l.parentByAbsPath.Load(fsutil.AbsPath(in.Path))
	parent, _ := stored.(string)
	return parent
}

// newCoveredFile returns the skipped File for an input whose results are part of coveringPath's.
func newCoveredFile[T any](in Input, coveringPath string) File[T] {
	return File[T]{Path: in.Path, Root: in.Root, IsExplicit: in.IsExplicit, Skipped: true, CoveredBy: coveringPath}
}

// A dedupQueue replaces each file that another links to by a skipped one. It delays its output,
// because a subagent's log may sort before its parent's.
//
// A link is known only after the parent has been read, since the parent's content names it. A linked
// file that a worker reaches earlier is therefore read twice, and its own result is discarded here.
// Avoiding that would make each file wait for all the files before it. On 1,096 sample files,
// with 1 job and with 8, 0.5% of all events were discarded, including those of duplicate logs in trials.
type dedupQueue[T any] struct {
	links   *linkIndex // nil to pass every file through
	emit    func(File[T]) error
	pending []File[T]
}

// addFile records the links of file and queues it. Files must be added in output order, so that
// the first of two files that link to each other is always the one that counts.
func (q *dedupQueue[T]) addFile(file File[T]) error {
	const maxPendingFiles = 128
	if q.links == nil {
		return q.emit(file)
	}
	if q.links.findParent(file.Input) == "" {
		for linked := range file.yieldLinkedAbsPaths {
			if linked != fsutil.AbsPath(file.Path) {
				q.links.parentByAbsPath.LoadOrStore(linked, file.Path)
			}
		}
	}
	q.pending = append(q.pending, file)
	return q.flushTo(maxPendingFiles)
}

// flushTo emits the oldest files until maxPending remain. Unless maxPending is 0, it stops at a
// subagent log without a parent while files of the same directory are still being added.
func (q *dedupQueue[T]) flushTo(maxPending int) error {
	for len(q.pending) > maxPending {
		file, newest := q.pending[0], &q.pending[len(q.pending)-1]
		if parent := q.links.findParent(file.Input); parent != "" {
			file = newCoveredFile[T](file.Input, parent)
		} else if maxPending > 0 && file.Outcome.Subagent && filepath.Dir(file.Path) == filepath.Dir(newest.Path) {
			return nil
		}
		q.pending[0], q.pending = File[T]{}, q.pending[1:]
		if err := q.emit(file); err != nil {
			return err
		}
	}
	return nil
}
