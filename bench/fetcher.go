package bench

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tracegate/tracegate/corpus/remote"
	"github.com/tracegate/tracegate/hub"
)

// PublicDatasetAddress returns the address of the public leaderboard's dataset.
func PublicDatasetAddress() hub.Address {
	return hub.Address{Repo: hub.Repo{Kind: hub.Dataset, ID: "harness-hub/safeagents-judge-bench"}}
}

// ErrNoRevision reports that no revision of a dataset has the requested row count.
var ErrNoRevision = errors.New("no revision has that many rows")

// A Fetcher loads datasets from the Hub.
type Fetcher struct {
	Remote remote.Cache
	// Dir is the directory that records the revision to which each request last resolved.
	Dir string
	// OnStale, if set, is called when the Hub is unavailable and the recorded revision is used.
	OnStale func(cause error)
}

// A pinnedRevision lists a dataset's files at one commit. It is stored as JSON in Fetcher.Dir.
type pinnedRevision struct {
	Version int          `json:"version"`
	Commit  string       `json:"commit"`
	Files   []pinnedFile `json:"files"`
}

type pinnedFile struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	Hash string `json:"hash"`
}

const pinnedRevisionVersion = 1

// Fetch loads the dataset at address or, if rowCount is not 0, its newest revision with that many
// rows.
func (f Fetcher) Fetch(ctx context.Context, address hub.Address, rowCount int) (*Dataset, error) {
	pinPath := filepath.Join(f.Dir, hashFileName(f.Remote.Client.Endpoint(), address.String(), fmt.Sprint(rowCount))+".json")
	revision, dataset, err := f.findRevision(ctx, address, rowCount)
	if err == nil {
		return dataset, writeJSON(pinPath, revision)
	}
	isHubUnavailable := errors.Is(err, hub.ErrOffline) || errors.Is(err, hub.ErrUnreachable) || hub.StatusCode(err) >= http.StatusTooManyRequests
	if last, pinErr := readJSON[pinnedRevision](pinPath); isHubUnavailable && pinErr == nil && last.Version == pinnedRevisionVersion {
		if dataset, loadErr := f.loadRevision(ctx, address, last); loadErr == nil {
			if f.OnStale != nil {
				f.OnStale(err)
			}
			return dataset, nil
		}
	}
	return nil, err
}

// findRevision loads the newest candidate commit that has rowCount rows, or any number if rowCount
// is 0. When it searches by count, it skips commits with invalid files.
func (f Fetcher) findRevision(ctx context.Context, address hub.Address, rowCount int) (pinnedRevision, *Dataset, error) {
	commits, err := f.listCandidateCommits(ctx, address, rowCount)
	if err != nil {
		return pinnedRevision{}, nil, err
	}
	var previous pinnedRevision
	var contentErr error
	for _, commit := range commits {
		tree, err := f.Remote.Client.ListFiles(ctx, address.Repo, commit, "")
		if err != nil {
			return pinnedRevision{}, nil, err
		}
		p := pinnedRevision{pinnedRevisionVersion, commit, selectDataFiles(tree, address.Path)}
		if rowCount != 0 && (len(p.Files) == 0 || slices.Equal(p.Files, previous.Files)) {
			continue
		}
		previous = p
		dataset, err := f.loadRevision(ctx, address, p)
		if _, isBadFile := errors.AsType[*contentError](err); isBadFile && rowCount != 0 {
			contentErr = err
		} else if err != nil || rowCount == 0 || len(dataset.Rows) == rowCount {
			return p, dataset, err
		}
	}
	err = fmt.Errorf("%s: looking for %d rows: %w", address, rowCount, ErrNoRevision)
	if contentErr != nil {
		err = fmt.Errorf("%w, and one could not be read: %w", err, contentErr)
	}
	return pinnedRevision{}, nil, err
}

// listCandidateCommits returns the commits to search, newest first. A bucket has the single commit
// "".
func (f Fetcher) listCandidateCommits(ctx context.Context, address hub.Address, rowCount int) ([]string, error) {
	if address.Repo.Kind == hub.Bucket {
		return []string{""}, nil
	}
	if rowCount == 0 {
		info, err := f.Remote.Client.FetchRepoInfo(ctx, address.Repo, address.Revision)
		return []string{info.Commit}, err
	}
	history, err := f.Remote.Client.ListCommits(ctx, address.Repo, address.Revision)
	commits := make([]string, len(history))
	for i, commit := range history {
		commits[i] = commit.ID
	}
	return commits, err
}

// A contentError reports invalid dataset files, as opposed to a failed download.
type contentError struct{ error }

func (f Fetcher) loadRevision(ctx context.Context, address hub.Address, p pinnedRevision) (*Dataset, error) {
	name := path.Join(address.Repo.ID, address.Path)
	dataset := &Dataset{Name: name, Revision: p.Commit, hubPath: name}
	for _, file := range p.Files {
		local, err := f.Remote.FetchFile(ctx, address.Repo, p.Commit, hub.File{Path: file.Path, Size: file.Size, Hash: file.Hash})
		if err != nil {
			return nil, err
		}
		content, err := os.ReadFile(local)
		if err != nil {
			return nil, err
		}
		rows, err := readRows(content, len(dataset.Rows))
		if err != nil {
			return nil, &contentError{fmt.Errorf("%s at %.7s: %w", file.Path, p.Commit, err)}
		}
		dataset.Rows = append(dataset.Rows, rows...)
	}
	if len(dataset.Rows) == 0 {
		return nil, &contentError{fmt.Errorf("%s: no Parquet or JSON Lines file with rows", address)}
	}
	if p.Commit == "" {
		dataset.Revision = hashRows(dataset.Rows)
	}
	return dataset, nil
}

// selectDataFiles returns the files that match pattern, a path or a glob. If pattern is a
// directory, it returns the test split in one format, following the Hub's layout conventions.
func selectDataFiles(tree []hub.File, pattern string) []pinnedFile {
	var matched, inDirectory []pinnedFile
	for _, listed := range tree {
		file := pinnedFile{listed.Path, listed.Size, listed.Hash}
		isTable := strings.HasSuffix(file.Path, ".parquet") || strings.Contains(path.Base(file.Path), ".jsonl")
		if file.Path == pattern || doublestar.MatchUnvalidated(pattern, file.Path) {
			matched = append(matched, file)
		} else if isTable && (pattern == "" || strings.HasPrefix(file.Path, strings.TrimSuffix(pattern, "/")+"/")) {
			inDirectory = append(inDirectory, file)
		}
	}
	if len(matched) > 0 {
		return matched
	}
	for _, preferred := range []string{"data/**", "**/{test/*,test[._-]*,*[._-]test[._-]*}", "**/*.parquet"} {
		isNotPreferred := func(file pinnedFile) bool { return !doublestar.MatchUnvalidated(preferred, file.Path) }
		if narrowed := slices.DeleteFunc(slices.Clone(inDirectory), isNotPreferred); len(narrowed) > 0 {
			inDirectory = narrowed
		}
	}
	return inDirectory
}
