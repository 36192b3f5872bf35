package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// newBlobHash returns a hash that computes the git object id of a blob of size bytes.
func newBlobHash(size int64) hash.Hash {
	blob := sha1.New()
	fmt.Fprintf(blob, "blob %d\x00", size)
	return blob
}

// Download writes file, as listed at commit, to w, and resumes after a dropped connection. It
// verifies the size and, except in a bucket, the hash. On an error the caller must discard what w
// received.
func (c *Client) Download(ctx context.Context, repo Repo, commit string, file File, w io.Writer) error {
	r := apiRequest{
		operation: "downloading " + Address{Repo: repo, Path: file.Path}.String(),
		url:       c.RepoURL(repo) + "/resolve/" + escapeRevision(commit) + "/" + escapePath(file.Path),
		header:    http.Header{},
	}
	if repo.Kind == Bucket {
		r.url = c.RepoURL(repo) + "/resolve/" + url.PathEscape(file.Path)
	}
	hasher := sha256.New()
	if len(file.Hash) == 2*sha1.Size {
		hasher = newBlobHash(file.Size)
	}
	var receivedBytes int64
	receive := func(response *http.Response) error {
		if response.StatusCode != http.StatusPartialContent {
			if _, err := io.CopyN(io.Discard, response.Body, receivedBytes); err != nil {
				return &networkError{r.operation, err}
			}
		}
		n, err := io.Copy(io.MultiWriter(w, hasher), networkReader{io.LimitReader(response.Body, file.Size-receivedBytes+1), r.operation})
		receivedBytes += n
		if receivedBytes > 0 {
			r.header.Set("Range", fmt.Sprintf("bytes=%d-", receivedBytes))
		}
		return err
	}
	// The attempt limit restarts whenever bytes arrive, so a large file survives any number of
	// dropped connections.
	var err error
	for madeProgress := true; madeProgress; {
		previousBytes := receivedBytes
		err = c.sendWithRetry(ctx, r, receive)
		madeProgress = isOutcomeUnknown(err) && receivedBytes > previousBytes
	}
	matches := receivedBytes == file.Size && (repo.Kind == Bucket || strings.EqualFold(hex.EncodeToString(hasher.Sum(nil)), file.Hash))
	if err == nil && !matches {
		return fmt.Errorf("%s: %w", r.operation, ErrCorrupt)
	}
	return err
}

// A networkReader wraps read errors in networkError, so that they are retried and write errors are
// not.
type networkReader struct {
	io.Reader
	operation string
}

func (r networkReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = &networkError{r.operation, err}
	}
	return n, err
}
