package journal

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/tracegate/tracegate/corpus/atomicfile"
)

// An Allowance is a person's permission to repeat one journalled call: with the same arguments, in
// the same directory, and only if no other check reports it.
type Allowance struct {
	EntryID     int64    `json:"entry"`
	Fingerprint string   `json:"fingerprint"`
	CheckIDs    []string `json:"checks"`
	GrantedAt   UnixTime `json:"granted"`
	ExpiresAt   UnixTime `json:"expires,omitzero"` // zero for never

	// Copied from the entry, which may expire before the allowance does.
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	Dir       string `json:"cwd,omitzero"`
}

// AllowanceStore is the path of the JSON file that stores the allowances.
type AllowanceStore string

type allowancesFile struct {
	Version    int         `json:"version"`
	Allowances []Allowance `json:"allowances"`
}

const allowancesVersion = 1

// Load returns the allowances that have not expired at now, oldest first. A missing file has none.
func (path AllowanceStore) Load(now UnixTime) ([]Allowance, error) {
	content, err := os.ReadFile(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	if readVersion(content) > allowancesVersion {
		return nil, fmt.Errorf("%s: %w", path, errNewerVersion)
	}
	var file allowancesFile
	if json.Unmarshal(content, &file) != nil || file.Version < 1 {
		return nil, fmt.Errorf("%s is damaged; repair it, or delete it to drop all allowances", path)
	}
	return slices.DeleteFunc(file.Allowances, func(a Allowance) bool { return a.ExpiresAt != 0 && a.ExpiresAt <= now }), nil
}

// Update atomically replaces the allowances with the result of edit, which receives those that have
// not expired at now. It locks the file against other processes.
func (path AllowanceStore) Update(now UnixTime, edit func([]Allowance) []Allowance) error {
	return runWithFileLock(string(path), func() error {
		all, err := path.Load(now)
		if err != nil {
			return err
		}
		content, err := json.Marshal(allowancesFile{allowancesVersion, edit(all)}, jsontext.WithIndent("  "))
		if err != nil {
			return err
		}
		return atomicfile.WriteBytes(string(path), 0o600, append(content, '\n'))
	})
}
