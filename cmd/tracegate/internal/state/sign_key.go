package state

import (
	"cmp"
	"fmt"
	"os"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/replay/journal"
	"github.com/tracegate/tracegate/replay/sign"
)

// The environment variables that contain signing keys.
const (
	rootKeyVariable   = "TRACEGATE_SIGN_KEY"
	SenderKeyVariable = "TRACEGATE_SENDER_KEY"
)

// LoadRootKey returns the root signing key: $TRACEGATE_SIGN_KEY, else the key file, which is
// created on first use. The file contains only the key, so it can be copied into the variable.
func LoadRootKey() (sign.RootKey, error) {
	key, source := os.Getenv(rootKeyVariable), rootKeyVariable
	if key == "" {
		path, err := Path(rootKeyFile)
		if err == nil {
			key, err = readOrCreateKey(path, sign.GenerateRootKey)
		}
		if err != nil {
			return nil, hint.Wrap(err, "set TRACEGATE_HOME to a writable directory, or set "+rootKeyVariable)
		}
		source = path
	}
	root, err := sign.ParseRootKey(key)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return root, nil
}

// NewVerifier returns a verifier of the payloads addressed to recipient. It records rejections in
// log, which may be nil.
func NewVerifier(recipient string, log *journal.Journal) (*sign.Verifier, error) {
	root, rootErr := LoadRootKey()
	masker, maskerErr := LoadMasker()
	dir, dirErr := Path(nonceDir)
	if err := cmp.Or(rootErr, maskerErr, dirErr); err != nil {
		return nil, err
	}
	return &sign.Verifier{RootKey: root, Recipient: recipient, AcceptedDir: dir, Journal: log, Masker: masker}, nil
}
