// Package hub is a client for the Hugging Face Hub's HTTP API. It lists and downloads the files of
// repositories and buckets, and commits files to repositories.
//
// The token is sent only to the endpoint's own scheme, host and port. Errors contain neither the
// token nor the signature of a URL. Package corpus/remote caches downloads, and package hubtest provides a
// Hub for tests.
package hub

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

// A Client sends requests to one Hub, and retries those that fail temporarily. It is safe for
// concurrent use.
type Client struct {
	config        Config
	endpoint      *url.URL
	authClient    *http.Client // adds the token to requests for the endpoint
	storageClient *http.Client // for storage, whose URLs carry their own signature
	hasResponded  atomic.Bool  // some request has received a response
}

// New validates config.Endpoint and returns a client. It sends no request.
func New(config Config) (*Client, error) {
	endpoint, err := url.Parse(strings.TrimRight(cmp.Or(strings.TrimSpace(config.Endpoint), DefaultEndpoint), "/"))
	isHTTP := err == nil && (endpoint.Scheme == "https" || endpoint.Scheme == "http")
	if !isHTTP || endpoint.Host == "" {
		return nil, errors.New("the Hub's endpoint is not an http or https URL")
	}
	if endpoint.User != nil || endpoint.RawQuery != "" {
		return nil, errors.New("the Hub's endpoint must not contain a user, a password or a query")
	}
	transport := newTransport()
	return &Client{
		config:        config,
		endpoint:      endpoint,
		authClient:    &http.Client{Transport: authTransport{transport, endpoint, config.Token}, CheckRedirect: checkRedirect},
		storageClient: &http.Client{Transport: transport, CheckRedirect: checkRedirect},
	}, nil
}

// HasToken reports whether the client's requests are authenticated.
func (c *Client) HasToken() bool { return c.config.Token != "" }

// Endpoint returns the Hub's base URL, without a trailing slash.
func (c *Client) Endpoint() string { return c.endpoint.String() }

// RepoURL returns the address of the web page of repo.
func (c *Client) RepoURL(repo Repo) string {
	if repo.Kind == Model {
		return c.Endpoint() + "/" + repo.ID
	}
	return c.Endpoint() + "/" + repo.urlPath()
}

func (c *Client) buildAPIURL(repo Repo, rest string) string {
	return c.Endpoint() + "/api/" + repo.urlPath() + rest
}
