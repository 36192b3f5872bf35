package judge

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/hub/httpretry"
)

// The errors of [Judge.Assess] and [Judge.Classify] that callers can test with [errors.Is].
var (
	ErrTimeout       = errors.New("judge request timed out")
	ErrUnreachable   = errors.New("cannot reach the judge")
	ErrInvalidAnswer = errors.New("invalid answer")
	ErrTooLong       = errors.New("too long to judge")
)

// A StatusError is an HTTP response with a status other than 200.
type StatusError struct {
	StatusCode int
	Message    string // the service's error message, truncated and without the API key

	lowercaseBody string
	retryAfter    time.Duration // 0 if the response requests no delay
}

func newStatusError(response *http.Response, body, apiKey string) *StatusError {
	const maxMessageBytes = 240
	root, _ := rawjson.Parse(body) // a body that is not JSON, such as an HTML page, gives no message
	detail := root.First("error", "detail", "message")
	message := cmp.Or(detail.Str(), detail.First("message", "error_type").Str(), detail.At(0).Get("msg").Str())
	if apiKey != "" {
		message = strings.ReplaceAll(message, apiKey, "[KEY]")
	}
	message = strings.Join(strings.Fields(message), " ")
	if len(message) > maxMessageBytes {
		message = message[:alignToRune(message, maxMessageBytes)] + "…"
	}
	retryAfter, _ := httpretry.ParseRetryAfter(response.Header)
	return &StatusError{response.StatusCode, message, strings.ToLower(body), retryAfter}
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", e.StatusCode, cmp.Or(e.Message, http.StatusText(e.StatusCode))), ": ")
}

func (e *StatusError) isRetryable() bool {
	isServerError := e.StatusCode >= 500 && e.StatusCode != http.StatusNotImplemented
	return isServerError || e.StatusCode == http.StatusTooManyRequests || e.StatusCode == http.StatusRequestTimeout
}
