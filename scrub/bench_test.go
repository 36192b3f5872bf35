package scrub

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tracegate/tracegate/corpus"
)

func findSampleTraces(t testing.TB) string {
	samples := os.Getenv("TRACEGATE_SAMPLES")
	if samples == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	return filepath.Join(samples, "traces")
}

func BenchmarkRun(b *testing.B) {
	files, err := List(corpus.Selection{Paths: []string{findSampleTraces(b)}})
	requireNoError(b, err)
	b.ReportAllocs()
	for b.Loop() {
		_, err := Run(b.Context(), files, Options{Masker: testMasker, Out: b.TempDir(), Jobs: 1})
		requireNoError(b, err)
	}
}
