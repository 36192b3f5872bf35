// Package hubclient configures the Hugging Face Hub client from the environment, and downloads the
// inputs that are on the Hub.
package hubclient

import (
	"os"
	"slices"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/remote"
	"github.com/tracegate/tracegate/hub"
)

// New returns a client for hubConfig that reports its retries on stderr.
func New(app *cli.App, hubConfig hub.Config) (*hub.Client, error) {
	hubConfig.UserAgent = "tracegate/" + app.Version
	hubConfig.OnRetry = func(cause error, delay time.Duration) {
		app.Logf("tracegate: %v; trying again in %s", cause, delay.Round(time.Second))
	}
	client, err := hub.New(hubConfig)
	if err != nil {
		return nil, hint.Wrap(err, "correct or unset HF_ENDPOINT")
	}
	return client, nil
}

// NewCache returns the user's download cache, with the endpoint and read token that
// the hf command would use.
func NewCache(app *cli.App) (remote.Cache, error) {
	hubConfig, err := hub.LoadConfig(os.Getenv)
	if err != nil {
		return remote.Cache{}, err
	}
	client, err := New(app, hubConfig)
	if err != nil {
		return remote.Cache{}, err
	}
	cacheDir, err := state.Path(state.HubCacheDir)
	return remote.Cache{Client: client, Dir: cacheDir}, err
}

// Fetch downloads the paths of selection that are on the Hub, and returns a selection of local
// files. If no path is on the Hub, it does not even read the token.
func Fetch(app *cli.App, selection corpus.Selection) (corpus.Selection, error) {
	if !slices.ContainsFunc(selection.Paths, remote.IsAddress) {
		return selection, nil
	}
	cache, err := NewCache(app)
	if err != nil {
		return selection, err
	}
	progress := &render.StagedProgress{Out: app.Stderr}
	defer progress.Close()
	cache.OnProgress = func(done, total int64) { progress.Update("Downloading", true, done, total) }
	return cache.Fetch(app.Ctx, selection)
}
