package proxy

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"unsafe"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/tracegate/tracegate/replay/sign"
)

var errBodyTooLarge = errors.New("body exceeds MaxBody")

// readRequestBody returns the body of r, still compressed if it was sent so. If the proxy has a
// Verifier, it also verifies the body's signature.
func (p *Proxy) readRequestBody(r *http.Request) (string, error) {
	body, err := p.readBody(r.Body, r.ContentLength)
	if err != nil {
		return "", newBadRequestError(err)
	}
	if p.config.Verifier == nil {
		return body, nil
	}
	return body, p.verifySignature(sign.ParseHeader(r.Header.Get(sign.HeaderName)), body)
}

// readBody reads at most MaxBody bytes from r. contentLength is the declared size, or -1.
func (p *Proxy) readBody(r io.Reader, contentLength int64) (string, error) {
	if contentLength > p.config.MaxBody {
		return "", p.maxBodyErr
	}
	buffer := bytes.NewBuffer(make([]byte, 0, max(contentLength, 0)+bytes.MinRead))
	_, err := buffer.ReadFrom(p.limitBody(r))
	// The buffer is never written again, and a copy would double the memory that the body needs.
	return unsafe.String(unsafe.SliceData(buffer.Bytes()), buffer.Len()), err
}

// limitBody returns a reader that fails with errBodyTooLarge after MaxBody bytes.
func (p *Proxy) limitBody(r io.Reader) io.Reader {
	return &maxBytesReader{source: r, remaining: p.config.MaxBody, limitErr: p.maxBodyErr}
}

// A maxBytesReader returns limitErr beyond its limit, where [io.LimitReader] would return io.EOF.
type maxBytesReader struct {
	source    io.Reader
	remaining int64
	limitErr  error
}

func (r *maxBytesReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	r.remaining -= int64(n)
	if r.remaining < 0 {
		return 0, r.limitErr
	}
	return n, err
}

// newDecompressor returns a reader that reverses each Content-Encoding in header.
func newDecompressor(r io.Reader, header http.Header) (io.Reader, error) {
	var err error
	for _, encoding := range slices.Backward(strings.Split(strings.Join(header.Values("Content-Encoding"), ","), ",")) {
		switch strings.ToLower(strings.TrimSpace(encoding)) {
		case "", "identity":
		case "gzip", "x-gzip":
			r, err = gzip.NewReader(r)
		case "deflate":
			r, err = zlib.NewReader(r)
		case "br":
			r = brotli.NewReader(r)
		case "zstd":
			// With a concurrency of 1 the decoder starts no goroutine, and need not be closed.
			r, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(DefaultMaxBody))
		default:
			err = errors.New("the Content-Encoding is not gzip, deflate, br or zstd")
		}
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// decompressBody returns body without its Content-Encoding. The result is limited to MaxBody.
func (p *Proxy) decompressBody(body string, header http.Header) (string, error) {
	if header.Get("Content-Encoding") == "" {
		return body, nil
	}
	decompressor, err := newDecompressor(strings.NewReader(body), header)
	if err != nil {
		return "", err
	}
	return p.readBody(decompressor, -1)
}
