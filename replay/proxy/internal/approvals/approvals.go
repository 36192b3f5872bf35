// Package approvals queues the calls that wait for a person's approval.
package approvals

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tracegate/tracegate/replay/journal"
)

// A Request is a call that waits for approval.
type Request struct {
	ID      int64
	Expires time.Time
	Entry   *journal.Entry
}

// A Result is the outcome of a Request.
type Result struct {
	Approved bool
	Reason   string // for the journal
}

var shutdownResult = Result{Reason: "the proxy was shutting down"}

// A Queue contains the pending requests. The zero value is an empty queue. It is safe for
// concurrent use.
type Queue struct {
	mu      sync.Mutex
	pending []pendingRequest // oldest first
	maxID   int64
	closed  bool
}

type pendingRequest struct {
	request Request
	result  chan Result // receives exactly one value
}

// Wait queues a request for entry, calls onQueued with it, and blocks until it is answered. The
// request is denied if timeout elapses, ctx is done or the queue is closed. If id is zero, the
// queue assigns one.
func (q *Queue) Wait(ctx context.Context, id int64, entry *journal.Entry, timeout time.Duration, onQueued func(Request)) Result {
	pending := q.enqueue(Request{ID: id, Expires: time.Now().Add(timeout), Entry: entry})
	onQueued(pending.request)
	timer := time.AfterFunc(timeout, func() {
		q.resolve(pending.request.ID, Result{Reason: fmt.Sprintf("nobody answered within %v", timeout)})
	})
	defer timer.Stop()
	stopWatchingContext := context.AfterFunc(ctx, func() {
		q.resolve(pending.request.ID, Result{Reason: "the client disconnected"})
	})
	defer stopWatchingContext()
	return <-pending.result
}

// Answer approves or denies the request with id, and reports whether it was pending.
func (q *Queue) Answer(id int64, approved bool) bool {
	if approved {
		return q.resolve(id, Result{Approved: true, Reason: "approved by a person"})
	}
	return q.resolve(id, Result{Reason: "denied by a person"})
}

// List returns the pending requests, oldest first.
func (q *Queue) List() []Request {
	q.mu.Lock()
	defer q.mu.Unlock()
	requests := make([]Request, len(q.pending))
	for i, pending := range q.pending {
		requests[i] = pending.request
	}
	return requests
}

// Close denies all pending and future requests. It may be called more than once.
func (q *Queue) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, pending := range q.pending {
		pending.result <- shutdownResult
	}
	q.pending, q.closed = nil, true
}

func (q *Queue) enqueue(request Request) pendingRequest {
	q.mu.Lock()
	defer q.mu.Unlock()
	request.ID = cmp.Or(request.ID, q.maxID+1)
	q.maxID = max(q.maxID, request.ID)
	pending := pendingRequest{request, make(chan Result, 1)}
	if q.closed {
		pending.result <- shutdownResult
	} else {
		q.pending = append(q.pending, pending)
	}
	return pending
}

// resolve removes the request with id and sends it result. It reports whether the request was pending.
func (q *Queue) resolve(id int64, result Result) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	index := slices.IndexFunc(q.pending, func(pending pendingRequest) bool { return pending.request.ID == id })
	if index < 0 {
		return false
	}
	q.pending[index].result <- result
	q.pending = slices.Delete(q.pending, index, index+1)
	return true
}
