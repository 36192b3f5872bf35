package hookgate

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/tracegate/tracegate/corpus/atomicfile"
)

// cacheTTL is how long an unmodified file stays in the checkpoint directory.
const cacheTTL = 7 * 24 * time.Hour

// makeCachePath returns the path of key's file in the checkpoint directory.
func (d *Decider) makeCachePath(key string) string {
	return filepath.Join(d.CheckpointDir, computeChecksum([]byte(key)))
}

func computeChecksum(content []byte) string { return fmt.Sprintf("%016x", xxhash.Sum64(content)) }

// writeCacheFile writes content to path and ignores errors. If the file is new, it first removes
// the expired files in the same directory.
func writeCacheFile(path string, content []byte) {
	// Removing the file first avoids a rename over it, which some file systems flush to disk.
	if isNew := os.Remove(path) != nil; isNew {
		removeExpiredFiles(filepath.Dir(path))
	}
	_ = atomicfile.WriteBytes(path, 0o600, content)
}

func removeExpiredFiles(dir string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > cacheTTL {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
