// Package hubtest provides a fake Hugging Face Hub for tests. It is stateful, listens on loopback,
// enforces the real limits, serves LFS storage from a second origin, and can inject faults.
//
// It is modelled on the requests that the official clients send and the responses that their source
// code expects. It has never been compared with huggingface.co.
package hubtest

import (
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// The valid tokens. Both belong to User, who is a member of Org.
const (
	Token     = "hubtest-write-token"
	ReadToken = "hubtest-read-token"
	User      = "alice"
	Org       = "acme"
)

// A Hub is a fake Hub with datasets and buckets. Set its exported fields before the first request.
type Hub struct {
	URL        string // for HF_ENDPOINT
	StorageURL string

	PageSize       int // entries in one page of a list
	LFSThreshold   int // files above this many bytes are stored in LFS
	PartSize       int // larger objects are uploaded in parts of this size
	MaxCommitFiles int // a commit with more files gets status 413

	mu       sync.Mutex
	datasets map[string]*dataset
	buckets  map[string]Files
	objects  map[string][]byte // by SHA-256
	parts    map[string][]byte // by SHA-256 and part number
	requests []Request
	faults   []*Fault
}

// Files maps paths to contents.
type Files map[string]string

// New starts an empty Hub, which stops when the test ends. If the client is another process, set
// the Hub's fields in configure, which runs before the servers start.
func New(t testing.TB, configure ...func(*Hub)) *Hub {
	h := &Hub{
		PageSize: 1000, LFSThreshold: 10 << 20, PartSize: 16 << 20, MaxCommitFiles: 25_000,
		datasets: map[string]*dataset{}, buckets: map[string]Files{}, objects: map[string][]byte{}, parts: map[string][]byte{},
	}
	for _, set := range configure {
		set(h)
	}
	apiServer, storageServer := httptest.NewUnstartedServer(h.withFaults(h.newAPIHandler())), httptest.NewUnstartedServer(h.withFaults(h.newStorageHandler()))
	t.Cleanup(apiServer.Close)
	t.Cleanup(storageServer.Close)
	// The official client treats any port on the Hub's host as the Hub, so storage needs another
	// host name.
	h.URL = "http://" + apiServer.Listener.Addr().String()
	h.StorageURL = "http://" + strings.Replace(storageServer.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	apiServer.Start()
	storageServer.Start()
	return h
}
