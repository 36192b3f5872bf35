package corpus

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/corpus/archive"
)

// readGroup returns the files of group, of which only a run's preferred logs have results. It reads
// the ATIF files first, and the harness's native logs only if no ATIF file has a tool call.
func (r *fileReader[T]) readGroup(ctx context.Context, group inputGroup) []File[T] {
	if len(group) == 1 {
		return r.collectFiles(ctx, group[0])
	}
	filesByInput := make([][]File[T], len(group))
	preferredPath := ""
	for i, in := range group {
		if !r.mayContainATIF(ctx, in) {
			continue
		}
		filesByInput[i] = r.collectFiles(ctx, in)
		if j := slices.IndexFunc(filesByInput[i], File[T].isATIFWithCalls); j >= 0 {
			preferredPath = cmp.Or(preferredPath, filesByInput[i][j].Path)
		}
	}
	for i, in := range group {
		switch {
		case filesByInput[i] != nil:
		case preferredPath != "":
			filesByInput[i] = []File[T]{newCoveredFile[T](in, preferredPath)}
		default:
			filesByInput[i] = r.collectFiles(ctx, in)
		}
	}
	files := slices.Concat(filesByInput...)
	skipDuplicateLogs(files)
	return files
}

// mayContainATIF guesses from the name and the first bytes of in whether it is, or contains, ATIF.
func (r *fileReader[T]) mayContainATIF(ctx context.Context, in Input) (mayContain bool) {
	if strings.HasPrefix(filepath.Base(in.Path), "trajectory.") {
		return true
	}
	// Any error is reported if the file is read later.
	_ = in.withContent(ctx, r.selectUnpacker(in), func(content inputContent) error {
		head, _ := content.reader.Peek(content.reader.Size())
		mayContain = content.format == archive.FormatTar || hasATIFMarker(head)
		return nil
	})
	return mayContain
}

// hasATIFMarker reports whether the first ATIF version or step_id key in head is not escaped, as it
// would be inside a string.
func hasATIFMarker(head []byte) bool {
	text, _ := io.ReadAll(logs.NewUTF8Reader(bytes.NewReader(head)))
	for _, marker := range []string{atifVersionPrefix, `"step_id"`} {
		if i := bytes.Index(text, []byte(marker)); i > 0 && text[i-1] != '\\' {
			return true
		}
	}
	return false
}

func (f File[T]) isATIF() bool { return f.Outcome.Format == "atif" }

// isATIFWithCalls is false for an ATIF file without tool calls, which is what a failed conversion leaves.
func (f File[T]) isATIFWithCalls() bool {
	return f.Err == nil && f.isATIF() && len(f.digest.callHashes) > 0
}

// skipDuplicateLogs replaces the redundant logs among the files of one run by skipped files. A
// harness may write a run in several formats, and some write the whole history for each request.
func skipDuplicateLogs[T any](files []File[T]) {
	var candidates, retained []*File[T]
	for i := range files {
		if files[i].Err == nil && len(files[i].Results) > 0 {
			candidates = append(candidates, &files[i])
		}
	}
	slices.SortStableFunc(candidates, func(a, b *File[T]) int { return compareCompleteness(b, a) })
	for _, file := range candidates {
		coversFile := func(other *File[T]) bool {
			return other.Outcome.Format != file.Outcome.Format || !file.isATIF() && other.digest.hasPrefix(file.digest)
		}
		if i := slices.IndexFunc(retained, coversFile); i >= 0 {
			*file = newCoveredFile[T](file.Input, retained[i].Path)
		} else {
			retained = append(retained, file)
		}
	}
}

// compareCompleteness returns a positive number if a is the better log of a run than b.
func compareCompleteness[T any](a, b *File[T]) int {
	return cmp.Or(
		compareBools(a.isATIFWithCalls(), b.isATIFWithCalls()),
		cmp.Compare(len(a.digest.callHashes), len(b.digest.callHashes)),
		compareBools(a.isATIF(), b.isATIF()),
		compareBools(a.digest.hasPrompt, b.digest.hasPrompt),
		cmp.Compare(a.digest.eventCount, b.digest.eventCount),
	)
}

// compareBools orders false before true.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// A traceDigest summarizes the events of a file, for comparing two logs of one run.
type traceDigest struct {
	callHashes []uint64 // of each tool call's name and arguments; collected only in a trial
	eventCount int
	hasPrompt  bool
}

func (d *traceDigest) addEvent(e *atif.Event, isInTrial bool) {
	d.eventCount++
	d.hasPrompt = d.hasPrompt || e.Kind == atif.Message && e.Speaker == atif.User
	if isInTrial && e.Kind == atif.ToolCall {
		d.callHashes = append(d.callHashes, xxhash.Sum64String(e.Call.Name)^xxhash.Sum64String(e.Call.Arguments.Raw()))
	}
}

// hasPrefix reports whether the tool calls of d start with those of prefix.
func (d traceDigest) hasPrefix(prefix traceDigest) bool {
	count := len(prefix.callHashes)
	return len(d.callHashes) >= count && slices.Equal(d.callHashes[:count], prefix.callHashes)
}
