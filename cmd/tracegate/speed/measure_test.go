//go:build unix

package speed

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

type measurement struct {
	wallTime time.Duration
	peakMB   float64
}

const measureArgument = "stopwatch"

// measureCommand runs command and prints its measurement. It runs as a separate process, because on
// Linux a child's peak memory starts at its parent's, and that of the benchmarks is large.
func measureCommand(command []string) (exitCode int) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr = os.Stdin, os.Stderr
	started := time.Now()
	err := cmd.Run()
	wallTime := time.Since(started)
	// Exit code 1 means findings in both programs.
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	fmt.Println(wallTime.Nanoseconds(), peak)
	return 0
}

func (j job) run(b *testing.B) (m measurement) {
	b.Helper()
	if j.setup != nil {
		j.setup()
	}
	self, err := os.Executable()
	requireNoError(b, err)
	cmd := job{program: self, args: append([]string{measureArgument, j.program}, j.args...), env: j.env}.command()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if j.stdin != "" {
		input, err := os.Open(j.stdin)
		requireNoError(b, err)
		defer input.Close()
		cmd.Stdin = input
	}
	printed, err := cmd.Output()
	if err != nil {
		b.Fatalf("%v: %v\n%.2000s", j.args, err, stderr.String())
	}
	_, err = fmt.Sscan(string(printed), &m.wallTime, &m.peakMB)
	requireNoError(b, err)
	return m
}

func findMedian(runs []measurement) measurement {
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.wallTime, b.wallTime) })
	return runs[len(runs)/2]
}

// measurePair runs the two jobs alternately after a warm-up, and returns their medians.
func measurePair(b *testing.B, subject, other job) (subjectResult, baselineResult measurement) {
	b.Helper()
	// A few runs of a short job are too noisy, so each round has a minimum duration.
	const minRoundDuration = 150 * time.Millisecond
	subject.run(b)
	var subjectRuns, baselineRuns []measurement
	for b.Loop() {
		for started := time.Now(); time.Since(started) < minRoundDuration; {
			baselineRuns, subjectRuns = append(baselineRuns, other.run(b)), append(subjectRuns, subject.run(b))
		}
	}
	return findMedian(subjectRuns), findMedian(baselineRuns)
}

func reportSpeedup(b *testing.B, subject, other job) {
	b.Helper()
	subjectResult, baselineResult := measurePair(b, subject, other)
	reportMetrics(b, subjectResult, baselineResult, baselineResult.wallTime.Seconds()/subjectResult.wallTime.Seconds(), "times as fast")
}

func reportSlowdown(b *testing.B, subject, other job) {
	b.Helper()
	subjectResult, baselineResult := measurePair(b, subject, other)
	reportMetrics(b, subjectResult, baselineResult, subjectResult.wallTime.Seconds()/baselineResult.wallTime.Seconds(), "times as long")
}

// resultTable collects the results as Markdown, which is printed at the end of the run.
var resultTable strings.Builder

func reportMetrics(b *testing.B, subjectResult, baselineResult measurement, ratio float64, unit string) {
	b.Helper()
	subjectMS, baselineMS := subjectResult.wallTime.Seconds()*1000, baselineResult.wallTime.Seconds()*1000
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(subjectMS, "ms")
	b.ReportMetric(subjectResult.peakMB, "peak-MB")
	b.ReportMetric(baselineMS, "baseline-ms")
	b.ReportMetric(baselineResult.peakMB, "baseline-peak-MB")
	b.ReportMetric(ratio, strings.ReplaceAll(unit, " ", "-"))
	if resultTable.Len() == 0 {
		resultTable.WriteString("\n| Benchmark | Time | Peak memory | Baseline | Its peak | Ratio |\n|---|---|---|---|---|---|\n")
	}
	fmt.Fprintf(&resultTable, "| %s | %.1f ms | %.0f MB | %.1f ms | %.0f MB | %.2f %s |\n",
		strings.TrimPrefix(b.Name(), "Benchmark"), subjectMS, subjectResult.peakMB, baselineMS, baselineResult.peakMB, ratio, unit)
}
