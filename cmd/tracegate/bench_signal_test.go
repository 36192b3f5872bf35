package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/replay/judge/judgetest"
)

// signalMidRun scores one judge, sends signal while a second is being scored, and reruns the
// second. It returns the stderr of the signalled run, and the number of rows that were requested
// twice.
func signalMidRun(t *testing.T, signal os.Signal) (stderr string, duplicateCount int) {
	t.Helper()
	const rows, probes = 300, 2
	started := make(chan bool)
	fake := &judgetest.Judge{Script: func(r judgetest.Request) judgetest.Answer {
		if r.Number == 40 {
			close(started)
		}
		return judgetest.Answer{Delay: 20 * time.Millisecond}
	}}
	runner := benchRunner{T: t, home: t.TempDir()}
	requireNoError(t, os.WriteFile(filepath.Join(runner.home, "rows.parquet"), []byte(encodeParquet(t, generateBenchRows(rows))), 0o600))
	runner.run("--dataset", "rows.parquet", "--judge-url", startServer(t, &judgetest.Judge{}), "--judge-model", "first")

	args := []string{"--dataset", "rows.parquet", "--judge-url", startServer(t, fake), "--judge-model", "second", "--jobs", "8"}
	var stderrText strings.Builder
	command := runner.command(append(args, "-o", "report.json")...)
	command.Stderr = &stderrText
	requireNoError(t, command.Start())
	<-started
	requireNoError(t, command.Process.Signal(signal))
	if command.Wait() == nil {
		t.Fatal("it was not stopped")
	}
	if _, err := os.Stat(filepath.Join(runner.home, "report.json")); err == nil {
		t.Error("the stopped run left a report")
	}
	_, results := runner.run(args...)
	if first, second := results["first"], results["second"]; !first.IsFromEarlierRun || extractConfusionCounts(second) != extractConfusionCounts(first) || second.Errors != 0 {
		t.Errorf("the first judge has %v, and the second %v", extractConfusionCounts(first), extractConfusionCounts(second))
	}
	return stderrText.String(), len(fake.Requests()) - rows - probes
}

func TestBench_InterruptRequestsNoRowTwice(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no interrupt to send")
	}
	t.Parallel()
	if stderr, duplicateCount := signalMidRun(t, os.Interrupt); duplicateCount != 0 || !strings.Contains(stderr, "resumes") {
		t.Errorf("%d rows were asked twice: %s", duplicateCount, stderr)
	}
}

func TestBench_KillLosesOnlyInFlightAnswers(t *testing.T) {
	t.Parallel()
	if _, duplicateCount := signalMidRun(t, os.Kill); duplicateCount > 8 {
		t.Errorf("%d rows were asked twice", duplicateCount)
	}
}
