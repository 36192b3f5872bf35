package publish

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/tracegate/tracegate/corpus/atomicfile"
	"github.com/tracegate/tracegate/detectors/secrets"
)

const fingerprintFileVersion = 1

// A fingerprintStore is the local file of fingerprints of the values learned for one dataset. It is
// never uploaded.
type fingerprintStore struct {
	path  string
	keyID uint64 // identifies the mask key without revealing it
}

// keyIDInput is hashed under the mask key to give its id. It is part of the stored format.
const keyIDInput = "the key of a dataset's memory"

// fingerprintFile is the JSON form of a fingerprintStore.
type fingerprintFile struct {
	Version int                   `json:"version"`
	KeyID   uint64                `json:"key_id,string"`
	Values  []secrets.Fingerprint `json:"values"`
}

func (p *Plan) openFingerprintStore() fingerprintStore {
	name := filepath.FromSlash(strings.ToLower(p.options.Repo.ID)) + ".json" // the Hub ignores case
	return fingerprintStore{filepath.Join(p.options.FingerprintDir, name), p.options.Scrub.Masker.Hash(keyIDInput)}
}

// readFingerprints returns the stored fingerprints, or none if the file does not exist. An
// unreadable file is an error, because ignoring it would publish values that an earlier run masked.
func (s fingerprintStore) readFingerprints() ([]secrets.Fingerprint, error) {
	raw, err := os.ReadFile(s.path)
	var stored fingerprintFile
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case json.Unmarshal(raw, &stored) != nil || stored.Version == 0:
		return nil, fmt.Errorf("%s: the file of values learned for this dataset is corrupt; restore it, or delete it to discard them", s.path)
	case stored.Version > fingerprintFileVersion:
		return nil, fmt.Errorf("%s: version %d is from a newer tracegate; this one reads up to %d, so upgrade it", s.path, stored.Version, fingerprintFileVersion)
	case stored.KeyID != s.keyID && len(stored.Values) > 0:
		return nil, fmt.Errorf("%s: %w", s.path, ErrKeyChanged)
	}
	return stored.Values, nil
}

// addFingerprints merges fingerprints into the file under a lock, because another run may have
// changed it.
func (s fingerprintStore) addFingerprints(fingerprints []secrets.Fingerprint) error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close() // the lock is also released when the process exits
	stored, err := s.readFingerprints()
	if err != nil {
		return err
	}
	isAdded := map[uint64]bool{}
	for _, value := range fingerprints {
		isAdded[value.Hash] = true
	}
	stored = slices.DeleteFunc(stored, func(value secrets.Fingerprint) bool { return isAdded[value.Hash] })
	raw, err := json.Marshal(fingerprintFile{fingerprintFileVersion, s.keyID, slices.Concat(fingerprints, stored)})
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(s.path, 0o600, raw)
}
