package hub

import (
	"cmp"
	"crypto/tls"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Errors that a caller can detect with errors.Is, for example to add a hint.
var (
	ErrOffline         = errors.New("HF_HUB_OFFLINE is set")
	ErrUnreachable     = errors.New("the Hub cannot be reached")
	ErrInvalidResponse = errors.New("the response is not a valid Hub API response")
	ErrCorrupt         = errors.New("the content does not match the listed size and hash")
	ErrConflict        = errors.New("the file was changed by a concurrent commit")
)

// An Error is an unsuccessful HTTP response from the Hub or its storage.
type Error struct {
	Operation  string // the operation that failed, such as "committing"
	IsWrite    bool   // the method was not GET
	Status     int
	Code       string // such as RepoNotFound, RevisionNotFound, EntryNotFound or GatedRepo; may be empty
	Message    string
	RequestID  string
	RetryDelay time.Duration // the delay that the Hub requested before a retry; zero if none
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s: the Hub answered %d %s", e.Operation, e.Status, http.StatusText(e.Status))
	if e.Message != "" {
		text += ": " + e.Message
	}
	if e.RequestID != "" {
		text += " (request " + e.RequestID + ")"
	}
	return text
}

// StatusCode returns the HTTP status of the [Error] in err's chain, or zero if there is none.
func StatusCode(err error) int {
	if hubErr, ok := errors.AsType[*Error](err); ok {
		return hubErr.Status
	}
	return 0
}

// IsRepoNotFound reports whether err means that the repository does not exist or is not visible with
// this token. The Hub does not distinguish the two.
func IsRepoNotFound(err error) bool {
	hubErr, ok := errors.AsType[*Error](err)
	if !ok || hubErr.Code != "" {
		return ok && hubErr.Code == "RepoNotFound"
	}
	return hubErr.Status == http.StatusNotFound || hubErr.Status == http.StatusUnauthorized && !IsInvalidToken(err)
}

// IsEntryNotFound reports whether err means that the repository exists but the file or directory
// does not.
func IsEntryNotFound(err error) bool {
	hubErr, ok := errors.AsType[*Error](err)
	return ok && hubErr.Code == "EntryNotFound"
}

// IsInvalidToken reports whether err means that the Hub does not recognize the token.
func IsInvalidToken(err error) bool {
	hubErr, ok := errors.AsType[*Error](err)
	return ok && hubErr.Status == http.StatusUnauthorized && strings.Contains(hubErr.Message, "Invalid credentials")
}

func (c *Client) newResponseError(operation string, response *http.Response) *Error {
	var body struct {
		Error  string `json:"error"`
		Errors []struct {
			Message string `json:"message"`
		} `json:"errors"`
	}
	// Gateways respond with HTML, and storage with XML that repeats the signature. Neither parses,
	// so neither is shown.
	_ = json.UnmarshalRead(io.LimitReader(response.Body, 64<<10), &body)
	for _, detail := range body.Errors {
		body.Error = cmp.Or(body.Error, detail.Message)
	}
	return &Error{
		Operation:  operation,
		IsWrite:    response.Request.Method != http.MethodGet,
		Status:     response.StatusCode,
		Code:       response.Header.Get("X-Error-Code"),
		Message:    c.sanitizeMessage(cmp.Or(response.Header.Get("X-Error-Message"), body.Error)),
		RequestID:  c.sanitizeMessage(response.Header.Get("X-Request-Id")),
		RetryDelay: parseRetryDelay(response),
	}
}

// sanitizeMessage returns a server's message as one line of at most 400 characters, without the
// token and without URL queries, which contain signatures.
func (c *Client) sanitizeMessage(message string) string {
	if c.config.Token != "" {
		message = strings.ReplaceAll(message, c.config.Token, "[token]")
	}
	words := strings.Fields(message)
	for i, word := range words {
		if strings.Contains(word, "://") {
			words[i], _, _ = strings.Cut(word, "?")
		}
	}
	return fmt.Sprintf("%.400s", strings.Join(words, " "))
}

// A networkError is a connection failure after which the request may or may not have been
// processed.
type networkError struct {
	operation string
	cause     error
}

func (e *networkError) Error() string {
	return e.operation + ": the connection failed: " + e.cause.Error()
}
func (e *networkError) Unwrap() error { return e.cause }

// classifyTransportError sanitizes an error from [http.Client.Do]. It returns a networkError if a
// retry may succeed, and wraps ErrUnreachable for an untrusted certificate or an endpoint that
// never responded.
func (c *Client) classifyTransportError(operation string, err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	if sanitized := c.sanitizeMessage(err.Error()); sanitized != err.Error() {
		err = errors.New(sanitized)
	}
	opErr, isNetwork := errors.AsType[*net.OpError](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, isLocal := errors.AsType[*fs.PathError](err)
	// If no request has ever had a response, the endpoint is wrong or the network is down, and a
	// retry will not help.
	isConnectError := isNetwork && (opErr.Op == "dial" || opErr.Op == "proxyconnect")
	neverConnected := isConnectError && !c.hasResponded.Load()
	switch {
	case isUntrusted || neverConnected:
		return fmt.Errorf("%s: %w: %w", operation, ErrUnreachable, err)
	case isLocal || errors.Is(err, errUnsafeRedirect):
		return fmt.Errorf("%s: %w", operation, err)
	}
	return &networkError{operation, err}
}
