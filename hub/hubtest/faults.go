package hubtest

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
)

// A Fault replaces the response to matching requests.
type Fault struct {
	Match       string // a substring of "METHOD URL"
	Skip        int    // the number of matching requests to serve normally first
	Times       int    // the number of requests affected; zero means 1
	Before      func() // called before the request is handled; may call methods of the Hub
	TakesEffect bool   // the request takes effect although its response is replaced

	Status         int // zero for the normal response
	Header         http.Header
	Body           string
	DropConnection bool // close the connection: halfway through the body if the request takes effect, else at once
}

// InjectFaults adds faults. The first one that matches a request applies to it.
func (h *Hub) InjectFaults(faults ...Fault) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, fault := range faults {
		fault.Times = max(fault.Times, 1)
		h.faults = append(h.faults, &fault)
	}
}

// ClearFaults removes all remaining faults.
func (h *Hub) ClearFaults() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults = nil
}

// recordRequest logs request, and returns the fault that applies to it, or the zero Fault.
func (h *Hub) recordRequest(request Request) Fault {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests = append(h.requests, request)
	for _, fault := range h.faults {
		if fault.Times == 0 || !request.matches(fault.Match) {
			continue
		}
		fault.Skip--
		if fault.Skip < 0 {
			fault.Times--
			return *fault
		}
	}
	return Fault{}
}

// withFaults wraps routes with request logging and fault injection. It calls routes with h.mu held,
// so handlers need no locks.
func (h *Hub) withFaults(routes http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		fault := h.recordRequest(Request{r.Method, "http://" + r.Host + r.RequestURI, r.Header, body})
		if fault.Before != nil {
			fault.Before()
		}
		reply := httptest.NewRecorder()
		if fault.TakesEffect || fault.Status == 0 && !fault.DropConnection {
			h.mu.Lock()
			routes.ServeHTTP(reply, r)
			h.mu.Unlock()
		}
		if fault.Status != 0 {
			reply = httptest.NewRecorder()
			reply.Code, reply.Body = fault.Status, bytes.NewBufferString(fault.Body)
			maps.Copy(reply.Header(), fault.Header)
		}
		writeRecordedResponse(w, reply, fault.DropConnection)
	}
}

// writeRecordedResponse copies reply to w. If drop is set, it aborts the connection after half of
// the body.
func writeRecordedResponse(w http.ResponseWriter, reply *httptest.ResponseRecorder, drop bool) {
	for name, values := range reply.Header() {
		w.Header()[http.CanonicalHeaderKey(name)] = values
	}
	w.WriteHeader(reply.Code)
	if !drop {
		_, _ = reply.Body.WriteTo(w)
		return
	}
	if half := reply.Body.Next(reply.Body.Len() / 2); len(half) > 0 {
		_, _ = w.Write(half)
		_ = http.NewResponseController(w).Flush()
	}
	panic(http.ErrAbortHandler)
}
