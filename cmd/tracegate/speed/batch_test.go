//go:build unix

package speed

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// runScanAndScrub runs a sub-benchmark for each of the two commands that have speed targets.
func runScanAndScrub(b *testing.B, run func(b *testing.B, newJob func(args ...string) job)) {
	b.Helper()
	b.Run("scan", func(b *testing.B) {
		run(b, func(args ...string) job { return newTracegateJob(b, append([]string{"scan"}, args...)...) })
	})
	b.Run("scrub", func(b *testing.B) {
		run(b, func(args ...string) job { return newJobWithOutputDir(b, append([]string{"scrub"}, args...)...) })
	})
}

// A corpusCase is an input directory that is generated only if its benchmark runs.
type corpusCase struct {
	name string
	path func(*testing.B) string
}

func runEachCorpus(b *testing.B, corpora []corpusCase, run func(b *testing.B, path string)) {
	b.Helper()
	for _, c := range corpora {
		b.Run(c.name, func(b *testing.B) { run(b, c.path(b)) })
	}
}

func BenchmarkAgainstBetterleaks(b *testing.B) {
	runEachCorpus(b, []corpusCase{
		{"atif", func(b *testing.B) string { return findSamples(b, "traces", "atif") }},
		{"samples", func(b *testing.B) string { return findSamples(b, "traces") }},
		{"tenfold", generateTenfoldCorpus},
		{"generated", generateDefaultCorpus},
		{"tiny-files", generateTinyFiles},
		{"huge-file", generateHugeFile},
		{"huge-line", func(b *testing.B) string {
			return generateSessions(b, "ordinary", typicalSpec, 1, 40*megabyte, 40*megabyte)
		}},
	}, func(b *testing.B, dir string) {
		runScanAndScrub(b, func(b *testing.B, newJob func(...string) job) {
			reportSpeedup(b, newJob(dir), newBetterleaksJob(b, dir))
		})
	})
}

func BenchmarkTwoWorkersAgainstOne(b *testing.B) {
	runEachCorpus(b, []corpusCase{
		{"many-files", func(b *testing.B) string { return generateSessions(b, "ordinary", typicalSpec, 720, megabyte/4, 0) }},
		{"one-file", generateHugeFile},
	}, func(b *testing.B, dir string) {
		runScanAndScrub(b, func(b *testing.B, newJob func(...string) job) {
			one := newJob(dir, "--jobs", "1")
			one.env = []string{"GOMAXPROCS=1"}
			reportSpeedup(b, newJob(dir, "--jobs", "2"), one)
		})
	})
}

func BenchmarkTenTimesTheInput(b *testing.B) {
	for _, scaling := range []struct {
		name string
		dir  func(b *testing.B, n int) string
	}{
		{"files", func(b *testing.B, n int) string { return generateSessions(b, "ordinary", typicalSpec, n*1000, 500, 0) }},
		{"steps", func(b *testing.B, n int) string {
			return generateSessions(b, "ordinary", typicalSpec, 1, n*10*megabyte, 0)
		}},
		{"line", func(b *testing.B, n int) string {
			return generateSessions(b, "ordinary", typicalSpec, 1, n*4*megabyte, n*4*megabyte)
		}},
		// About 1,500 values to learn, then 15,000, in ten times the text.
		{"secrets", func(b *testing.B, n int) string {
			return generateSessions(b, "secrets", stressSpecs["secrets"], n*18, megabyte/4, 0)
		}},
	} {
		b.Run(scaling.name, func(b *testing.B) {
			once, tenfoldDir := scaling.dir(b, 1), scaling.dir(b, 10)
			runScanAndScrub(b, func(b *testing.B, newJob func(...string) job) { reportSlowdown(b, newJob(tenfoldDir), newJob(once)) })
		})
	}
}

// BenchmarkHardInput compares 45 MB of each stress input with 45 MB of typical sessions.
func BenchmarkHardInput(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(stressSpecs)) {
		b.Run(name, func(b *testing.B) {
			dir := generateSessions(b, name, stressSpecs[name], defaultFileCount, megabyte/4, 0)
			runScanAndScrub(b, func(b *testing.B, newJob func(...string) job) {
				reportSlowdown(b, newJob(dir), newJob(generateDefaultCorpus(b)))
			})
		})
	}
}

// BenchmarkContrivedInput times the most expensive inputs known. They are too slow to run at full
// size, so the ratio is of the time per byte.
func BenchmarkContrivedInput(b *testing.B) {
	formatDone := func(*generator) string { return "Done." }
	script := "cat > all.sh <<E\n" + strings.Repeat("wc -l notes.txt\n", 2000) + "E\n"
	for _, c := range []struct {
		name string
		sessionSpec
	}{
		{"addresses", sessionSpec{typicalSpec.command, func(g *generator) string {
			return strings.Repeat(fmt.Sprintf("https://github.com/user%d/terminal-bench-notes ", g.IntN(1000)), 60)
		}}},
		{"passwords", sessionSpec{typicalSpec.command, func(g *generator) string {
			var text strings.Builder
			for range 100 {
				text.WriteString("DB_PASS=" + g.generateBase64(9) + "\n")
			}
			return text.String()
		}}},
		{"loops", sessionSpec{func(*generator) string {
			return strings.Repeat("for n in 1 2 3 4 5 6 7 8 9; do ", 3) + "cat $n; done; done; done"
		}, formatDone}},
		{"reruns", sessionSpec{func(g *generator) string {
			if g.IntN(200) == 0 {
				return script
			}
			return "sh all.sh"
		}, formatDone}},
	} {
		b.Run(c.name, func(b *testing.B) {
			const files = 4
			dir := generateSessions(b, c.name, c.sessionSpec, files, megabyte/4, 0)
			runScanAndScrub(b, func(b *testing.B, newJob func(...string) job) {
				subjectResult, baselineResult := measurePair(b, newJob(dir), newJob(generateDefaultCorpus(b)))
				reportMetrics(b, subjectResult, baselineResult, subjectResult.wallTime.Seconds()/baselineResult.wallTime.Seconds()*defaultFileCount/files, "times as long a byte")
			})
		})
	}
}
