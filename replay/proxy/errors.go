package proxy

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tracegate/tracegate/replay/wire"
)

// An httpError is an error for which no response has been written yet, and the status to send.
// Handlers return other errors only after the response has started.
type httpError struct {
	status int
	error
}

func (e *httpError) Unwrap() error { return e.error }

// newBadRequestError wraps an error in reading a request: status 413 if the body is too large, else 400.
func newBadRequestError(err error) error {
	status := http.StatusBadRequest
	if errors.Is(err, errBodyTooLarge) {
		status = http.StatusRequestEntityTooLarge
	}
	return &httpError{status, fmt.Errorf("the request cannot be read: %w", err)}
}

// newUpstreamStatusError describes an unsuccessful response of the model server.
func newUpstreamStatusError(response *http.Response) error {
	return fmt.Errorf("the model server returned %s", response.Status)
}

// withHint appends hint, one of Config.Hints, to the message of err. An empty hint adds nothing.
func withHint(err error, hint string) error {
	if hint == "" {
		return err
	}
	return fmt.Errorf("%w; %s", err, hint)
}

// writeError writes an error response in the format of protocol.
func writeError(w http.ResponseWriter, protocol wire.Protocol, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, protocol.EncodeErrorBody(status, message)+"\n") // fails only if the client has disconnected
}

// reportError counts err and passes its masked message to the configured callback.
func (p *Proxy) reportError(err error) {
	p.counters.Failures.Add(1)
	if p.config.OnError != nil {
		p.config.OnError(p.config.Gate.Masker().Mask(err.Error()))
	}
}

// An errorLogWriter sends the lines that net/http would print to reportError.
type errorLogWriter struct{ proxy *Proxy }

func (w errorLogWriter) Write(line []byte) (int, error) {
	w.proxy.reportError(errors.New(strings.TrimSpace(string(line))))
	return len(line), nil
}
