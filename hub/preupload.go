package hub

import (
	"context"
	"fmt"
	"io"
	"slices"
)

// A plannedUpload is an upload with the Hub's preupload result for it.
type plannedUpload struct {
	Upload
	isLFS      bool
	isIgnored  bool   // by the repository's .gitignore
	remoteHash string // the hash of the file now at Path; empty if there is none
}

type preuploadFile struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	Sample []byte `json:"sample"`
}

type preuploadResult struct {
	Path         string `json:"path"`
	UploadMode   string `json:"uploadMode"`
	ShouldIgnore bool   `json:"shouldIgnore"`
	OID          string `json:"oid"`
}

// preupload asks the Hub how each of uploads must be sent, and what is now at its path. The request
// includes the first 512 bytes of each file.
func (c *Client) preupload(ctx context.Context, url string, uploads []Upload) ([]plannedUpload, error) {
	const operation, maxFilesPerRequest = "requesting upload modes", 256
	var planned []plannedUpload
	for chunk := range slices.Chunk(uploads, maxFilesPerRequest) {
		files := make([]preuploadFile, len(chunk))
		for i, upload := range chunk {
			sample, err := upload.readSample()
			if err != nil {
				return nil, err
			}
			files[i] = preuploadFile{upload.Path, upload.Size, sample}
		}
		decoded, err := c.fetchJSON[struct {
			Files []preuploadResult `json:"files"`
		}](ctx, newPostRequest(operation, url, jsonMediaType, map[string][]preuploadFile{"files": files}))
		if err != nil {
			return nil, err
		}
		results := map[string]preuploadResult{}
		for _, result := range decoded.Files {
			results[result.Path] = result
		}
		for _, upload := range chunk {
			result, ok := results[upload.Path]
			if !ok {
				return nil, fmt.Errorf("%s: %w: a requested file is missing from the result", operation, ErrInvalidResponse)
			}
			// LFS storage rejects empty objects.
			planned = append(planned, plannedUpload{upload, result.UploadMode == "lfs" && upload.Size > 0, result.ShouldIgnore, result.OID})
		}
	}
	return planned, nil
}

// readSample returns the first 512 bytes, from which the Hub decides whether the file is binary.
func (u Upload) readSample() ([]byte, error) {
	const sampleSize = 512
	head, err := u.openSection(0, sampleSize)
	if err != nil {
		return nil, err
	}
	defer head.Close()
	return io.ReadAll(head)
}
