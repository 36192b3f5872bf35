// Package liveview shows the decisions of a running proxy: full-screen on a terminal, or as one
// line for each call.
package liveview

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy"
)

// A Feed queues a proxy's events without blocking the proxy. If the queue is full, events are
// dropped and counted.
type Feed struct {
	queue        chan func() Event // lazy, so that masking runs on the consumer's goroutine
	droppedCount atomic.Int64
	closing      chan struct{}
	done         chan struct{}
}

// NewFeed sets the callbacks of config, and calls handle for each event on one goroutine.
func NewFeed(config *proxy.Config, handle func(Event)) *Feed {
	f := &Feed{queue: make(chan func() Event, 4096), closing: make(chan struct{}), done: make(chan struct{})}
	config.OnDecision = func(d *gate.Decision) { f.enqueue(func() Event { return Event{Entry: d.BuildJournalEntry()} }) }
	config.OnError = func(message secrets.Masked) { f.enqueue(func() Event { return Event{Error: message.String()} }) }
	config.OnAskPending = func(ask proxy.Ask) {
		entry := *ask.Entry
		entry.ID = ask.ID
		f.enqueue(func() Event { return Event{Entry: &entry, IsPending: true} })
	}
	go f.dispatch(handle)
	return f
}

func (f *Feed) enqueue(event func() Event) {
	select {
	case f.queue <- event:
	default:
		f.droppedCount.Add(1)
	}
}

func (f *Feed) dispatch(handle func(Event)) {
	defer close(f.done)
	for isOpen := true; isOpen || len(f.queue) > 0; {
		select {
		case <-f.closing:
			isOpen = false
		case buildEvent := <-f.queue:
			event := buildEvent()
			event.Time = time.Now()
			handle(event)
		}
		if n := f.droppedCount.Swap(0); n > 0 {
			handle(Event{Time: time.Now(), Error: fmt.Sprintf("dropped %s, because the output was not being read", render.FormatCount(int(n), "line"))})
		}
	}
}

// Close handles the queued events. It gives up after two seconds if the output is blocked.
func (f *Feed) Close() {
	close(f.closing)
	select {
	case <-f.done:
	case <-time.After(2 * time.Second):
	}
}
