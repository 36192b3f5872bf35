package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/tracegate/tracegate/corpus/atomicfile"
)

func TestWrite_FailurePreservesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "report.json")
	if err := atomicfile.WriteBytes(path, 0o600, []byte("old")); err != nil {
		t.Fatal(err)
	}
	errDiskFull := errors.New("disk full")
	err := atomicfile.Write(path, 0o600, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		return errDiskFull
	})
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, errDiskFull) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("got %v, %d bytes and %d files", err, len(content), len(entries))
	}
}

func TestWrite_NewFileAppearsOnlyWhenComplete(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.json")
	err := atomicfile.Write(path, 0o600, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		if _, err := os.Stat(path); err == nil {
			t.Error("the file exists before it is complete")
		}
		return os.WriteFile(path, []byte("another writer's"), 0o600)
	})
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if err != nil || len(content) != 1<<20 || len(entries) != 1 {
		t.Errorf("got %v, %d bytes and %d files", err, len(content), len(entries))
	}
}
