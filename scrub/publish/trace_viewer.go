package publish

import (
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/hub"
)

// The values of Entry.Viewer, for the logs that the Hub's trace viewer can read.
const (
	viewerSession = "session"
	viewerStub    = "stub" // has no agent reply, so it must not be the first file, from which the viewer detects the format
)

// classifyForViewer returns the Entry.Viewer status of log. The viewer's loader splits lines as
// Python does and parses every one, so any other log gets "".
func classifyForViewer(log hub.Upload, limits rawjson.Limits) (string, error) {
	file, err := os.Open(log.SourcePath)
	if err != nil {
		return "", err
	}
	defer file.Close() // read-only
	status, records := viewerStub, rawjson.NewReader(file, log.Size, limits)
	for {
		record, err := records.Next()
		switch {
		case errors.Is(err, io.EOF) && isLineEnd(records.Tail()):
			return status, nil
		case err != nil, record.Err != nil, !isLineEnd(record.Space), !isOneLine(record.Text):
			return "", nil //nolint:nilerr // a malformed log is only excluded from the viewer
		case status == viewerStub && record.Value.First("message", "payload").Get("role").Str() == "assistant":
			status = viewerSession
		}
	}
}

func isLineEnd(space string) bool { return space == "" || space == "\n" || space == "\r\n" }

func isOneLine(text string) bool {
	breaks := []string{"\n", "\u0085", "\u2028", "\u2029"}
	return utf8.ValidString(text) && !slices.ContainsFunc(breaks, func(b string) bool { return strings.Contains(text, b) })
}

// buildSessionGlobs returns a few patterns that match exactly the logs that the trace viewer can
// read. viewerStatuses maps each path in the dataset to its Entry.Viewer.
func buildSessionGlobs(viewerStatuses map[string]string) []string {
	var logs []string
	hasOtherJSONL := map[string]bool{} // directories with a .jsonl file that must not match
	for _, name := range slices.Sorted(maps.Keys(viewerStatuses)) {
		isLog := viewerStatuses[name] == viewerSession || viewerStatuses[name] == viewerStub && len(logs) > 0
		if isLog {
			logs = append(logs, name)
		}
		for dir := name; !isLog && path.Ext(name) == ".jsonl" && dir != "."; {
			dir = path.Dir(dir)
			hasOtherJSONL[dir] = true
		}
	}
	var globs []string
	seen := map[string]bool{}
	for _, name := range logs {
		glob := escapeGlob(name)
		// A wildcard skips hidden names, so it can only start below them.
		for below := name; below != "." && !isSkippedByWildcard(path.Base(below)) && !hasOtherJSONL[path.Dir(below)]; below = path.Dir(below) {
			glob = path.Join(escapeGlob(path.Dir(below)), "**", "*.jsonl")
		}
		if !seen[glob] {
			globs, seen[glob] = append(globs, glob), true
		}
	}
	return globs
}

// isSkippedByWildcard reports whether `datasets` excludes name from wildcard matches.
func isSkippedByWildcard(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "__")
}

// escapeGlob escapes name as Python's glob.escape does, because a mask contains brackets.
func escapeGlob(name string) string {
	return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(name)
}
