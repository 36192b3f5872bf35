package state

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestReadOrCreateKey_ConcurrentCallersGetSameKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "test.key")
	keys := make([]string, 16)
	var callers sync.WaitGroup
	for i := range keys {
		callers.Go(func() {
			key, err := readOrCreateKey(path, rand.Text)
			if err != nil {
				t.Error(err)
			}
			keys[i] = key
		})
	}
	callers.Wait()
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, key := range keys {
		if key != string(stored) {
			t.Errorf("caller %d got %q, want %q", i, key, stored)
		}
	}
}
