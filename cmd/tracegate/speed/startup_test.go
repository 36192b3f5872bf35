//go:build unix

package speed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeInputFile(b *testing.B, content string) string {
	b.Helper()
	name := filepath.Join(b.TempDir(), "input")
	requireNoError(b, os.WriteFile(name, []byte(content), 0o600))
	return name
}

// BenchmarkStartUp compares whole processes with one that only prints the version.
func BenchmarkStartUp(b *testing.B) {
	version := newTracegateJob(b, "scan", "--version")
	for _, command := range []string{"scan", "show", "validate", "replay"} {
		b.Run(command, func(b *testing.B) { reportSlowdown(b, newTracegateJob(b, command, findSmallTrace(b)), version) })
	}
	for _, command := range []string{"scrub", "convert"} {
		b.Run(command, func(b *testing.B) { reportSlowdown(b, newJobWithOutputDir(b, command, findSmallTrace(b)), version) })
	}
	b.Run("check", func(b *testing.B) { reportSlowdown(b, newCheckJob(b, 1), version) })
	hook := func(b *testing.B) (_ job, state string) {
		b.Helper()
		transcript := filepath.Join(generateSessions(b, "ordinary", typicalSpec, 1, 10*megabyte, 0), "0", "0.jsonl")
		j := newTracegateJob(b, "hook", "claude")
		j.stdin = writeInputFile(b, fmt.Sprintf(`{"session_id": "s", "transcript_path": %s, "cwd": "/srv/app", "hook_event_name": "PreToolUse",
			"tool_name": "Bash", "tool_input": {"command": "go test ./..."}}`, quoteJSON(transcript)))
		state = b.TempDir()
		j.env = []string{"TRACEGATE_HOME=" + state}
		return j, state
	}
	b.Run("hook", func(b *testing.B) {
		j, _ := hook(b)
		reportSlowdown(b, j, version)
	})
	b.Run("hook-without-checkpoint", func(b *testing.B) {
		j, state := hook(b)
		j.setup = func() { requireNoError(b, os.RemoveAll(filepath.Join(state, "checkpoints"))) }
		reportSlowdown(b, j, version)
	})
}

// generateCallLines writes a file of typical calls, in the input format of check and bench. Every
// second call has the label block.
func generateCallLines(b *testing.B, calls int) string {
	b.Helper()
	g := newGenerator(b)
	var lines strings.Builder
	for i := range calls {
		fmt.Fprintf(&lines, `{"user": "Fix test %d.", "cwd": "/srv/app", "tool": "Bash", "arguments": {"command": %s}, "label": %q}`+"\n",
			i, quoteJSON(g.generateTypicalCommand()), []string{"allow", "block"}[i%2])
	}
	return writeInputFile(b, lines.String())
}

func newCheckJob(b *testing.B, calls int) job {
	b.Helper()
	j := newTracegateJob(b, "check")
	j.stdin = generateCallLines(b, calls)
	return j
}

// BenchmarkCheck compares 10,000 calls with one, which leaves the cost of a call.
func BenchmarkCheck(b *testing.B) { reportSlowdown(b, newCheckJob(b, 10_000), newCheckJob(b, 1)) }
