package hub_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/hub/hubtest"
)

var tracesRepo = hub.Repo{Kind: hub.Dataset, ID: "acme/traces"}

// startHub returns a Hub with small limits and an empty private dataset, and a client for it.
func startHub(t *testing.T) (*hubtest.Hub, *hub.Client) {
	t.Helper()
	server := hubtest.New(t)
	server.LFSThreshold, server.PartSize, server.PageSize = 100, 300, 3
	server.CreateDataset(tracesRepo.ID, true)
	return server, newClient(t, hub.Config{Endpoint: server.URL, Token: hubtest.Token})
}

func newClient(t *testing.T, config hub.Config) *hub.Client {
	t.Helper()
	config.InitialRetryDelay = time.Millisecond
	return must(hub.New(config))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// mixedFiles has an inline file, an empty one, two identical LFS files, and an LFS file of twelve
// parts, whose numbers sort differently as text.
var mixedFiles = hubtest.Files{
	`data/small #1 "é".jsonl`: "{}\n",
	"data/empty":              "",
	"data/large":              strings.Repeat("b", 200),
	"data/twin":               strings.Repeat("b", 200),
	"data/larger":             strings.Repeat("0123456", 500),
}
