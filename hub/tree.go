package hub

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A File is one file of a repository or bucket.
type File struct {
	Path string // satisfies fs.ValidPath
	Size int64
	Hash string // in hex: a git blob's SHA-1, an LFS file's SHA-256, or in a bucket the Xet hash
}

type treeEntry struct {
	Type    string `json:"type"`
	Path    string `json:"path"`
	Size    int64  `json:"size"`
	Blob    string `json:"oid"`
	XetHash string `json:"xetHash"`
	LFS     struct {
		SHA256 string `json:"oid"`
	} `json:"lfs"`
}

// ListFiles returns all files under dir at revision, sorted by path. An empty dir is the root, and a dir
// that does not exist has no files.
func (c *Client) ListFiles(ctx context.Context, repo Repo, revision, dir string) ([]File, error) {
	operation := "listing " + Address{Repo: repo, Path: dir}.String()
	rest := "/tree/" + escapeRevision(revision) + "/" + escapePath(dir)
	if dir != "" {
		dir += "/" // a bucket matches a string prefix, not a directory
	}
	if repo.Kind == Bucket {
		rest = "/tree/" + url.PathEscape(dir)
	}
	entries, err := c.fetchAllPages[treeEntry](ctx, operation, c.buildAPIURL(repo, strings.TrimSuffix(rest, "/")+"?recursive=true"))
	if IsEntryNotFound(err) {
		return nil, nil
	}
	var files []File
	for _, entry := range entries {
		if entry.Type != "file" {
			continue
		}
		file := File{entry.Path, entry.Size, cmp.Or(entry.LFS.SHA256, entry.Blob, entry.XetHash)}
		if strings.HasPrefix(file.Hash, "*") { // the Hub lists a gated repository to anyone, but hides its hashes
			return nil, &Error{Operation: operation, Status: http.StatusForbidden, Code: "GatedRepo", Message: "the repository is gated, and its file hashes are hidden"}
		}
		if !file.isValid() {
			return nil, fmt.Errorf("%s: %w: a listed file has an unsafe path or an invalid hash", operation, ErrInvalidResponse)
		}
		if strings.HasPrefix(file.Path, dir) {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, err
}

// isValid reports whether the path and the hash, which come from the server, are safe to use in
// local file names.
func (f File) isValid() bool {
	sum, err := hex.DecodeString(f.Hash)
	isHash := err == nil && (len(sum) == sha1.Size || len(sum) == sha256.Size)
	isSafePath := f.Path != "." && fs.ValidPath(strings.ReplaceAll(f.Path, `\`, "/"))
	return isHash && isSafePath && f.Size >= 0
}
