package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/replay/proxy/internal/sessions"
	"github.com/tracegate/tracegate/replay/wire"
)

var (
	errRedirect           = errors.New("the model server returned a redirect, which the client would follow without the gate; configure the final URL as the upstream")
	errBackgroundResponse = errors.New("background is set without stream, so the response would be fetched later and bypass the gate")
	errHistoryPanic       = errors.New("the gate crashed on the request's history; please report this as a bug")
)

// An exchange is one request for a model reply, and the response to it.
type exchange struct {
	proxy       *Proxy
	writer      http.ResponseWriter
	httpRequest *http.Request
	request     wire.Request
	turn        *sessions.Turn // set by forwardRequest
}

// inspectRequest forwards a request for a model reply, and gates the calls in the response. rawBody
// is the body as the client sent it.
func (p *Proxy) inspectRequest(w http.ResponseWriter, r *http.Request, protocol wire.Protocol, rawBody string) error {
	request, err := p.parseRequest(r, protocol, rawBody)
	if err != nil {
		if p.allowsUninspected() && !errors.Is(err, errBodyTooLarge) {
			return p.relayRequest(w, r, rawBody)
		}
		return newBadRequestError(err)
	}
	p.counters.CountRequest(protocol)
	p.counters.OpenRequests.Add(1)
	defer p.counters.OpenRequests.Add(-1)

	x := &exchange{proxy: p, writer: w, httpRequest: r, request: request}
	response, err := x.forwardRequest(rawBody)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode >= http.StatusBadRequest:
		p.reportError(newUpstreamStatusError(response))
		p.copyBody(startResponse(w, response), response.Body)
		return nil
	case p.logOnly:
		return x.observeResponse(response)
	case response.StatusCode >= http.StatusMultipleChoices:
		return &httpError{http.StatusBadGateway, errRedirect}
	}
	return x.filterResponse(response)
}

func (p *Proxy) parseRequest(r *http.Request, protocol wire.Protocol, rawBody string) (wire.Request, error) {
	body, err := p.decompressBody(rawBody, r.Header)
	if err != nil {
		return wire.Request{}, err
	}
	request, err := wire.ParseRequest(protocol, r.URL.Path, body)
	if err != nil {
		return wire.Request{}, err
	}
	if protocol == wire.Responses && request.Body.Get("background").Bool() && !request.Stream {
		return wire.Request{}, withHint(errBackgroundResponse, p.config.Hints.AllowUninspected)
	}
	return request, nil
}

// forwardRequest sends the request upstream. It sets x.turn concurrently, so that the history is
// processed while the model generates its reply.
func (x *exchange) forwardRequest(body string) (*http.Response, error) {
	p := x.proxy
	if !p.logOnly {
		x.request = x.request.WithRefusalOutputs(p.sessions.FindRefusedCalls(x.request))
		isCompressed := x.httpRequest.Header.Get("Content-Encoding") != ""
		if isCompressed || x.request.PreviousID() != "" {
			body = x.request.Body.Raw()
		}
	}
	turnResult := make(chan *sessions.Turn, 1)
	go func() {
		var turn *sessions.Turn
		defer func() {
			_ = recover() // the value could quote the request; a nil turn signals the panic
			turnResult <- turn
		}()
		turn = x.beginTurn()
	}()
	response, err := p.sendUpstream(x.httpRequest, body, !p.logOnly)
	x.turn = <-turnResult
	if x.turn == nil && err == nil {
		response.Body.Close()
		return nil, &httpError{http.StatusInternalServerError, errHistoryPanic}
	}
	return response, err
}

func (x *exchange) newFilter() *wire.Filter {
	config := &x.proxy.config
	filter := &wire.Filter{
		Request: x.request, Tools: x.turn.Tools, Decide: x.decideCall, OnReply: x.finishReply,
		HeartbeatInterval: config.HeartbeatInterval, PassUnreadable: config.AllowUninspected,
		DecidesImmediately: config.Gate.Config().Judge == nil && config.OnAsk != AskWait,
	}
	if config.ContinueOnBlock && !x.proxy.logOnly {
		filter.FollowUp = x.sendFollowUp
	}
	return filter
}

// decodeResponseBody returns the decompressed body, limited to MaxBody, and whether it is a stream
// of server-sent events. Unless Content-Type says so, it detects a stream from the first bytes.
func (p *Proxy) decodeResponseBody(body io.Reader, header http.Header) (decoded io.Reader, isStream bool, err error) {
	decoded, err = newDecompressor(body, header)
	if err != nil {
		return nil, false, fmt.Errorf("%w: %w", wire.ErrUnreadable, err)
	}
	decoded = p.limitBody(decoded)
	if strings.HasPrefix(header.Get("Content-Type"), "text/event-stream") {
		return decoded, true, nil
	}
	buffered := bufio.NewReader(decoded)
	head, _ := buffered.Peek(len("event:")) // an error recurs on the next read
	startsWith := func(prefix string) bool { return bytes.HasPrefix(bytes.TrimSpace(head), []byte(prefix)) }
	return buffered, startsWith("data") || startsWith("even") || startsWith(":"), nil
}

// filterResponse writes response to the client, decompressed and with refused calls replaced.
func (x *exchange) filterResponse(response *http.Response) error {
	decoded, isStream, err := x.proxy.decodeResponseBody(response.Body, response.Header)
	if err != nil {
		return &httpError{http.StatusBadGateway, err}
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	if isStream {
		startResponse(x.writer, response)
		return x.newFilter().RewriteStream(x.writer, decoded)
	}
	body, err := x.proxy.readBody(decoded, response.ContentLength)
	if errors.Is(err, errUpstreamTimeout) {
		return &httpError{http.StatusGatewayTimeout, err}
	} else if err != nil {
		return &httpError{http.StatusBadGateway, fmt.Errorf("%w: %w", wire.ErrTruncated, err)}
	}
	body, err = x.newFilter().RewriteBody(body)
	if err != nil && body == "" {
		return &httpError{http.StatusBadGateway, withHint(err, x.proxy.config.Hints.AllowUninspected)}
	}
	response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	startResponse(x.writer, response)
	_, writeErr := io.WriteString(x.writer, body)
	return errors.Join(err, writeErr)
}

// observeResponse relays response unchanged as it arrives, and decides its calls from a copy. It
// implements log-only mode.
func (x *exchange) observeResponse(response *http.Response) error {
	client := startResponse(x.writer, response)
	defer x.proxy.copyBody(client, response.Body) // whatever the filter did not read
	decoded, isStream, err := x.proxy.decodeResponseBody(io.TeeReader(response.Body, client), response.Header)
	if err != nil {
		return err
	}
	if isStream {
		return x.newFilter().RewriteStream(io.Discard, decoded)
	}
	body, err := x.proxy.readBody(decoded, response.ContentLength)
	if err == nil {
		_, err = x.newFilter().RewriteBody(body)
	}
	return err
}

// sendFollowUp implements [wire.Filter.FollowUp]. It reports its own errors, which the filter discards.
func (x *exchange) sendFollowUp(body string) (responseBody io.ReadCloser, err error) {
	defer func() {
		if err != nil && x.httpRequest.Context().Err() == nil {
			x.proxy.reportError(fmt.Errorf("follow-up request after a block: %w", err))
		}
	}()
	response, err := x.proxy.sendUpstream(x.httpRequest, body, true)
	if err != nil {
		return nil, err
	}
	decoded, _, err := x.proxy.decodeResponseBody(response.Body, response.Header)
	if response.StatusCode != http.StatusOK {
		err = newUpstreamStatusError(response)
	}
	if err != nil {
		response.Body.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{decoded, response.Body}, nil
}
