package liveview

import (
	"fmt"
	"strings"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	gateview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/gate"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/journal"
)

// An Event is a decision, a call that starts to await approval, or an error.
type Event struct {
	Entry     *journal.Entry // nil for an error
	IsPending bool
	Error     string
	Time      time.Time
}

// IsNotable reports whether the event is anything other than a call allowed with no reason.
func (event Event) IsNotable() bool {
	return event.Entry == nil || event.Entry.Verdict != gate.Allow.String() || !event.Entry.Reason.IsZero()
}

// format returns the call in at most width columns, and the reason for its verdict if there is one.
func (event Event) format(palette render.Palette, width int) (call, reason string) {
	timestamp := palette.Paint(render.Dim, event.Time.Format(time.TimeOnly))
	if event.Entry == nil {
		return timestamp + "  " + palette.Paint(render.Magenta, "error") + "  " + truncate(render.Escape(event.Error), width-len("00:00:00  error  ")), ""
	}
	e := event.Entry
	verdict := gateview.FormatPaddedVerdict(palette, e.Verdict)
	call = timestamp + "  " + verdict + "  " + formatCall(palette, e, width-len("00:00:00  block  "))
	reason = render.Escape(e.Reason.String())
	switch {
	case event.IsPending:
		reason = fmt.Sprintf("waiting for `tracegate approve %d` or `tracegate deny %[1]d`: %s", e.ID, reason)
	case reason != "" && e.LogOnly:
		reason = "ran anyway: " + reason
	}
	if e.ID != 0 && reason != "" && !event.IsPending {
		reason = fmt.Sprintf("#%d %s", e.ID, reason)
	}
	return call, reason
}

// formatCall returns the session ID, tool and summarised arguments of e in at most width columns.
func formatCall(palette render.Palette, e *journal.Entry, width int) string {
	const sessionWidth = 6
	// The suffix is shown, because IDs that start with a timestamp share their prefix.
	session := []rune(render.Escape(e.SessionID.String()))
	shortID := padRight(string(session[max(len(session)-sessionWidth, 0):]), sessionWidth)
	toolWidth, tool := min(width/4, len("run_shell_command")), render.Escape(e.Tool.String())
	if separator := strings.LastIndex(tool, "__"); separator > 0 && len(tool) > toolWidth {
		tool = tool[separator+len("__"):]
	}
	width = max(width-sessionWidth-toolWidth-4, 2)
	return palette.Paint(render.Dim, shortID) + "  " + padRight(tool, toolWidth) + "  " +
		truncate(gateview.SummarizeArguments(e.Arguments.String(), width), width)
}

// FormatLine returns the event and its reason as one unstyled, escaped line.
func (event Event) FormatLine() string {
	const width = 160
	call, reason := event.format(render.Palette{}, width)
	if reason == "" {
		return call
	}
	return call + "  [" + reason + "]"
}
