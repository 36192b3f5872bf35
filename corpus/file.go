package corpus

import (
	"path/filepath"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/harbor"
)

// A File is the result of reading one input: a file on disk, an archive member or standard input.
// If Err is set the file is unreadable, but Results still has the traces that preceded the error.
type File[T any] struct {
	Input
	Trial   harbor.Trial
	Outcome logs.Outcome
	Results []T // one for each trace

	// Skipped is set for a file that contains no trace, and for one that has CoveredBy.
	Skipped bool
	// CoveredBy is the path of the file whose results include this one's: the parent of a subagent
	// log or a continuation, or the preferred log of a Harbor trial.
	CoveredBy string
	// Record is set, if Options.ReadRecords is, for the skipped file that describes a Harbor job or trial.
	Record *harbor.Record
	// LinkRoot is the directory that the names in Outcome.Linked are relative to.
	LinkRoot string

	digest     traceDigest
	isDeferred bool // a placeholder for an input that is read when its position in the output is reached
}

// TrialDir returns Trial.Dir in the form of Path, relative if Path is. It is empty outside a trial.
func (f *File[T]) TrialDir() string {
	dir := filepath.Dir(f.Path)
	relative, err := filepath.Rel(fsutil.AbsPath(dir), f.Trial.Dir)
	if err != nil {
		return ""
	}
	return filepath.Join(dir, relative)
}

// LinkedPaths returns the other files that were read as part of this one, relative if Path is.
// Another shard may have read them as separate traces.
func (f *File[T]) LinkedPaths() (paths []string) {
	absPath := fsutil.AbsPath(f.Path)
	for linked := range f.yieldLinkedAbsPaths {
		if relative, err := filepath.Rel(filepath.Dir(absPath), linked); err == nil && linked != absPath {
			paths = append(paths, filepath.Join(filepath.Dir(f.Path), relative))
		}
	}
	return paths
}

// yieldLinkedAbsPaths yields the absolute path of each file that was read as part of f, with and
// without the compression extension of f. It yields nothing if f is unreadable.
func (f *File[T]) yieldLinkedAbsPaths(yield func(string) bool) {
	if f.Err != nil {
		return
	}
	ext := archive.CompressionExt(f.Path)
	for _, name := range f.Outcome.LinkedFiles {
		path := fsutil.AbsPath(filepath.Join(f.LinkRoot, name))
		if !yield(path) || ext != "" && !yield(path+ext) {
			return
		}
	}
}
