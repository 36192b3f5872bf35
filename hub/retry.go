package hub

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/tracegate/tracegate/hub/httpretry"
)

const (
	maxAttempts = 6
	// maxRetryDelay covers the Hub's rate limit window of five minutes. A longer delay is returned
	// as an error, so that the user decides whether to wait.
	maxRetryDelay = 6 * time.Minute
)

// retry calls attempt up to maxAttempts times, with exponential backoff, while its error is
// retryable. It returns the last error, or that of ctx.
func (c *Client) retry(ctx context.Context, attempt func() error) error {
	initialDelay := cmp.Or(c.config.InitialRetryDelay, time.Second)
	policy := &backoff.ExponentialBackOff{InitialInterval: initialDelay, MaxInterval: 8 * initialDelay, Multiplier: 2, RandomizationFactor: 0.2}
	var lastErr error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		lastErr = attempt()
		return struct{}{}, wrapForBackoff(lastErr)
	}, backoff.WithBackOff(policy), backoff.WithMaxTries(maxAttempts), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(_ error, wait time.Duration) {
			if c.config.OnRetry != nil {
				c.config.OnRetry(lastErr, wait)
			}
		}))
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return lastErr
}

// wrapForBackoff tells package backoff whether to retry after err, and after which delay.
func wrapForBackoff(err error) error {
	if !isRetryable(err) {
		return backoff.Permanent(err)
	}
	if hubErr, ok := errors.AsType[*Error](err); ok && hubErr.RetryDelay > 0 {
		return backoff.RetryAfter(hubErr.RetryDelay, err)
	}
	return err
}

// isRetryable reports whether the request that failed with err may succeed if it is repeated.
func isRetryable(err error) bool {
	hubErr, ok := errors.AsType[*Error](err)
	if !ok {
		return isOutcomeUnknown(err)
	}
	isBusy := hubErr.Status == http.StatusConflict && strings.Contains(hubErr.Message, "conflicting operation")
	hasStaleParent := hubErr.Status == http.StatusPreconditionFailed
	isRateLimited := hubErr.Status == http.StatusTooManyRequests
	if hubErr.RetryDelay > maxRetryDelay {
		return false
	}
	isConflict := isBusy || hasStaleParent
	return isConflict || isRateLimited || isOutcomeUnknown(err)
}

// isOutcomeUnknown reports whether the request that failed with err may still have taken effect.
func isOutcomeUnknown(err error) bool {
	switch StatusCode(err) {
	case http.StatusRequestTimeout, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	_, ok := errors.AsType[*networkError](err)
	return ok
}

// parseRetryDelay returns the delay that response requests in RateLimit, as in `"api";r=0;t=55`, or
// else in Retry-After. It returns zero only if there is none.
func parseRetryDelay(response *http.Response) time.Duration {
	for limit := range strings.SplitSeq(response.Header.Get("RateLimit"), ",") {
		fields := map[string]string{}
		for field := range strings.SplitSeq(limit, ";") {
			name, value, _ := strings.Cut(strings.TrimSpace(field), "=")
			fields[name] = value
		}
		// If requests remain (r > 0), another quota caused the error, and t does not apply.
		if seconds, err := strconv.ParseUint(fields["t"], 10, 32); err == nil && fields["r"] == "0" {
			return time.Duration(seconds+1) * time.Second // t is rounded down
		}
	}
	if delay, ok := httpretry.ParseRetryAfter(response.Header); ok {
		return max(delay, time.Millisecond)
	}
	return 0
}
