package fsutil_test

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/tracegate/tracegate/corpus/fsutil"
)

func TestMemoryFS_ConformsToFS(t *testing.T) {
	names := []string{"a.json", "trial/agent/log.json", "trial/agent/empty", "trial/result.json", "z/deep/er/file"}
	var fsys fsutil.MemoryFS
	for _, name := range names {
		fsys.Add(name, []byte("content of "+name))
	}
	fsys.Add("trial/agent/empty", nil)
	if err := fstest.TestFS(&fsys, names...); err != nil {
		t.Error(err)
	}
}

func TestMemoryFS_ZeroValueIsAnEmptyDirectory(t *testing.T) {
	var fsys fsutil.MemoryFS
	if entries, err := fs.ReadDir(&fsys, "."); err != nil || len(entries) > 0 {
		t.Errorf("got %v and error %v, want no entries", entries, err)
	}
	if _, err := fsys.Open("a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want %v", err, fs.ErrNotExist)
	}
}

// An archive can repeat a name, and use it for both a file and a directory.
func TestMemoryFS_LastFileWinsANameConflict(t *testing.T) {
	var fsys fsutil.MemoryFS
	fsys.Add("a", []byte("old"))
	fsys.Add("a/b", []byte("nested"))
	fsys.Add("a", []byte("new"))
	for _, tc := range []struct{ name, want string }{{"a", "new"}, {"a/b", "nested"}} {
		t.Run(tc.name, func(t *testing.T) {
			if got, err := fs.ReadFile(&fsys, tc.name); err != nil || string(got) != tc.want {
				t.Errorf("got %q and error %v, want %q", got, err, tc.want)
			}
		})
	}
}
