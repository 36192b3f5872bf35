// Package daemon starts, lists, controls and stops the current user's proxy processes.
//
// A proxy counts as running while it holds the lock file of its ID, so a crash or a reused process
// ID leaves no stale entry.
package daemon

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/atomicfile"
)

// A Registry is the directory that contains a record file and a lock file for each running proxy.
type Registry string

// A Proxy describes a running proxy process.
type Proxy struct {
	ID           int       `json:"id"`
	PID          int       `json:"pid"`
	Command      string    `json:"command"` // serve, start or run
	URL          string    `json:"url"`
	Upstream     string    `json:"upstream"`
	StartTime    time.Time `json:"started"`
	LogPath      string    `json:"log,omitzero"`
	ControlToken string    `json:"token,omitzero"` // authenticates requests to the control API
}

// A proxyRecord is the stored format of a Proxy.
type proxyRecord struct {
	Version int `json:"version"`
	Proxy
}

const recordVersion = 1

// ErrNotRunning means that no running proxy has the requested ID.
var ErrNotRunning = errors.New("no such proxy is running")

func (r Registry) filePath(id int, suffix string) string {
	return filepath.Join(string(r), strconv.Itoa(id)+suffix)
}

// Register assigns p the lowest free ID and records it until unregister is called.
func (r Registry) Register(p *Proxy) (unregister func(), err error) {
	if err := os.MkdirAll(string(r), 0o700); err != nil {
		return nil, err
	}
	var lock *flock.Flock
	for locked := false; !locked; {
		p.ID++
		lock = flock.New(r.filePath(p.ID, ".lock"))
		if locked, err = lock.TryLock(); err != nil {
			return nil, err
		}
	}
	writeRecord := func(w io.Writer) error { return json.MarshalWrite(w, proxyRecord{recordVersion, *p}) }
	if err := atomicfile.Write(r.filePath(p.ID, ".json"), 0o600, writeRecord); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return func() {
		_ = os.Remove(r.filePath(p.ID, ".json")) // a record without its lock is ignored
		_ = lock.Unlock()
	}, nil
}

// List returns the running proxies in order of ID. Unreadable records are omitted and reported in
// err.
func (r Registry) List() (proxies []Proxy, err error) {
	entries, err := os.ReadDir(string(r))
	if os.IsNotExist(err) {
		return nil, nil
	}
	for _, entry := range entries {
		name, isRecord := strings.CutSuffix(entry.Name(), ".json")
		id, parseErr := strconv.Atoi(name)
		if !isRecord || parseErr != nil {
			continue
		}
		if p, findErr := r.Find(id); findErr == nil {
			proxies = append(proxies, p)
		} else if !errors.Is(findErr, ErrNotRunning) {
			err = errors.Join(err, findErr)
		}
	}
	slices.SortFunc(proxies, func(a, b Proxy) int { return cmp.Compare(a.ID, b.ID) })
	return proxies, err
}

// Find returns the proxy with the given ID, or ErrNotRunning.
func (r Registry) Find(id int) (Proxy, error) {
	content, err := os.ReadFile(r.filePath(id, ".json"))
	if err != nil || !r.isLocked(id) {
		return Proxy{}, ErrNotRunning
	}
	if v, _ := rawjson.Parse(string(content)); v.Get("version").Count() > recordVersion {
		return Proxy{}, fmt.Errorf("proxy %d was started by a newer tracegate; use that one", id)
	}
	var stored proxyRecord
	if json.Unmarshal(content, &stored) != nil {
		return Proxy{}, fmt.Errorf("%s: corrupt proxy record", r.filePath(id, ".json"))
	}
	return stored.Proxy, nil
}

func (r Registry) isLocked(id int) bool {
	lock := flock.New(r.filePath(id, ".lock"))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
