// Package remote downloads the Hugging Face Hub addresses of a [corpus.Selection] into a local
// cache, so that they can be read like files on disk.
package remote

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/atomicfile"
	"github.com/tracegate/tracegate/hub"
)

// A Cache downloads files from the Hub into a directory that only its owner can read.
type Cache struct {
	Client *hub.Client
	Dir    string

	// OnProgress, if set, receives from Fetch the number of bytes of one address that are in the
	// cache. Calls do not overlap.
	OnProgress func(doneBytes, totalBytes int64)
}

// layoutVersion is the subdirectory of Cache.Dir for this layout. In it, blobs/HASH is the content with
// that hash, and each mirror directory has hard links to blobs under the files' own names.
const layoutVersion = "v1"

// cacheTTL is how long a blob or a mirror stays in the cache after its last use.
const cacheTTL = 14 * 24 * time.Hour

func (c Cache) versionDir() string { return filepath.Join(c.Dir, layoutVersion) }
func (c Cache) blobDir() string    { return filepath.Join(c.versionDir(), "blobs") }

// FetchFile returns the path of the cached copy of a file that [hub.Client.ListFiles] listed at commit. It
// does not download content that the cache has from any repository or revision.
func (c Cache) FetchFile(ctx context.Context, repo hub.Repo, commit string, file hub.File) (path string, err error) {
	path = filepath.Join(c.blobDir(), filepath.Base(file.Hash))
	if repo.Kind == hub.Bucket {
		// A Xet hash is not verified, so its blob must not substitute for one whose hash was.
		path += ".xet"
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() == file.Size {
		markUsed(path)
		return path, nil
	}
	return path, atomicfile.Write(path, 0o600, func(w io.Writer) error { return c.Client.Download(ctx, repo, commit, file, w) })
}

// markUsed restarts the TTL of path. It ignores errors, which at worst cause another download.
func markUsed(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }

func (c Cache) newLock() *flock.Flock { return flock.New(filepath.Join(c.Dir, "lock")) }

// lockShared stops other processes from evicting entries until unlock is called, by which time this
// one has marked all that it uses.
func (c Cache) lockShared() (unlock func(), err error) {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return nil, err
	}
	lock := c.newLock()
	_ = lock.RLock() // on a file system without locks, evictExpired evicts nothing either
	return func() { _ = lock.Close() }, nil
}

// evictExpired removes the mirrors, blobs and interrupted downloads that are older than cacheTTL,
// unless another process holds the lock. It ignores errors, since a later run tries again.
func (c Cache) evictExpired() {
	lock := c.newLock()
	defer lock.Close() // at worst, the lock is released when the process exits
	if isLocked, _ := lock.TryLock(); isLocked {
		removeExpiredEntries(c.versionDir(), corpus.MirrorDirPrefix)
		removeExpiredEntries(c.blobDir(), "")
	}
}

func removeExpiredEntries(dir, namePrefix string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), namePrefix) && time.Since(info.ModTime()) > cacheTTL {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
