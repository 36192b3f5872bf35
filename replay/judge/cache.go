package judge

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// A Cache stores valid replies by a digest of their request. It must be safe for concurrent use.
type Cache interface {
	Get(key string) (Reply, bool)
	Put(key string, reply Reply) error
}

// A memoryCache is an in-memory LRU cache.
type memoryCache struct{ *lru.Cache[string, Reply] }

func newMemoryCache() memoryCache {
	replies, _ := lru.New[string, Reply](4096) // only a size below 1 fails
	return memoryCache{replies}
}

func (c memoryCache) Put(key string, reply Reply) error {
	c.Add(key, reply)
	return nil
}

// A FileCache appends each reply to a JSON Lines file immediately, so a killed process loses none.
// The file contains digests and numbers, and no trace text.
type FileCache struct {
	mu      sync.Mutex
	file    *os.File
	replies map[string]Reply
}

const cacheVersion = 1

type cacheRecord struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
	Reply   Reply  `json:"reply"`
}

// OpenFileCache opens or creates the cache at path. If ignoreExisting is true, the replies already
// in the file are not loaded.
func OpenFileCache(path string, ignoreExisting bool) (*FileCache, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	stored, err := io.ReadAll(file)
	if isTruncated := len(stored) > 0 && !bytes.HasSuffix(stored, []byte("\n")); err == nil && isTruncated {
		_, err = file.WriteString("\n")
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	c := &FileCache{file: file, replies: map[string]Reply{}}
	if ignoreExisting {
		return c, nil
	}
	for text := range bytes.Lines(stored) {
		// A corrupt line is skipped, which costs one request.
		var record cacheRecord
		if json.Unmarshal(text, &record) == nil && record.Version == cacheVersion {
			c.replies[record.Key] = record.Reply
		}
	}
	return c, nil
}

// Get returns the newest reply stored under a key.
func (c *FileCache) Get(key string) (Reply, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply, ok := c.replies[key]
	return reply, ok
}

// Put appends reply with a single write, so concurrent processes can share the file.
func (c *FileCache) Put(key string, reply Reply) error {
	line, err := json.Marshal(cacheRecord{cacheVersion, key, reply}, json.Deterministic(true))
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replies[key] = reply
	if _, err := c.file.Write(append(line, '\n')); err != nil {
		return fmt.Errorf("failed to write the answer cache: %w", err)
	}
	return nil
}

// Close closes the file.
func (c *FileCache) Close() error { return c.file.Close() }
