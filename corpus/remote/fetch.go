package remote

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/parallel"
	"github.com/tracegate/tracegate/hub"
)

// IsAddress reports whether arg is a Hub address and not also the name of a file on disk.
func IsAddress(arg string) bool {
	_, err := os.Lstat(arg)
	return hub.IsAddress(arg) && err != nil
}

// Fetch downloads each Hub address in selection.Paths, and returns a selection in which it is
// replaced by the equivalent file, directory or glob in the cache. It also evicts expired entries.
func (c Cache) Fetch(ctx context.Context, selection corpus.Selection) (corpus.Selection, error) {
	defer c.evictExpired()
	unlock, err := c.lockShared()
	if err != nil {
		return selection, err
	}
	defer unlock()
	selection.Paths = slices.Clone(selection.Paths)
	for i, arg := range selection.Paths {
		if !IsAddress(arg) {
			continue
		}
		address, err := hub.ParseAddress(arg)
		if err != nil {
			withoutQuery, _, _ := strings.Cut(arg, "?") // the query may contain a token
			return selection, fmt.Errorf("%s: %w", withoutQuery, err)
		}
		selection.Paths[i], err = c.fetchAddress(ctx, address, selection)
		if err != nil {
			return selection, err
		}
		selection.UseHubAddresses = true
	}
	return selection, nil
}

// fetchAddress mirrors the files of address that selection does not exclude, and returns the local
// path or glob that selects them.
func (c Cache) fetchAddress(ctx context.Context, address hub.Address, selection corpus.Selection) (string, error) {
	var commit string
	if address.Repo.Kind != hub.Bucket {
		info, err := c.Client.FetchRepoInfo(ctx, address.Repo, address.Revision)
		if err != nil {
			return "", err
		}
		commit = info.Commit
	}
	listing, err := c.listEnclosingDir(ctx, address, commit)
	if err != nil {
		return "", err
	}
	files, isGlob, err := selectFiles(listing, address, selection)
	if err != nil {
		return "", fmt.Errorf("%s: %w", address, err)
	}
	blobPathByHash, err := c.downloadBlobs(ctx, address.Repo, commit, files)
	if err != nil {
		return "", err
	}
	// A mirror is named by a hash of its file list, so it never changes and has no stale file.
	listHash := sha256.Sum256(fmt.Append(nil, files))
	mirrorDir := filepath.Join(c.versionDir(), fmt.Sprintf("%s%x", corpus.MirrorDirPrefix, listHash[:12]))
	markUsed(mirrorDir)
	repoAddress := hub.Address{Repo: address.Repo, Revision: address.Revision}
	repoDir := filepath.Join(mirrorDir, strings.TrimPrefix(repoAddress.String(), "hf://"))
	if err := populateMirror(repoDir, files, blobPathByHash); err != nil {
		return "", fmt.Errorf("caching %s: %w", address, err)
	}
	if isGlob {
		return globEscaper.Replace(repoDir) + string(filepath.Separator) + address.Path, nil
	}
	return filepath.Join(repoDir, filepath.FromSlash(address.Path)), nil
}

var globEscaper = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`)

// downloadBlobs downloads the distinct contents of files in parallel, and returns their paths by hash.
func (c Cache) downloadBlobs(ctx context.Context, repo hub.Repo, commit string, files []hub.File) (map[string]string, error) {
	const maxConcurrentDownloads = 8
	blobPathByHash := map[string]string{}
	var distinctFiles []hub.File
	var doneBytes, totalBytes int64
	for _, file := range files {
		if _, isDuplicate := blobPathByHash[file.Hash]; !isDuplicate {
			blobPathByHash[file.Hash] = ""
			distinctFiles = append(distinctFiles, file)
			totalBytes += file.Size
		}
	}
	type download struct {
		file     hub.File
		blobPath string
		err      error
	}
	downloadFile := func(ctx context.Context, file hub.File) download {
		blobPath, err := c.FetchFile(ctx, repo, commit, file)
		return download{file, blobPath, err}
	}
	err := parallel.Map(ctx, slices.Values(distinctFiles), maxConcurrentDownloads, downloadFile, func(d download) error {
		blobPathByHash[d.file.Hash] = d.blobPath
		doneBytes += d.file.Size
		if c.OnProgress != nil {
			c.OnProgress(doneBytes, totalBytes)
		}
		return d.err
	})
	return blobPathByHash, err
}
