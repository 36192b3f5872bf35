package liveview

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/replay/proxy"
)

const (
	// These switch to the alternate screen, with no cursor and no line wrapping, and back.
	enterAltScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	exitAltScreen  = "\x1b[?7h\x1b[?25h\x1b[?1049l"

	redrawInterval = 100 * time.Millisecond
	// answerDelay is how long y and n are ignored after the selection changes by itself. A key pressed
	// sooner was meant for the previous call.
	answerDelay = 400 * time.Millisecond
	maxEvents   = 200
)

// A Screen is the interactive full-screen view.
type Screen struct {
	In, Out *os.File

	mu                       sync.Mutex
	allEvents, notableEvents []Event

	frame        frame
	drawnLines   []string
	selectedID   int64
	answerableAt time.Time
}

// IsSupported reports whether a Screen can use out. A background job of the shell cannot.
func IsSupported(out *os.File) bool {
	return render.IsTerminal(out) && os.Getenv("TERM") != "dumb" && isInForeground(out)
}

// AddEvent records event for the next redraw. It is a handler for [NewFeed].
func (s *Screen) AddEvent(event Event) {
	if event.IsPending {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	appendEvent := func(events []Event) []Event { return append(events[max(len(events)-maxEvents, 0):], event) }
	s.allEvents = appendEvent(s.allEvents)
	if event.IsNotable() {
		s.notableEvents = appendEvent(s.notableEvents)
	}
}

// Run redraws until ctx is done or the user quits, and then restores the terminal.
func (s *Screen) Run(ctx context.Context, p *proxy.Proxy, header Header) {
	s.frame = frame{Header: header, palette: render.NewPalette(s.Out)}
	keys := make(chan string)
	if savedState, err := term.MakeRaw(int(s.In.Fd())); err == nil {
		defer func() { _ = term.Restore(int(s.In.Fd()), savedState) }() // fails only if the terminal is closed
		s.frame.hasKeyboard = true
		go s.readKeys(ctx, keys)
	}
	fmt.Fprint(s.Out, enterAltScreen)
	defer fmt.Fprint(s.Out, exitAltScreen)
	ticker := time.NewTicker(redrawInterval)
	defer ticker.Stop()
	for {
		s.updateFrame(p, time.Now())
		s.draw()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case key := <-keys:
			if quit := s.handleKey(p, key, time.Now()); quit {
				return
			}
		}
	}
}

// readKeys treats each read as one key, so that pasted text answers no call.
func (s *Screen) readKeys(ctx context.Context, keys chan<- string) {
	for buffer := make([]byte, 256); ; {
		n, err := s.In.Read(buffer)
		if err != nil {
			return
		}
		select {
		case keys <- string(buffer[:n]):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Screen) handleKey(p *proxy.Proxy, key string, now time.Time) (quit bool) {
	f := &s.frame
	moveSelection := func(delta int) {
		if index := f.selectedIndex + delta; 0 <= index && index < len(f.pending) {
			s.selectedID = f.pending[index].ID
		}
	}
	switch key {
	case "q", "\x03":
		return true
	case "f":
		f.onlyNotable = !f.onlyNotable
	case "k", "\x1b[A", "\x1bOA":
		moveSelection(-1)
	case "j", "\x1b[B", "\x1bOB":
		moveSelection(1)
	case "y", "n":
		if len(f.pending) > 0 && now.After(s.answerableAt) {
			p.AnswerAsk(s.selectedID, key == "y")
		}
	}
	return false
}

func (s *Screen) updateFrame(p *proxy.Proxy, now time.Time) {
	f := &s.frame
	f.now, f.stats, f.pending = now, p.Stats(), p.PendingAsks()
	if index := slices.IndexFunc(f.pending, func(ask proxy.Ask) bool { return ask.ID == s.selectedID }); index >= 0 {
		f.selectedIndex = index
	} else if len(f.pending) > 0 {
		f.selectedIndex = min(f.selectedIndex, len(f.pending)-1)
		s.selectedID, s.answerableAt = f.pending[f.selectedIndex].ID, now.Add(answerDelay)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f.events = s.allEvents
	if f.onlyNotable {
		f.events = s.notableEvents
	}
}

// draw writes only the lines that changed, so that the screen does not flicker and text can be
// selected.
func (s *Screen) draw() {
	width, height, err := term.GetSize(int(s.Out.Fd()))
	if err != nil || width == 0 || height == 0 {
		width, height = 80, 24
	}
	if width != s.frame.width || height != s.frame.height {
		s.frame.width, s.frame.height, s.drawnLines = width, height, nil
	}
	var out strings.Builder
	lines := s.frame.renderLines()
	for i, line := range lines {
		if i >= len(s.drawnLines) || line != s.drawnLines[i] {
			fmt.Fprintf(&out, "\x1b[%d;1H\x1b[2K%s", i+1, line)
		}
	}
	s.drawnLines = lines
	if out.Len() > 0 {
		fmt.Fprint(s.Out, out.String())
	}
}
