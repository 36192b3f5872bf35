package hub

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// An Upload is a local file and its path in a repository. The file must not change until it is
// pushed.
type Upload struct {
	Path       string // in the repository
	SourcePath string // on disk
	Size       int64
	SHA256     string
	BlobHash   string // the git blob's SHA-1; empty above 10 MiB, where the Hub always uses LFS

	// PreviousHash is the hash that the caller last saw at Path, or empty if there was no file. It
	// distinguishes a concurrent change from the content that this upload is meant to overwrite.
	PreviousHash string
}

// maxBlobSize is the size of the largest file that the Hub stores outside LFS.
const maxBlobSize = 10 << 20

// NewUpload hashes the local file source, which is to be stored at path.
func NewUpload(path, source string) (Upload, error) {
	if err := ValidatePath(path); err != nil {
		return Upload{}, fmt.Errorf("%s: %w", path, err)
	}
	file, err := os.Open(source)
	if err != nil {
		return Upload{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Upload{}, err
	}
	upload := Upload{Path: path, SourcePath: source, Size: info.Size()}
	contentHash, blobHash := sha256.New(), newBlobHash(upload.Size)
	if upload.Size > maxBlobSize {
		_, err = io.CopyN(contentHash, file, upload.Size)
	} else {
		_, err = io.CopyN(io.MultiWriter(contentHash, blobHash), file, upload.Size)
		upload.BlobHash = hex.EncodeToString(blobHash.Sum(nil))
	}
	upload.SHA256 = hex.EncodeToString(contentHash.Sum(nil))
	return upload, err
}

// MatchesHash reports whether hash, a SHA-256 or a git blob id from the Hub, is that of the file's
// content.
func (u Upload) MatchesHash(hash string) bool {
	return hash != "" && (hash == u.SHA256 || hash == u.BlobHash)
}

// openSection returns a reader of at most size bytes of the file, starting at offset.
func (u Upload) openSection(offset, size int64) (io.ReadCloser, error) {
	file, err := os.Open(u.SourcePath)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, offset, size), file}, nil
}
