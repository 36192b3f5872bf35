// Package sink posts the gate's decisions to a webhook without delaying the proxy's traffic.
package sink

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy/internal/masking"
)

const (
	queueCapacity  = 1024
	maxAttempts    = 3
	requestTimeout = 5 * time.Second
	drainTimeout   = 3 * time.Second
)

// Config configures a Sink. All fields are required.
type Config struct {
	URL       string
	Transport http.RoundTripper
	Masker    *masking.LearningMasker
	// OnDrop is called for each decision that overflows the queue or cannot be delivered.
	OnDrop func()
	// OnError is called for the first delivery error after a success or after the start.
	OnError func(error)
}

// A Sink posts decisions in order from a bounded queue. It is safe for concurrent use. The methods
// of a nil Sink do nothing.
type Sink struct {
	config Config
	client *http.Client
	queue  chan gate.Decision

	beginDrain context.CancelFunc // makes the worker exit once the queue is empty
	abort      context.CancelFunc // makes it exit at once
	done       chan struct{}      // closed when it has exited
}

// Start returns a Sink whose worker goroutine runs until [Sink.Close].
func Start(config Config) *Sink {
	ctx, abort := context.WithCancel(context.Background())
	drainCtx, beginDrain := context.WithCancel(ctx)
	s := &Sink{
		config: config, client: &http.Client{Transport: config.Transport, Timeout: requestTimeout},
		queue: make(chan gate.Decision, queueCapacity), beginDrain: beginDrain, abort: abort, done: make(chan struct{}),
	}
	go s.runWorker(ctx, drainCtx)
	return s
}

// Enqueue queues a copy of decision, or drops it if the queue is full. It never blocks. The second
// half of the queue is reserved for verdicts other than allow.
func (s *Sink) Enqueue(decision *gate.Decision) {
	if s == nil {
		return
	}
	if decision.Verdict == gate.Allow && len(s.queue) > queueCapacity/2 {
		s.config.OnDrop()
		return
	}
	select {
	case s.queue <- *decision:
	default:
		s.config.OnDrop()
	}
}

// Close delivers queued decisions for at most three seconds, and stops the worker.
func (s *Sink) Close() {
	if s == nil {
		return
	}
	s.beginDrain()
	timer := time.AfterFunc(drainTimeout, s.abort)
	defer timer.Stop()
	<-s.done
	s.abort()
	s.client.CloseIdleConnections()
}

// runWorker delivers decisions until ctx is done, or drainCtx is done and the queue is empty.
func (s *Sink) runWorker(ctx, drainCtx context.Context) {
	defer close(s.done)
	wasFailing := false
	for ctx.Err() == nil && (drainCtx.Err() == nil || len(s.queue) > 0) {
		select {
		case <-drainCtx.Done():
		case decision := <-s.queue:
			err := s.deliver(ctx, &decision)
			if err != nil {
				s.config.OnDrop()
			}
			if err != nil && !wasFailing {
				s.config.OnError(fmt.Errorf("posting a decision to the sink: %w", err))
			}
			wasFailing = err != nil
		}
	}
}

// deliver posts the journal entry of decision, with retries. It first masks the entry with the
// secrets learned from all sessions.
func (s *Sink) deliver(ctx context.Context, decision *gate.Decision) error {
	entry := decision.BuildJournalEntry()
	for _, text := range []*secrets.Masked{&entry.Arguments, &entry.Reason, &entry.Task, entry.Judge} {
		if text != nil {
			*text = s.config.Masker.Mask(text.String())
		}
	}
	body, err := json.Marshal(entry, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, s.postOnce(ctx, body) }, backoff.WithMaxTries(maxAttempts))
	return backoff.LastError(err)
}

// postOnce sends one request. A 3xx or 4xx status other than 429 gives a permanent error.
func (s *Sink) postOnce(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.config.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err // the wrapper quotes the URL, which for a webhook is a secret
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // lets the connection be reused
	err = fmt.Errorf("the sink returned %s", response.Status)
	switch status := response.StatusCode; {
	case status < http.StatusMultipleChoices:
		return nil
	case status < http.StatusInternalServerError && status != http.StatusTooManyRequests:
		return backoff.Permanent(err)
	}
	return err
}
