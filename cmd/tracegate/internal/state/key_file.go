package state

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/tracegate/tracegate/corpus/atomicfile"
)

// readOrCreateKey returns the content of the key file at path. If the file does not exist, it
// first stores the result of generate there. Concurrent first runs all get the same key.
func readOrCreateKey(path string, generate func() string) (string, error) {
	content, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return string(content), err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	content, err = os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		content = []byte(generate() + "\n")
		err = atomicfile.WriteBytes(path, 0o600, content)
	}
	return string(content), err
}
