package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/tracegate/tracegate/bench"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hubclient"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/hub"
)

// loadDataset returns the dataset that --suite or --dataset selects.
func (c *benchCommand) loadDataset(app *cli.App) (*bench.Dataset, error) {
	const publishedRowCount = 562
	switch {
	case c.Suite == "builtin":
		return bench.LoadBuiltinDataset()
	case c.Suite == "judge":
		return fetchPublicBench(app, 0)
	case c.Dataset == "":
		return fetchPublicBench(app, publishedRowCount)
	case hub.IsAddress(c.Dataset):
		address, err := hub.ParseAddress(c.Dataset)
		if err != nil {
			return nil, err
		}
		return fetchDataset(app, address, 0)
	}
	content, err := os.ReadFile(c.Dataset)
	if err != nil {
		return nil, fmt.Errorf("--dataset: %w", err)
	}
	dataset, err := bench.ReadDataset(c.Dataset, content)
	if err != nil {
		return nil, hint.Wrap(err, "expected Parquet or JSON Lines, with the columns that docs/bench.md describes")
	}
	return dataset, nil
}

// fetchPublicBench is fetchDataset for the public bench, with hints that name the other suites.
func fetchPublicBench(app *cli.App, rowCount int) (*bench.Dataset, error) {
	const builtinHint = "`--suite builtin` needs no Hub, and is another set of calls"
	dataset, err := fetchDataset(app, bench.PublicDatasetAddress(), rowCount)
	switch {
	case err == nil:
		return dataset, nil
	case errors.Is(err, bench.ErrNoRevision):
		return nil, hint.Wrap(err, "`--suite judge` uses the newest revision; "+builtinHint)
	case hint.Find(err) != "":
		return nil, hint.Wrap(err, hint.Find(err)+"; "+builtinHint)
	}
	return nil, hint.Wrap(err, builtinHint)
}

// fetchDataset downloads the newest revision at address that has rowCount rows, or any number of
// rows if rowCount is zero.
func fetchDataset(app *cli.App, address hub.Address, rowCount int) (*bench.Dataset, error) {
	cache, cacheErr := hubclient.NewCache(app)
	dir, dirErr := state.Path(state.BenchRevisionDir)
	if err := cmp.Or(cacheErr, dirErr); err != nil {
		return nil, err
	}
	warnStale := func(cause error) { app.Warnf("%v; using the revision of the last run", cause) }
	return bench.Fetcher{Remote: cache, Dir: dir, OnStale: warnStale}.Fetch(app.Ctx, address, rowCount)
}
