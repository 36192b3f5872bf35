// Package httpretry reads the response headers that tell an HTTP client when to retry.
package httpretry

import (
	"math"
	"net/http"
	"strconv"
	"time"
)

// ParseRetryAfter returns the delay that header requests before the next attempt. It reads
// Retry-After-Ms, which model APIs send, and then Retry-After as seconds, fractions included, or as
// an HTTP date (RFC 9110, section 10.2.3). ok is false if neither header has a valid value.
//
// The delay is never negative: a date in the past gives zero. A value that overflows
// [time.Duration] gives the maximum duration, so the caller must apply its own limit.
func ParseRetryAfter(header http.Header) (delay time.Duration, ok bool) {
	if delay, ok := parseDuration(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return delay, true
	}
	value := header.Get("Retry-After")
	if delay, ok := parseDuration(value, time.Second); ok {
		return delay, true
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	return max(time.Until(date), 0), true
}

// parseDuration parses text as a non-negative number of units.
func parseDuration(text string, unit time.Duration) (time.Duration, bool) {
	count, err := strconv.ParseFloat(text, 64)
	if err != nil || count < 0 || math.IsNaN(count) {
		return 0, false
	}
	nanoseconds := count * float64(unit)
	if nanoseconds >= math.MaxInt64 {
		return math.MaxInt64, true
	}
	return time.Duration(nanoseconds), true
}
