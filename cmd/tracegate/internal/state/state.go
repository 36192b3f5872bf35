// Package state locates the files in tracegate's state directory, and loads the keys stored there.
// The directory is $TRACEGATE_HOME, by default ~/.tracegate.
package state

import (
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/replay/journal"
)

// The entries of the state directory, as arguments to [Path]. docs/configuration.md describes them.
const (
	ConfigFile       = "config.yaml"
	JournalFile      = "calls.jsonl"
	CheckpointDir    = "checkpoints"
	PublishedDir     = "published"
	HubCacheDir      = "cache/hub"
	BenchAnswerDir   = "bench/answers"
	BenchResultDir   = "bench/results"
	BenchRevisionDir = "bench/revisions"

	allowancesFile = "allowances.json"
	maskKeyFile    = "mask.key"
	rootKeyFile    = "sign.key"
	nonceDir       = "seen"
	registryDir    = "run"
)

// Dir returns the path of the state directory. It does not create the directory.
func Dir() (string, error) {
	if dir := os.Getenv("TRACEGATE_HOME"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", hint.Wrap(err, "set TRACEGATE_HOME to a directory for tracegate's state")
	}
	return filepath.Join(home, ".tracegate"), nil
}

// Path returns the path of an entry in the state directory. It creates nothing.
func Path(entry string) (string, error) {
	dir, err := Dir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, entry), nil
}

// OpenAllowances returns the store of the allowances that `tracegate allow` grants.
func OpenAllowances() (journal.AllowanceStore, error) {
	path, err := Path(allowancesFile)
	return journal.AllowanceStore(path), err
}

// OpenRegistry returns the registry of running proxies.
func OpenRegistry() (daemon.Registry, error) {
	dir, err := Path(registryDir)
	return daemon.Registry(dir), err
}
