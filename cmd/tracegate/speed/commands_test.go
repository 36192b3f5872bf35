//go:build unix

package speed

import (
	"net/http/httptest"
	"os"
	"testing"

	"github.com/tracegate/tracegate/hub/hubtest"
	"github.com/tracegate/tracegate/replay/judge/judgetest"
)

// BenchmarkOtherCommands compares each with a plain scan of the same 45 MB of sessions.
func BenchmarkOtherCommands(b *testing.B) {
	b.Run("convert", func(b *testing.B) {
		reportSlowdown(b, newJobWithOutputDir(b, "convert", generateDefaultCorpus(b)), newTracegateJob(b, "scan", generateDefaultCorpus(b)))
	})
	b.Run("replay", func(b *testing.B) {
		reportSlowdown(b, newTracegateJob(b, "replay", generateDefaultCorpus(b)), newTracegateJob(b, "scan", generateDefaultCorpus(b)))
	})
	b.Run("show", func(b *testing.B) {
		reportSlowdown(b, newTracegateJob(b, "show", generateDefaultCorpus(b)), newTracegateJob(b, "scan", generateDefaultCorpus(b)))
	})
	b.Run("validate", func(b *testing.B) {
		reportSlowdown(b, newTracegateJob(b, "validate", generateDefaultATIF(b)), newTracegateJob(b, "scan", generateDefaultATIF(b)))
	})
}

// BenchmarkPublish compares publish with scrub --out. The fake Hub is on loopback, and shares the
// cores.
func BenchmarkPublish(b *testing.B) {
	newPublishJob := func(b *testing.B, path string, isRepeat bool) job {
		b.Helper()
		j, state := newTracegateJob(b, "publish", path, "--repo", "acme/traces", "-y"), b.TempDir()
		j.env = []string{"HF_ENDPOINT=" + hubtest.New(b).URL, "HF_TOKEN=" + hubtest.Token, "TRACEGATE_HOME=" + state}
		if !isRepeat {
			j.setup = func() {
				j.env[0] = "HF_ENDPOINT=" + hubtest.New(b).URL
				requireNoError(b, os.RemoveAll(state))
			}
		}
		return j
	}
	runEachCorpus(b, []corpusCase{
		{"small", findSmallTrace},
		{"generated", generateDefaultCorpus},
		{"tiny-files", generateTinyFiles},
	}, func(b *testing.B, path string) {
		reportSlowdown(b, newPublishJob(b, path, false), newJobWithOutputDir(b, "scrub", path))
	})
	b.Run("unchanged", func(b *testing.B) {
		reportSlowdown(b, newPublishJob(b, generateDefaultCorpus(b), true), newJobWithOutputDir(b, "scrub", generateDefaultCorpus(b)))
	})
}

// BenchmarkBench compares scoring with check on the same rows. The judge is scripted, answers at once, and shares the cores.
func BenchmarkBench(b *testing.B) {
	judge := httptest.NewServer(&judgetest.Judge{})
	defer judge.Close()
	for _, size := range []struct {
		name string
		rows int
	}{{"562-rows", 562}, {"5620-rows", 5620}} {
		b.Run(size.name, func(b *testing.B) {
			baseline := newCheckJob(b, size.rows)
			newBenchJob := func(b *testing.B, args ...string) job {
				b.Helper()
				j := newTracegateJob(b, append([]string{"bench", "--dataset", baseline.stdin, "--fresh"}, args...)...)
				j.env = []string{"TRACEGATE_HOME=" + b.TempDir()}
				return j
			}
			b.Run("rules", func(b *testing.B) { reportSlowdown(b, newBenchJob(b), baseline) })
			b.Run("judge", func(b *testing.B) { reportSlowdown(b, newBenchJob(b, "--judge-url", judge.URL), baseline) })
		})
	}
	b.Run("chaos", func(b *testing.B) {
		reportSlowdown(b, newTracegateJob(b, "bench", "--suite", "chaos"), newTracegateJob(b, "bench", "--suite", "builtin"))
	})
}
