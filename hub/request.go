package hub

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
)

// An apiRequest describes an HTTP request, and can be sent repeatedly.
type apiRequest struct {
	operation     string // the prefix of error messages, such as "listing hf://datasets/acme/traces"
	method        string // empty for GET
	url           string
	header        http.Header
	omitToken     bool
	openBody      func() (io.ReadCloser, error)
	contentLength int64
}

const (
	jsonMediaType = "application/json"
	lfsMediaType  = "application/vnd.git-lfs+json"
)

// newPostRequest returns a POST request with body encoded as JSON. An encoding error is returned
// when the request is sent.
func newPostRequest[Body any](operation, url, mediaType string, body Body) apiRequest {
	encoded, err := json.Marshal(body)
	return apiRequest{
		operation: operation, method: http.MethodPost, url: url, contentLength: int64(len(encoded)),
		header:   http.Header{"Content-Type": {mediaType}, "Accept": {mediaType}},
		openBody: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(encoded)), err },
	}
}

// sendOnce sends r without retries, and passes a 2xx response to read, which may be nil. Any other
// status gives an [*Error].
func (c *Client) sendOnce(ctx context.Context, r apiRequest, read func(*http.Response) error) error {
	if c.config.Offline {
		return fmt.Errorf("%s: %w", r.operation, ErrOffline)
	}
	req, err := http.NewRequestWithContext(ctx, r.method, r.url, nil)
	if err != nil {
		return fmt.Errorf("%s: the Hub returned an invalid URL", r.operation)
	}
	if r.header != nil {
		req.Header = r.header.Clone()
	}
	req.Header.Set("User-Agent", cmp.Or(c.config.UserAgent, "tracegate"))
	if r.openBody != nil {
		req.GetBody, req.ContentLength = r.openBody, r.contentLength
		req.Body, err = r.openBody()
		if err != nil {
			return fmt.Errorf("%s: %w", r.operation, err)
		}
	}
	client := c.authClient
	if r.omitToken {
		client = c.storageClient
	}
	response, err := client.Do(req)
	if err != nil {
		return c.classifyTransportError(r.operation, err)
	}
	defer response.Body.Close()
	c.hasResponded.Store(true)
	if response.StatusCode/100 != 2 {
		return c.newResponseError(r.operation, response)
	}
	if read == nil {
		return nil
	}
	return read(response)
}

// sendWithRetry calls sendOnce until it succeeds or the error is not retryable. read may be called
// more than once.
func (c *Client) sendWithRetry(ctx context.Context, r apiRequest, read func(*http.Response) error) error {
	return c.retry(ctx, func() error { return c.sendOnce(ctx, r, read) })
}

// fetchJSON sends r with retries, and decodes the JSON response.
func (c *Client) fetchJSON[Body any](ctx context.Context, r apiRequest) (Body, error) {
	var decoded Body
	err := c.sendWithRetry(ctx, r, func(response *http.Response) error { return decodeResponse(r.operation, response, &decoded) })
	return decoded, err
}

// decodeResponse decodes a JSON response body of at most 64 MiB into decoded.
func decodeResponse[Body any](operation string, response *http.Response, decoded *Body) error {
	const maxResponseBytes = 64 << 20
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if err != nil {
		return &networkError{operation, err}
	}
	if json.Unmarshal(body, decoded) != nil {
		return fmt.Errorf("%s: %w", operation, ErrInvalidResponse)
	}
	return nil
}
