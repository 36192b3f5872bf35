package corpus

import (
	"context"
	"io"
)

// NewInterruptibleReader returns a reader of source whose Read fails when ctx is done, even while source
// blocks, as a pipe or a terminal may. It reads source from a goroutine, which exits after that read.
func NewInterruptibleReader(ctx context.Context, source io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(w, source)
		w.CloseWithError(err)
	}()
	return r
}

// A contextReader checks ctx before each read, so that cancellation ends the reading of a long
// file. It repeats its first error, which bufio.Reader.Peek would otherwise consume.
type contextReader struct {
	ctx    context.Context
	source io.Reader
	err    error
}

func (r *contextReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.err == nil {
		n, r.err = r.source.Read(p)
	}
	return n, r.err
}
