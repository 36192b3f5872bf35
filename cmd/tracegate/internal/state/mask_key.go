package state

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/detectors/secrets"
)

const maskKeyVariable = "TRACEGATE_MASK_KEY"

// The mask key file contains maskKeyPrefix, which states the format version, followed by the key.
const (
	maskKeyMagic  = "tracegate-mask-key-"
	maskKeyPrefix = maskKeyMagic + "1:"
)

// LoadMasker returns a masker with the user's persistent key, so that a value has the same mask in
// every run. The key is $TRACEGATE_MASK_KEY, else the key file, which is created on first use.
func LoadMasker() (*secrets.Masker, error) {
	if key := os.Getenv(maskKeyVariable); key != "" {
		return secrets.NewMasker([]byte(key)), nil
	}
	path, err := Path(maskKeyFile)
	if err != nil {
		return nil, err
	}
	content, err := readOrCreateKey(path, func() string { return maskKeyPrefix + rand.Text() + rand.Text() })
	if err != nil {
		return nil, hint.Wrap(fmt.Errorf("the mask key: %w", err), "set TRACEGATE_HOME to a writable directory, or set "+maskKeyVariable)
	}
	_, key, isCurrentVersion := strings.Cut(strings.TrimSpace(content), maskKeyPrefix)
	if !isCurrentVersion && strings.Contains(content, maskKeyMagic) {
		return nil, hint.Wrap(fmt.Errorf("%s: the key is from a newer tracegate", path), "upgrade tracegate")
	}
	if key == "" {
		return nil, hint.Wrap(fmt.Errorf("%s: not a mask key", path), "restore the file, or delete it to start with new masks")
	}
	return secrets.NewMasker([]byte(key)), nil
}

// NewEphemeralMasker returns a masker for a command that stores no state. Its key is
// $TRACEGATE_MASK_KEY, else random, in which case its masks match no other run's.
func NewEphemeralMasker() *secrets.Masker {
	return secrets.NewMasker([]byte(cmp.Or(os.Getenv(maskKeyVariable), rand.Text())))
}
