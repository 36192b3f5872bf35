package scrub

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/detectors/secrets"
)

var testMasker = secrets.NewMasker([]byte("test"))

// expandTemplate fills in a valueGenerator template, with the same result on every call.
func expandTemplate(template string) string {
	text, _ := valueGenerator{rand.New(rand.NewPCG(uint64(len(template)), 2))}.fillTemplate(template)
	return text
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeTree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		requireNoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

func readTree(t testing.TB, dir string) map[string]string {
	t.Helper()
	files, tree := map[string]string{}, os.DirFS(dir)
	requireNoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files[name] = string(content)
		return err
	}))
	return files
}

func scrubPaths(t testing.TB, options Options, paths ...string) (map[string]string, *Report) {
	t.Helper()
	files, err := List(corpus.Selection{Paths: paths})
	requireNoError(t, err)
	options.Masker, options.Out = testMasker, t.TempDir()
	report, err := Run(t.Context(), files, options)
	requireNoError(t, err)
	return readTree(t, options.Out), report
}

// scrubFiles returns the copies of files, and fails the test if any file fails.
func scrubFiles(t testing.TB, options Options, files map[string]string) (map[string]string, *Report) {
	t.Helper()
	copies, report := scrubPaths(t, options, writeTree(t, files))
	for _, file := range report.Files {
		if file.Err != nil {
			t.Fatalf("%s: %v", file.Path, file.Err)
		}
	}
	return copies, report
}
