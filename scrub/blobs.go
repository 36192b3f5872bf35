package scrub

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// A blobInfo describes the scrubbed form of a long value that ATIF v2 stores under its own digest.
type blobInfo struct {
	digest string
	size   int64
}

const hexDigestLen = 2 * sha256.Size

// parseBlobDigest returns the digest in a name such as blobs/sha256/74/74fc..., or "".
func parseBlobDigest(name string) string {
	if digest := path.Base(name); len(digest) == hexDigestLen && strings.HasSuffix(name, "sha256/"+digest[:2]+"/"+digest) {
		return digest
	}
	return ""
}

// rehashBlobs computes the digests of the scrubbed blobs, before any trajectory that refers to one is written.
func (s *scrubber) rehashBlobs(ctx context.Context, jobs []*fileJob) {
	blobs := map[string]blobInfo{}
	for _, job := range jobs {
		if job.hasBlobs && job.file.HasCopy() {
			pass := job.newPass(ctx)
			pass.rehashedBlobs, pass.clearsTokenArrays = blobs, job.hasFindings
			job.file.Err = pass.scrubInput(io.Discard)
		}
	}
	s.blobs = blobs
}

// A digestWriter hashes and counts the bytes written to it.
type digestWriter struct {
	hash hash.Hash
	size int64
}

func (w *digestWriter) Write(data []byte) (int, error) {
	w.size += int64(len(data))
	return w.hash.Write(data)
}

// trackBlob records whether src is a blob. It returns the writer for the scrubbed content, and a function to
// call after writing. While blobs are being rehashed, these compute the new digest; otherwise the writer is dst.
func (p *filePass) trackBlob(dst io.Writer, src source) (writer io.Writer, finish func()) {
	oldDigest := parseBlobDigest(src.name)
	p.job.hasBlobs = p.job.hasBlobs || oldDigest != ""
	if oldDigest == "" || p.rehashedBlobs == nil {
		return dst, func() {}
	}
	digester, before := &digestWriter{hash: sha256.New()}, p.stats.counts
	return digester, func() {
		if after := p.stats.counts; after.Redactions > before.Redactions || after.MediaDropped > before.MediaDropped {
			p.rehashedBlobs[oldDigest] = blobInfo{hex.EncodeToString(digester.hash.Sum(nil)), digester.size}
		}
	}
}

// renameBlob returns name with the new digest if it is the name of a changed blob, and unchanged otherwise.
func (s *scrubber) renameBlob(name string) string {
	if blob, ok := s.blobs[parseBlobDigest(name)]; ok {
		return name[:len(name)-hexDigestLen-len("74/")] + blob.digest[:2] + "/" + blob.digest
	}
	return name
}

// updateBlobReference rewrites the digest, URI and sizes in an object that refers to a changed blob, or
// whose "blob" member does.
func (w *walker) updateBlobReference(object rawjson.Value) {
	reference := object
	if inner := object.Get("blob"); inner.Exists() {
		reference = inner
	}
	oldDigest := strings.TrimPrefix(reference.Get("digest").Str(), "sha256:")
	blob, ok := w.scrubber.blobs[oldDigest]
	if !ok {
		return
	}
	for key, value := range object.Members() {
		switch key.Str() {
		case "size_bytes", "original_bytes":
			w.replaceValue(value, strconv.FormatInt(blob.size, 10))
		case "digest":
			w.replaceValue(value, strings.Replace(value.Raw(), oldDigest, blob.digest, 1))
		case "uri":
			if parseBlobDigest(value.Str()) == oldDigest {
				w.replaceValue(value, rawjson.Quote(w.scrubber.renameBlob(value.Str())))
			}
		}
	}
}
