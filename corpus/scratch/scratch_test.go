package scratch_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tracegate/tracegate/corpus/scratch"
)

// The removal of a killed process's directory is tested with the commands.
func TestNewDir_KeepsDirectoriesInUse(t *testing.T) {
	parent := t.TempDir()
	notYetLocked := filepath.Join(parent, ".tracegate-1.tmp")
	if err := os.Mkdir(notYetLocked, 0o700); err != nil {
		t.Fatal(err)
	}
	paths := []string{notYetLocked}
	for range 2 {
		dir, err := scratch.NewDir(parent)
		if err != nil {
			t.Fatal(err)
		}
		defer dir.Close()
		paths = append(paths, dir.Path)
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			t.Error(err)
		}
	}
}
