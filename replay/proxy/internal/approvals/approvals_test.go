package approvals_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracegate/tracegate/replay/proxy/internal/approvals"
)

func TestQueue_WaitEndsWithTheFirstOutcome(t *testing.T) {
	const id, timeout = 7, 2 * time.Minute
	for _, test := range []struct {
		name        string
		act         func(*approvals.Queue, context.CancelFunc)
		want        approvals.Result
		wantElapsed time.Duration
	}{
		{"approve", func(q *approvals.Queue, _ context.CancelFunc) { q.Answer(id, true) }, approvals.Result{Approved: true, Reason: "approved by a person"}, 0},
		{"deny", func(q *approvals.Queue, _ context.CancelFunc) { q.Answer(id, false) }, approvals.Result{Reason: "denied by a person"}, 0},
		{"approve another id", func(q *approvals.Queue, _ context.CancelFunc) { q.Answer(id+1, true) }, approvals.Result{Reason: "nobody answered within 2m0s"}, timeout},
		{"cancel", func(_ *approvals.Queue, cancel context.CancelFunc) { cancel() }, approvals.Result{Reason: "the client disconnected"}, 0},
		{"close", func(q *approvals.Queue, _ context.CancelFunc) { q.Close() }, approvals.Result{Reason: "the proxy was shutting down"}, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var queue approvals.Queue
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				start := time.Now()
				got := queue.Wait(ctx, id, nil, timeout, func(approvals.Request) { test.act(&queue, cancel) })
				if elapsed := time.Since(start); got != test.want || elapsed != test.wantElapsed {
					t.Errorf("got %+v after %v, want %+v after %v", got, elapsed, test.want, test.wantElapsed)
				}
				if len(queue.List()) > 0 || queue.Answer(id, true) {
					t.Error("the request is still pending")
				}
			})
		})
	}
}

func TestQueue_DeniesAfterClose(t *testing.T) {
	var queue approvals.Queue
	queue.Close()
	result := queue.Wait(t.Context(), 0, nil, time.Hour, func(request approvals.Request) { queue.Answer(request.ID, true) })
	if result.Approved {
		t.Errorf("got %+v, want a denial", result)
	}
}
