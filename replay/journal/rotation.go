package journal

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A segment is a rotated file. calls.jsonl.120 contains the entries of calls.jsonl up to id 120.
type segment struct {
	path   string
	lastID int64
}

// listSegments returns the rotated files, oldest first.
func (j *Journal) listSegments() []segment {
	dir, name := filepath.Split(j.Path)
	files, _ := os.ReadDir(cmp.Or(dir, ".")) // a missing directory has no segments
	var segments []segment
	for _, file := range files {
		suffix, isSegment := strings.CutPrefix(file.Name(), name+".")
		if id, err := strconv.ParseInt(suffix, 10, 64); isSegment && err == nil {
			segments = append(segments, segment{dir + file.Name(), id})
		}
	}
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.lastID, b.lastID) })
	return segments
}

func (j *Journal) findLastRotatedID() int64 {
	segments := j.listSegments()
	if len(segments) == 0 {
		return 0
	}
	return segments[len(segments)-1].lastID
}

// shouldRotate reports whether the active file is full or was last written on another day. Daily
// rotation lets Retain apply to a journal with few entries.
func (j *Journal) shouldRotate(current fs.FileInfo) bool {
	isFull := current.Size() >= cmp.Or(j.MaxSegmentBytes, 16<<20)
	return isFull || current.ModTime().Format(time.DateOnly) != time.Now().Format(time.DateOnly)
}

func (j *Journal) rotateFile(lastID int64) error {
	return os.Rename(j.Path, j.Path+"."+strconv.FormatInt(lastID, 10))
}

// removeExpiredSegments removes the segments older than Retain. A failed removal is retried at the
// next rotation.
func (j *Journal) removeExpiredSegments() {
	if j.Retention <= 0 {
		return
	}
	for _, segment := range j.listSegments() {
		if info, err := os.Stat(segment.path); err == nil && time.Since(info.ModTime()) > j.Retention {
			_ = os.Remove(segment.path)
		}
	}
}
