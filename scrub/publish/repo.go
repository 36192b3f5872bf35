package publish

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/tracegate/tracegate/corpus/remote"
	"github.com/tracegate/tracegate/hub"
)

// readRepo fetches the dataset's file list and manifests. It runs first, so that an invalid token
// or a public dataset fails before any scrubbing.
func (p *Plan) readRepo(ctx context.Context) error {
	client := p.options.Client
	if client == nil {
		return nil
	}
	if !client.HasToken() {
		return ErrNoToken
	}
	info, err := p.checkVisibility(ctx)
	if hub.IsRepoNotFound(err) {
		// The Hub reports every private dataset as missing if the token is invalid.
		if err := client.CheckToken(ctx); hub.StatusCode(err) == http.StatusUnauthorized {
			return err
		}
		if p.options.Branch != "" && p.options.Branch != "main" {
			return err // a new dataset would have no such branch
		}
		return nil
	}
	if err != nil {
		return err
	}
	p.Exists, p.headCommit = true, info.Commit
	files, err := client.ListFiles(ctx, p.options.Repo, p.headCommit, "")
	if err != nil {
		return err
	}
	for _, file := range files {
		p.published[file.Path] = file
		if path.Base(file.Path) != manifestName {
			continue
		}
		local, err := p.downloadFile(ctx, file.Path)
		if err != nil {
			return err
		}
		repoDir := strings.TrimSuffix(strings.TrimSuffix(file.Path, manifestName), "/")
		if p.manifests[repoDir], err = readManifest(local); err != nil {
			return fmt.Errorf("%s: %w", hub.Address{Repo: p.options.Repo, Path: file.Path}, err)
		}
	}
	return nil
}

// checkVisibility fetches the dataset's information. It returns ErrPublic for a public dataset
// unless Options.Public is set.
func (p *Plan) checkVisibility(ctx context.Context) (hub.RepoInfo, error) {
	info, err := p.options.Client.FetchRepoInfo(ctx, p.options.Repo, p.options.Branch)
	if err != nil {
		return info, err
	}
	p.IsPublic = !info.Private
	if p.IsPublic && !p.options.Public {
		return info, fmt.Errorf("%s: %w", p.options.Repo, ErrPublic)
	}
	return info, nil
}

// downloadFile returns the local path of a published file. It bypasses the persistent cache,
// because an old copy may contain a secret.
func (p *Plan) downloadFile(ctx context.Context, repoPath string) (string, error) {
	cache := remote.Cache{Client: p.options.Client, Dir: p.buildStagingPath(downloadsDir, "")}
	return cache.FetchFile(ctx, p.options.Repo, p.headCommit, p.published[repoPath])
}
