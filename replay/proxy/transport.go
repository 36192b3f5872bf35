package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

func newTransport() *http.Transport {
	const connectTimeout = 10 * time.Second
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return largeWriteConn{conn}, nil
		},
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		DisableCompression:  true,
		MaxIdleConnsPerHost: 256,
		IdleConnTimeout:     90 * time.Second,
		WriteBufferSize:     32 << 10,
	}
}

// A largeWriteConn sends a long request body in writes of 256 KiB, where net/http would make a
// system call for every 32 KiB.
type largeWriteConn struct{ net.Conn }

type copyBuffer [256 << 10]byte

var copyBufferPool = sync.Pool{New: func() any { return new(copyBuffer) }}

func (c largeWriteConn) ReadFrom(r io.Reader) (int64, error) {
	buffer := copyBufferPool.Get().(*copyBuffer)
	defer copyBufferPool.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{c.Conn}, r, buffer[:])
}

var errUpstreamTimeout = errors.New("the model server sent no data within UpstreamTimeout")

// An idleTimeoutBody is a response body whose Read fails if it blocks for longer than timeout. The
// time between reads, during which a call may wait for approval, does not count.
type idleTimeoutBody struct {
	body    io.ReadCloser
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer // cancels ctx with an error that wraps errUpstreamTimeout
	timeout time.Duration
}

func (b *idleTimeoutBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.timeout)
	n, err := b.body.Read(p)
	b.timer.Stop()
	if err != nil && errors.Is(context.Cause(b.ctx), errUpstreamTimeout) {
		err = context.Cause(b.ctx)
	}
	return n, err
}

func (b *idleTimeoutBody) Close() error {
	defer b.cancel(nil)
	return b.body.Close()
}
