//go:build unix

package speed

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"

	"github.com/tracegate/tracegate/corpus/atomicfile"
)

// BenchmarkInputFormats compares scan with Betterleaks on the samples of each format.
func BenchmarkInputFormats(b *testing.B) {
	dirs, err := filepath.Glob(findSamples(b, "traces", "[a-z]*"))
	requireNoError(b, err)
	for _, dir := range append(dirs, findSamples(b, "harness-logs", "qwen-code")) {
		b.Run(filepath.Base(dir), func(b *testing.B) { reportSpeedup(b, newTracegateJob(b, "scan", dir), newBetterleaksJob(b, dir)) })
	}
}

// BenchmarkPackedInput compares a scan of one container file with a scan of its traces in a
// directory.
func BenchmarkPackedInput(b *testing.B) {
	for _, container := range []struct {
		name   string
		traces func(*testing.B) string
		pack   func(io.Writer, fs.FS) error
	}{
		{"tar.gz", generateDefaultCorpus, func(w io.Writer, files fs.FS) error { return writeTar(gzip.NewWriter(w), files) }},
		{"tar.zst", generateDefaultCorpus, func(w io.Writer, files fs.FS) error {
			compressed, _ := zstd.NewWriter(w) // only an option can fail
			return writeTar(compressed, files)
		}},
		{"zip", generateDefaultCorpus, func(w io.Writer, files fs.FS) error {
			archive := zip.NewWriter(w)
			return errors.Join(archive.AddFS(files), archive.Close())
		}},
		{"parquet", generateDefaultATIF, writeParquet},
	} {
		b.Run(container.name, func(b *testing.B) {
			dir, packed := container.traces(b), filepath.Join(b.TempDir(), "traces."+container.name)
			requireNoError(b, atomicfile.Write(packed, 0o600, func(w io.Writer) error { return container.pack(w, os.DirFS(dir)) }))
			reportSlowdown(b, newTracegateJob(b, "scan", packed), newTracegateJob(b, "scan", dir))
		})
	}
}

func writeTar(w io.WriteCloser, files fs.FS) error {
	archive := tar.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close(), w.Close())
}

func writeParquet(w io.Writer, files fs.FS) error {
	type row struct {
		Trajectory string `parquet:"trajectory,snappy"`
	}
	var rows []row
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		rows = append(rows, row{string(content)})
		return err
	})
	return errors.Join(err, parquet.Write(w, rows))
}

func generateDefaultATIF(b *testing.B) string {
	b.Helper()
	dir, exists := resolveSharedPath("atif")
	if !exists {
		newTracegateJob(b, "convert", generateDefaultCorpus(b), "--out", dir).run(b)
	}
	return dir
}

// BenchmarkOutputFormats compares each with the plain text report. The samples have findings to quote.
func BenchmarkOutputFormats(b *testing.B) {
	runEachCorpus(b, []corpusCase{
		{"samples", func(b *testing.B) string { return findSamples(b, "traces") }},
		{"generated", generateDefaultCorpus},
	}, func(b *testing.B, dir string) {
		for _, format := range []string{"json", "jsonl", "sarif", "markdown", "html"} {
			b.Run(format, func(b *testing.B) {
				reportSlowdown(b, newTracegateJob(b, "scan", dir, "--format", format), newTracegateJob(b, "scan", dir))
			})
		}
		b.Run("cite", func(b *testing.B) {
			reportSlowdown(b, newTracegateJob(b, "scan", dir, "--cite=info"), newTracegateJob(b, "scan", dir))
		})
	})
}
