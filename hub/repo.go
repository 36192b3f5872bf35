package hub

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// CheckToken returns an error if the Hub does not accept the token. The endpoint has a strict rate
// limit.
func (c *Client) CheckToken(ctx context.Context) error {
	return c.sendWithRetry(ctx, apiRequest{operation: "checking the token", url: c.Endpoint() + "/api/whoami-v2"}, nil)
}

// RepoInfo describes a repository at one revision.
type RepoInfo struct {
	Commit  string `json:"sha"`
	Private bool   `json:"private"`
}

// FetchRepoInfo resolves revision, which is empty for the default branch, to the commit at which to list and
// download files.
func (c *Client) FetchRepoInfo(ctx context.Context, repo Repo, revision string) (RepoInfo, error) {
	r := apiRequest{operation: "opening " + repo.String(), url: c.buildAPIURL(repo, "")}
	if revision != "" {
		r.url += "/revision/" + url.PathEscape(revision)
	}
	return c.fetchJSON[RepoInfo](ctx, r)
}

// CreateRepo creates repo. If it already exists, there is no error and its visibility is unchanged, so
// the caller must check the visibility afterwards.
func (c *Client) CreateRepo(ctx context.Context, repo Repo, private bool) error {
	namespace, name, _ := strings.Cut(repo.ID, "/")
	body := map[string]string{
		"organization": namespace, "name": name, "type": strings.TrimSuffix(string(repo.Kind), "s"), "visibility": "public",
	}
	if private {
		body["visibility"] = "private"
	}
	err := c.sendWithRetry(ctx, newPostRequest("creating "+repo.String(), c.Endpoint()+"/api/repos/create", jsonMediaType, body), nil)
	if StatusCode(err) == http.StatusConflict && !isRetryable(err) {
		return nil
	}
	return err
}

// ValidateCard has the Hub validate the YAML front matter in card, a dataset's README. The Hub rejects
// a commit with an invalid card.
func (c *Client) ValidateCard(ctx context.Context, card string) error {
	body := map[string]string{"content": card, "repoType": "dataset"}
	return c.sendWithRetry(ctx, newPostRequest("checking the dataset card", c.Endpoint()+"/api/validate-yaml", jsonMediaType, body), nil)
}

// A Commit is one entry of a repository's history.
type Commit struct {
	ID    string    `json:"id"`
	Title string    `json:"title"`
	Date  time.Time `json:"date"`
}

// ListCommits returns the history of revision, which is empty for the default branch, newest first.
func (c *Client) ListCommits(ctx context.Context, repo Repo, revision string) ([]Commit, error) {
	return c.fetchAllPages[Commit](ctx, "listing the commits of "+repo.String(), c.buildAPIURL(repo, "/commits/"+escapeRevision(revision)))
}

func escapeRevision(revision string) string { return url.PathEscape(cmp.Or(revision, "main")) }
