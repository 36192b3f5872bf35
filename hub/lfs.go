package hub

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
)

const maxConcurrentTransfers = 8

type lfsPointer struct {
	OID  string `json:"oid"`
	Size int64  `json:"size"`
}

type lfsBatchRequest struct {
	Operation string            `json:"operation"`
	Transfers []string          `json:"transfers"`
	Objects   []lfsPointer      `json:"objects"`
	HashAlgo  string            `json:"hash_algo"`
	Ref       map[string]string `json:"ref,omitzero"`
}

type lfsAction struct {
	Href   string            `json:"href"`
	Header map[string]string `json:"header"`
}

// An lfsObject is one entry of an LFS batch response. It has no upload action if storage already
// has the object.
type lfsObject struct {
	OID     string `json:"oid"`
	Actions struct {
		Upload *lfsAction `json:"upload"`
		Verify *lfsAction `json:"verify"`
	} `json:"actions"`
	Error *struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

type lfsPart struct {
	Number int    `json:"partNumber"`
	ETag   string `json:"etag"`
}

// uploadLFSFiles uploads the LFS files in planned that storage lacks, once for each distinct
// content.
func (p *pusher) uploadLFSFiles(ctx context.Context, planned []plannedUpload) error {
	const maxBatchObjects = 256
	uploads := map[string]Upload{}
	var pointers []lfsPointer
	for _, file := range planned {
		if _, isDuplicate := uploads[file.SHA256]; file.isLFS && !isDuplicate {
			uploads[file.SHA256] = file.Upload
			pointers = append(pointers, lfsPointer{file.SHA256, file.Size})
		}
	}
	for chunk := range slices.Chunk(pointers, maxBatchObjects) {
		objects, err := p.requestLFSActions(ctx, chunk)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(maxConcurrentTransfers)
		for _, object := range objects {
			if upload, wasRequested := uploads[object.OID]; wasRequested {
				group.Go(func() error { return p.uploadLFSObject(ctx, upload, object) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// requestLFSActions calls the LFS batch API, which returns the upload URLs for pointers.
func (p *pusher) requestLFSActions(ctx context.Context, pointers []lfsPointer) ([]lfsObject, error) {
	batchRequest := lfsBatchRequest{Operation: "upload", Transfers: []string{"basic", "multipart"}, Objects: pointers, HashAlgo: "sha256"}
	if !p.opensPullRequest() {
		batchRequest.Ref = map[string]string{"name": p.options.Branch}
	}
	decoded, err := p.client.fetchJSON[struct {
		Objects []lfsObject `json:"objects"`
	}](ctx, newPostRequest("requesting LFS upload URLs", p.client.RepoURL(p.options.Repo)+".git/info/lfs/objects/batch", lfsMediaType, batchRequest))
	return decoded.Objects, err
}

// uploadLFSObject performs the upload and verify actions of object.
func (p *pusher) uploadLFSObject(ctx context.Context, upload Upload, object lfsObject) error {
	operation, action := "uploading "+upload.Path, object.Actions.Upload
	var err error
	switch {
	case object.Error != nil:
		return &Error{Operation: operation, Status: object.Error.Code, Message: p.client.sanitizeMessage(object.Error.Message)}
	case action == nil:
		return nil
	case action.Header["chunk_size"] != "":
		err = p.uploadMultipart(ctx, upload, action)
	default:
		_, err = p.putRange(ctx, upload, action.Href, 0, upload.Size)
	}
	if err != nil || object.Actions.Verify == nil {
		return err
	}
	return p.client.sendWithRetry(ctx, newPostRequest(operation, object.Actions.Verify.Href, jsonMediaType, lfsPointer{upload.SHA256, upload.Size}), nil)
}

// uploadMultipart uploads the parts of upload concurrently to the URLs in action's header, and
// completes the upload.
func (p *pusher) uploadMultipart(ctx context.Context, upload Upload, action *lfsAction) error {
	operation := "uploading " + upload.Path
	urls := map[int]string{}
	for key, url := range action.Header {
		if number, err := strconv.Atoi(key); err == nil {
			urls[number] = url
		}
	}
	partSize, err := strconv.ParseInt(action.Header["chunk_size"], 10, 64)
	if err != nil || partSize <= 0 || int64(len(urls)) != (upload.Size-1)/partSize+1 {
		return fmt.Errorf("%s: %w: the number of part URLs does not match the file size", operation, ErrInvalidResponse)
	}
	parts := make([]lfsPart, len(urls))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrentTransfers)
	for i := range parts {
		group.Go(func() error {
			offset := int64(i) * partSize
			etag, err := p.putRange(groupCtx, upload, urls[i+1], offset, min(partSize, upload.Size-offset))
			parts[i] = lfsPart{i + 1, etag}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	completeRequest := newPostRequest(operation, action.Href, lfsMediaType, struct {
		OID   string    `json:"oid"`
		Parts []lfsPart `json:"parts"`
	}{upload.SHA256, parts})
	completeRequest.omitToken = true
	return p.client.sendWithRetry(ctx, completeRequest, nil)
}

// putRange uploads size bytes of upload, starting at offset, to the signed url, and returns the
// ETag.
func (p *pusher) putRange(ctx context.Context, upload Upload, url string, offset, size int64) (etag string, err error) {
	if err := p.transferSlots.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer p.transferSlots.Release(1)
	r := apiRequest{operation: "uploading " + upload.Path, method: http.MethodPut, url: url, omitToken: true, contentLength: size}
	r.openBody = func() (io.ReadCloser, error) { return upload.openSection(offset, size) }
	err = p.client.sendWithRetry(ctx, r, func(response *http.Response) error {
		etag = response.Header.Get("ETag")
		p.reportProgress(upload, size)
		return nil
	})
	return etag, err
}
