package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"

	"github.com/tracegate/tracegate/replay/wire"
)

// relayRequest forwards r with body, and copies the response, without inspecting either.
func (p *Proxy) relayRequest(w http.ResponseWriter, r *http.Request, body string) error {
	p.counters.RelayedRequests.Add(1)
	response, err := p.sendUpstream(r, body, false)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	p.copyBody(startResponse(w, response), response.Body)
	return nil
}

// startResponse writes the status and end-to-end headers of response to w, and returns a writer for
// the body that flushes after each write.
func startResponse(w http.ResponseWriter, response *http.Response) io.Writer {
	maps.Copy(w.Header(), withoutHopByHopHeaders(response.Header))
	w.WriteHeader(response.StatusCode)
	return flushingWriter{w}
}

// copyBody copies body to w. On an error it aborts the client's connection, so that the client
// cannot mistake a truncated response for a complete one.
func (p *Proxy) copyBody(w io.Writer, body io.Reader) {
	if _, err := io.Copy(w, body); err != nil {
		if !errors.Is(err, context.Canceled) {
			p.reportError(fmt.Errorf("%w: %w", wire.ErrTruncated, err))
		}
		panic(http.ErrAbortHandler)
	}
}

type flushingWriter struct{ writer http.ResponseWriter }

func (w flushingWriter) Write(p []byte) (int, error) {
	n, err := w.writer.Write(p)
	if flusher, ok := w.writer.(http.Flusher); ok {
		flusher.Flush()
	}
	return n, err
}
