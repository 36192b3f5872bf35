// Package corpustest provides the fixtures and assertions that the tests of the corpus packages share.
package corpustest

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/corpus"
)

// RequireNoError stops the test if err is not nil.
func RequireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// SelectPaths returns the default options for reading paths.
func SelectPaths(paths ...string) corpus.Options { return corpus.Options{Paths: paths} }

// NewCommandVisitor returns a visitor whose result is the trace's commands, and "gap" for each gap,
// joined by "+".
func NewCommandVisitor(corpus.Origin) corpus.Visitor[string] {
	var commands []string
	return corpus.Visitor[string]{
		Observe: func(e *atif.Event) {
			switch e.Kind {
			case atif.ToolCall:
				commands = append(commands, e.Call.Arguments.Get("command").Str())
			case atif.Gap:
				commands = append(commands, "gap")
			}
		},
		Finish: func() string { return strings.Join(commands, "+") },
	}
}

// ReadSummaries runs [corpus.Traces], and returns a line for each file that is not skipped:
//
//	PATH [COMMANDS...] [task=TASK] [reward=REWARD] [error: MESSAGE]
func ReadSummaries(tb testing.TB, options corpus.Options) (lines []string) {
	tb.Helper()
	RequireNoError(tb, corpus.Traces(tb.Context(), options, NewCommandVisitor, func(file corpus.File[string]) error {
		fields := append([]string{filepath.ToSlash(file.Path)}, file.Results...)
		if file.Trial.Task != "" {
			fields = append(fields, "task="+file.Trial.Task)
		}
		if file.Trial.Reward != nil {
			fields = append(fields, fmt.Sprint("reward=", *file.Trial.Reward))
		}
		if file.Err != nil {
			fields = append(fields, "error: "+file.Err.Error())
		}
		if !file.Skipped {
			lines = append(lines, strings.Join(fields, " "))
		}
		return nil
	}))
	return lines
}

// AssertSummaries fails the test unless [ReadSummaries] returns want.
func AssertSummaries(tb testing.TB, options corpus.Options, want ...string) {
	tb.Helper()
	if diff := cmp.Diff(want, ReadSummaries(tb, options)); diff != "" {
		tb.Errorf("reading %q (-want +got):\n%s", options.Paths, diff)
	}
}

// MeasureAllocatedBytes returns the number of bytes that the process allocates during run.
func MeasureAllocatedBytes(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
