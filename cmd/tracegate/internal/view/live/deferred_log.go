package liveview

import (
	"fmt"
	"os"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
)

// A DeferredLog buffers notable events while a harness owns the terminal. Only a call that awaits
// approval is printed at once.
type DeferredLog struct {
	Out *os.File

	events       []Event // the most recent notable ones
	droppedCount int
}

// AddEvent is a handler for [NewFeed].
func (l *DeferredLog) AddEvent(event Event) {
	const maxBufferedEvents = 20
	switch {
	case event.IsPending:
		fmt.Fprintln(l.Out, "tracegate:", event.FormatLine())
	case event.IsNotable():
		l.events = append(l.events, event)
		if len(l.events) > maxBufferedEvents {
			l.events = l.events[1:]
			l.droppedCount++
		}
	}
}

// Flush prints the buffered events. Call it after the feed is closed.
func (l *DeferredLog) Flush() {
	const width = 200
	if l.droppedCount > 0 {
		fmt.Fprintf(l.Out, "  (%d earlier ones are omitted; see `tracegate inspect`)\n", l.droppedCount)
	}
	palette := render.NewPalette(l.Out)
	for _, event := range l.events {
		call, reason := event.format(palette, width)
		fmt.Fprintln(l.Out, " ", call)
		if reason != "" {
			fmt.Fprintln(l.Out, "            "+palette.Paint(render.Dim, reason))
		}
	}
}
