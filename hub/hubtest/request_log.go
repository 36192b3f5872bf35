package hubtest

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
)

// A Request is an HTTP request that the Hub or its storage received.
type Request struct {
	Method string
	URL    string
	Header http.Header
	Body   []byte
}

// FindRequests returns, in order, the requests whose "METHOD URL" contains match, such as "POST" or
// "/commit/".
func (h *Hub) FindRequests(match string) []Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.requests), func(r Request) bool { return !r.matches(match) })
}

func (r Request) matches(match string) bool { return strings.Contains(r.Method+" "+r.URL, match) }

// Contains reports whether text occurs in the URL, headers or body of r, including base64-encoded JSON
// strings.
func (r Request) Contains(text string) bool {
	var all bytes.Buffer
	all.WriteString(r.URL)
	_ = r.Header.Write(&all)
	all.Write(r.Body)
	for quoted := range bytes.SplitSeq(r.Body, []byte(`"`)) {
		if decoded, err := base64.StdEncoding.AppendDecode(nil, quoted); err == nil {
			all.Write(decoded)
		}
	}
	return bytes.Contains(all.Bytes(), []byte(text))
}
