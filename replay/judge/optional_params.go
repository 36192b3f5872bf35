package judge

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// optionalParams tracks the optional request parameters during one attempt. Support for them varies
// by provider and no API reports it, so it is inferred from error responses.
type optionalParams struct {
	rejected *sync.Map // the names that the service is known to reject; shared by all requests
	sent     []string  // the names in the current request
	dropped  []string  // the names that an error of this attempt mentioned
}

// shouldSend reports whether to include a parameter, and if so records it as sent. aliases are the
// names by which an error response could refer to it.
func (p *optionalParams) shouldSend(aliases ...string) bool {
	for _, name := range aliases {
		if _, isRejected := p.rejected.Load(name); isRejected || slices.Contains(p.dropped, name) {
			return false
		}
	}
	p.sent = append(p.sent, aliases...)
	return true
}

// dropRejected drops the first sent parameter that err mentions, and reports whether there was one.
func (p *optionalParams) dropRejected(err error) bool {
	sent := p.sent
	p.sent = nil
	statusErr, ok := errors.AsType[*StatusError](err)
	// Some servers respond to an unknown parameter with status 500.
	if !ok || statusErr.isRetryable() && statusErr.StatusCode != http.StatusInternalServerError {
		return false
	}
	i := slices.IndexFunc(sent, func(name string) bool { return strings.Contains(statusErr.lowercaseBody, name) })
	if i >= 0 {
		p.dropped = append(p.dropped, sent[i])
	}
	return i >= 0
}

// commitDropped omits the dropped parameters from all later requests. Call it only after a success,
// because an error that echoes the request mentions every parameter.
func (p *optionalParams) commitDropped() {
	for _, name := range p.dropped {
		p.rejected.Store(name, true)
	}
}
