package proxy

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/sign"
	"github.com/tracegate/tracegate/replay/wire"
)

// APIPrefix is the path prefix of the proxy's own API, which is never forwarded.
const APIPrefix = "/_tracegate/"

var (
	errControlTokenRequired = errors.New("this endpoint requires the proxy's control token")
	errAskNotFound          = errors.New("no call with this id is waiting")
)

// An apiHandler handles one endpoint under APIPrefix. If it returns an httpError, that is written
// as the response.
type apiHandler func(http.ResponseWriter, *http.Request) error

func (h apiHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if httpErr, ok := errors.AsType[*httpError](h(w, r)); ok {
		writeError(w, wire.Chat, httpErr.status, httpErr.Error())
	}
}

func (p *Proxy) newAPIMux() *http.ServeMux {
	mux := http.NewServeMux()
	register := func(method, path string, handler apiHandler) { mux.Handle(method+" "+APIPrefix+path, handler) }
	register("GET", "health", p.handleHealth)
	register("GET", "metrics", p.handleMetrics)
	register("GET", "v1/stats", p.handleStats)
	register("POST", "v1/check", p.handleCheck)
	register("GET", "v1/asks", p.requireControlToken(p.handleListAsks))
	register("POST", "v1/asks/{id}/approve", p.requireControlToken(p.newAnswerHandler(true)))
	register("POST", "v1/asks/{id}/deny", p.requireControlToken(p.newAnswerHandler(false)))
	if p.config.OnStop != nil {
		register("POST", "v1/stop", p.requireControlToken(p.handleStop))
	}
	if p.config.Verifier != nil {
		register("POST", "v1/verify", p.handleVerify)
	}
	return mux
}

// writeJSON writes value as one line of JSON.
func writeJSON[T any](w http.ResponseWriter, value T) error {
	w.Header().Set("Content-Type", "application/json")
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), value)
}

func (p *Proxy) requireControlToken(next apiHandler) apiHandler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if !hasToken(r, p.config.ControlToken) {
			return &httpError{http.StatusUnauthorized, withHint(errControlTokenRequired, p.config.Hints.ControlToken)}
		}
		return next(w, r)
	}
}

func (p *Proxy) handleHealth(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, struct {
		Status  string `json:"status"`
		Version string `json:"version"`
		LogOnly bool   `json:"log_only"`
	}{"ok", p.config.Gate.Config().BinaryVersion, p.logOnly})
}

func (p *Proxy) handleMetrics(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	p.counters.WritePrometheus(w, len(p.approvals.List()), p.sessions.Len())
	return nil
}

func (p *Proxy) handleStats(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, p.Stats())
}

func (p *Proxy) handleListAsks(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, p.PendingAsks())
}

func (p *Proxy) newAnswerHandler(approved bool) apiHandler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if id, err := strconv.ParseInt(r.PathValue("id"), 10, 64); err != nil || !p.AnswerAsk(id, approved) {
			return &httpError{http.StatusNotFound, errAskNotFound}
		}
		return writeJSON(w, struct{}{})
	}
}

func (p *Proxy) handleStop(w http.ResponseWriter, _ *http.Request) error {
	p.config.OnStop()
	return writeJSON(w, struct{}{})
}

// handleCheck writes a decision for each query in the body, which is one JSON object or JSON
// Lines. If any query is invalid, none is decided.
func (p *Proxy) handleCheck(w http.ResponseWriter, r *http.Request) error {
	queries, err := p.readQueries(r)
	if err != nil {
		return newBadRequestError(err)
	}
	for _, query := range queries {
		decision := p.config.Gate.DecideQuery(r.Context(), query)
		p.reportDecision(&decision)
		if err := writeJSON(w, &decision); err != nil {
			return err
		}
	}
	return nil
}

func (p *Proxy) readQueries(r *http.Request) (queries []*gate.Query, err error) {
	body, err := newDecompressor(r.Body, r.Header)
	if err != nil {
		return nil, err
	}
	records := rawjson.NewReader(p.limitBody(body), 0, rawjson.Limits{})
	for {
		record, err := records.Next()
		switch {
		case errors.Is(err, io.EOF) && len(queries) > 0:
			return queries, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("the body is empty")
		case err != nil:
			return nil, err
		case record.Err != nil:
			return nil, record.Err
		}
		query, err := gate.ParseQuery(record.Value)
		if err != nil {
			return nil, err
		}
		queries = append(queries, query)
	}
}

// handleVerify verifies a signed payload and writes its body. Agents use it because they must not
// have the root key.
func (p *Proxy) handleVerify(w http.ResponseWriter, r *http.Request) error {
	payload, err := p.readBody(r.Body, r.ContentLength)
	if err != nil {
		return newBadRequestError(err)
	}
	signature, body := sign.DecodeEnvelope([]byte(payload))
	if err := p.verifySignature(signature, body); err != nil {
		p.reportError(err)
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set(sign.HeaderName, signature.HeaderValue())
	_, err = io.WriteString(w, body)
	return err
}
