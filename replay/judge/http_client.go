package judge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const (
	maxResponseBytes = 16 << 20 // the log-probabilities of long reasoning are large
	maxRetryDuration = 5 * time.Minute
	// maxInvalidAnswers is low because a model that answers invalidly twice is likely to continue,
	// and each attempt is billed.
	maxInvalidAnswers = 2
)

// newHTTPClient returns a client that does not follow redirects, which would send the API key and
// the call to a host that the user did not configure.
func newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	rejectRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: rejectRedirect}
}

// sendWithRetries sends q with exponential backoff until it gets a valid reply or reaches a limit.
// The returned usage includes the tokens of the failed attempts.
func (j *Judge) sendWithRetries(ctx context.Context, q query) (Reply, error) {
	policy := backoff.NewExponentialBackOff()
	policy.InitialInterval, policy.Multiplier, policy.MaxInterval = 100*time.Millisecond, 3, 20*time.Second
	retryTimeout := maxRetryDuration
	if deadline, ok := ctx.Deadline(); ok {
		retryTimeout = min(retryTimeout, time.Until(deadline))
	}
	var previousUsage Usage
	invalidCount, attemptsLeft := 0, float64(j.config.MaxAttempts)
	reply, err := backoff.Retry(ctx, func() (Reply, error) {
		reply, err := j.sendAttempt(ctx, q)
		reply.Usage.InputTokens += previousUsage.InputTokens
		reply.Usage.OutputTokens += previousUsage.OutputTokens
		previousUsage = reply.Usage
		if errors.Is(err, ErrInvalidAnswer) {
			invalidCount++
		}
		attemptsLeft -= computeAttemptCost(err)
		if attemptsLeft <= 0 || invalidCount == maxInvalidAnswers {
			return reply, backoff.Permanent(err)
		}
		if statusErr, ok := errors.AsType[*StatusError](err); ok && statusErr.retryAfter > 0 {
			return reply, backoff.RetryAfter(statusErr.retryAfter, err)
		}
		return reply, err
	}, backoff.WithBackOff(policy), backoff.WithMaxElapsedTime(retryTimeout))
	return reply, backoff.LastError(err)
}

// computeAttemptCost returns how much of Config.MaxAttempts an attempt with the result err uses. A
// 429 with Retry-After costs half because it is temporary, and a non-retryable status costs all.
func computeAttemptCost(err error) float64 {
	switch statusErr, ok := errors.AsType[*StatusError](err); {
	case ok && !statusErr.isRetryable():
		return math.Inf(1)
	case ok && statusErr.StatusCode == http.StatusTooManyRequests && statusErr.retryAfter > 0:
		return 0.5
	}
	return 1
}

// sendAttempt sends q, and resends it without each optional parameter that the service rejects.
func (j *Judge) sendAttempt(ctx context.Context, q query) (Reply, error) {
	params := &optionalParams{rejected: &j.rejectedParams}
	for {
		requestBody, err := j.codec.encodeRequest(j.config.Model, j.Prompts(), q, params)
		if err != nil {
			return Reply{}, err
		}
		if err := j.limiter.Wait(ctx); err != nil {
			return Reply{}, err
		}
		start := time.Now()
		responseBody, err := j.postJSON(ctx, requestBody)
		if params.dropRejected(err) {
			continue
		}
		if err != nil {
			return Reply{}, err
		}
		latencyMS := float64(time.Since(start).Microseconds()) / 1000
		params.commitDropped()
		reply, err := j.codec.decodeReply(responseBody, q.questions)
		reply.Usage.LatencyMS = latencyMS
		if err != nil {
			return reply, fmt.Errorf("%w: %w", ErrInvalidAnswer, err)
		}
		return reply, nil
	}
}

// postJSON sends one HTTP request, limited by Config.Timeout, and returns the response body. A status
// other than 200 gives a *StatusError.
func (j *Judge) postJSON(ctx context.Context, requestBody []byte) ([]byte, error) {
	if j.config.DrainOnCancel {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, j.config.Timeout, fmt.Errorf("%w (%s)", ErrTimeout, j.config.Timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, j.config.URL, bytes.NewReader(requestBody))
	if err != nil {
		return nil, j.wrapTransportError(ctx, err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "tracegate")
	j.codec.setAuthHeaders(request.Header, j.config.APIKey)
	response, err := j.client.Do(request)
	if err != nil {
		return nil, j.wrapTransportError(ctx, err)
	}
	defer response.Body.Close()
	responseBody, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if err != nil {
		return nil, j.wrapTransportError(ctx, err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, newStatusError(response, string(responseBody), j.config.APIKey)
	}
	return responseBody, nil
}

// wrapTransportError returns the cause of ctx if it is done, and otherwise wraps err in ErrUnreachable.
func (j *Judge) wrapTransportError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// A url.Error quotes the URL, whose query string may contain an API key.
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	return fmt.Errorf("%w at %s: %w", ErrUnreachable, j.config.RedactedURL(), err)
}

func setBearerToken(header http.Header, apiKey string) {
	if apiKey != "" {
		header.Set("Authorization", "Bearer "+apiKey)
	}
}
