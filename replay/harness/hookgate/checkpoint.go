package hookgate

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/replay/gate"
)

// A checkpoint is a file that contains a JSON header line and then a saved session. It is only a
// cache: a stale or corrupt one is ignored, and so is a failure to write it.
type checkpoint struct {
	path string
	gate *gate.Gate
}

type checkpointHeader struct {
	Version    int           `json:"version"`
	ConfigHash string        `json:"stamp"`
	Checksum   string        `json:"sum"`      // of the saved session
	Position   logs.Position `json:"position"` // the end of the observed transcript records
}

const checkpointVersion = 1

func (d *Decider) newCheckpoint(transcriptPath string) *checkpoint {
	return &checkpoint{path: d.makeCachePath(transcriptPath), gate: d.Gate}
}

// hashConfig hashes everything that changes the session state for the same events: the masker's
// key, the binary version, the policy and the home directory.
func (c *checkpoint) hashConfig() string {
	versions := c.gate.Versions()
	return fmt.Sprintf("%x", c.gate.Masker().Hash(versions.Binary+" "+versions.Policy+" "+c.gate.Config().Home))
}

// lock acquires the checkpoint's file lock on a best-effort basis. Writes are atomic, so it is safe
// to continue without the lock after lockTimeout.
func (c *checkpoint) lock(ctx context.Context) (unlock func()) {
	const lockTimeout = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	fileLock := flock.New(c.path + ".lock")
	if os.MkdirAll(filepath.Dir(c.path), 0o700) == nil {
		_, _ = fileLock.TryLockContext(ctx, time.Millisecond)
	}
	return func() { fileLock.Close() }
}

// load returns the saved session and its position in the transcript. The session is nil if the
// checkpoint is missing, corrupt or stale.
func (c *checkpoint) load(conversation gate.Conversation) (*gate.Session, logs.Position) {
	content, _ := os.ReadFile(c.path)
	headerLine, savedSession, _ := bytes.Cut(content, []byte{'\n'})
	var header checkpointHeader
	if len(savedSession) == 0 || json.Unmarshal(headerLine, &header) != nil {
		return nil, logs.Position{}
	}
	isCurrent := header.Version == checkpointVersion && header.ConfigHash == c.hashConfig()
	if !isCurrent || header.Checksum != computeChecksum(savedSession) {
		return nil, logs.Position{}
	}
	session, _ := c.gate.Resume(savedSession, conversation)
	return session, header.Position
}

// save replaces the checkpoint with session, which has observed the transcript up to position.
func (c *checkpoint) save(session *gate.Session, position logs.Position) {
	savedSession, err := session.Save()
	if err != nil {
		return
	}
	headerLine, err := json.Marshal(checkpointHeader{checkpointVersion, c.hashConfig(), computeChecksum(savedSession), position})
	if err != nil {
		return
	}
	writeCacheFile(c.path, slices.Concat(headerLine, []byte{'\n'}, savedSession))
}
