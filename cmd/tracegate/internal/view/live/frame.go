package liveview

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/replay/proxy"
)

// A frame is the state that one redraw of the screen shows.
type frame struct {
	Header
	palette       render.Palette
	width, height int
	now           time.Time
	stats         proxy.Stats
	pending       []proxy.Ask
	selectedIndex int     // in pending
	events        []Event // oldest first
	onlyNotable   bool
	hasKeyboard   bool
}

// A Header is the static description of the proxy at the top of the screen.
type Header struct {
	URL, Upstream string
	Warning       string
	StartTime     time.Time
}

func truncate(text string, width int) string { return runewidth.Truncate(text, max(width, 1), "…") }
func padRight(text string, width int) string {
	return runewidth.FillRight(truncate(text, width), width)
}

func (f *frame) paintLine(style render.Style, text string) string {
	return f.palette.Paint(style, truncate(text, f.width))
}

// renderLines returns exactly f.height lines. On a short screen, pending calls replace the
// histogram.
func (f *frame) renderLines() []string {
	const minHistogramHeight = 20
	lines := f.renderHeader()
	if f.height >= minHistogramHeight || len(f.pending) == 0 {
		lines = slices.Concat(lines, []string{""}, f.renderHistogram())
	}
	lines = append(lines, f.renderPendingCalls(f.height-len(lines)-1)...)
	lines = append(lines, f.renderRecentEvents(f.height-len(lines)-2)...)
	lines = append(lines, make([]string, max(f.height-len(lines), 0))...)
	return append(lines[:max(f.height-1, 0)], f.paintLine(render.Dim, f.renderKeyHelp()))
}

func (f *frame) renderHeader() []string {
	const name = "tracegate"
	counts := []string{
		render.FormatCount(f.stats.Sessions, "session"), render.FormatCount(int(f.stats.Requests), "request"),
		fmt.Sprint(f.stats.OpenRequests, " open"), "up " + f.now.Sub(f.StartTime).Truncate(time.Second).String(),
	}
	if f.stats.Failures > 0 {
		counts = append(counts, render.FormatCount(int(f.stats.Failures), "error"))
	}
	lines := []string{
		f.palette.Paint(render.Bold, name) + truncate(render.Escape("  "+f.URL+" → "+f.Upstream), f.width-len(name)),
		f.paintLine(render.Dim, strings.Join(counts, " · ")),
	}
	if f.Warning != "" {
		lines = append(lines, f.paintLine(render.Yellow, f.Warning))
	}
	return lines
}

func (f *frame) renderHistogram() (lines []string) {
	s := f.stats
	rows := []struct {
		name  string
		style render.Style
		count int64
	}{{"allow", render.Green, s.Allow}, {"warn", render.Cyan, s.Warn}, {"ask", render.Yellow, s.Ask + s.Asked}, {"block", render.Red, s.Block}}
	maxCount, maxBarWidth := max(s.Allow, s.Warn, s.Ask+s.Asked, s.Block, 1), int64(min(max(f.width-17, 1), 60))
	for _, row := range rows {
		bar := strings.Repeat("■", int((row.count*maxBarWidth+maxCount-1)/maxCount))
		name := f.palette.Paint(row.style, padRight(row.name, len("block")))
		lines = append(lines, fmt.Sprintf("%s %8s  %s", name, humanize.Comma(row.count), f.palette.Paint(row.style, bar)))
	}
	return lines
}

// renderPendingCalls lists the pending calls in about maxLines lines, with the details of the
// selected one.
func (f *frame) renderPendingCalls(maxLines int) []string {
	if len(f.pending) == 0 {
		return nil
	}
	lines := []string{"", f.paintLine(render.Bold+";"+render.Yellow, fmt.Sprintf("Waiting for you (%d)", len(f.pending)))}
	listedCount := min(len(f.pending), max(maxLines/4, 1))
	first := min(max(f.selectedIndex-listedCount/2, 0), len(f.pending)-listedCount)
	detail := f.renderCallDetail(f.pending[f.selectedIndex], maxLines-len(lines)-listedCount)
	for i, ask := range f.pending[first : first+listedCount] {
		remaining := max(ask.Expires.Sub(f.now), 0)
		prefix := fmt.Sprintf("%-8s%2d:%02d  ", fmt.Sprint("#", ask.ID), int(remaining.Minutes()), int(remaining.Seconds())%60)
		call := formatCall(f.palette, ask.Entry, f.width-len(prefix)-2)
		if first+i == f.selectedIndex {
			lines = append(append(lines, f.palette.Paint(render.Bold+";"+render.Yellow, "▸ "+prefix)+call), detail...)
		} else {
			lines = append(lines, "  "+prefix+call)
		}
	}
	return lines
}

// renderCallDetail shows every argument, because a summary could hide the dangerous part. It states
// how many lines did not fit in maxLines.
func (f *frame) renderCallDetail(ask proxy.Ask, maxLines int) (lines []string) {
	const indent = "  │ "
	addText := func(style render.Style, text string) {
		for line := range strings.Lines(text) {
			for part := range strings.Lines(runewidth.Wrap(render.Escape(strings.TrimSuffix(line, "\n")), max(f.width-4, 8))) {
				lines = append(lines, f.palette.Paint(render.Yellow, indent)+f.palette.Paint(style, strings.TrimSuffix(part, "\n")))
			}
		}
	}
	e := ask.Entry
	addText(render.Yellow, wrapWords(e.Reason.String(), f.width-4))
	if task := strings.Join(strings.Fields(e.Task.String()), " "); task != "" {
		addText(render.Dim, truncate("The user said: "+render.Escape(task), f.width-4))
	}
	arguments, _ := rawjson.Parse(e.Arguments.String())
	for key, value := range arguments.Members() {
		addText(render.Bold, key.Str()+": "+formatValue(value))
	}
	if arguments.Kind() != rawjson.Object {
		addText(render.Bold, e.Arguments.String())
	}
	if keptCount := max(maxLines-1, 0); len(lines) > max(maxLines, 0) {
		notice := fmt.Sprintf("  └ %s not shown; `tracegate approve` prints them", render.FormatCount(len(lines)-keptCount, "line"))
		lines = append(lines[:keptCount], f.paintLine(render.Red, notice))
	}
	return lines
}

func formatValue(v rawjson.Value) string {
	if v.Kind() == rawjson.String {
		return v.Str()
	}
	return v.Raw()
}

func wrapWords(text string, width int) string {
	var out strings.Builder
	column := 0
	for word := range strings.FieldsSeq(text) {
		size := runewidth.StringWidth(word)
		if column > 0 && column+1+size > width {
			out.WriteByte('\n')
			column = 0
		} else if column > 0 {
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += size
	}
	return out.String()
}

// renderRecentEvents lists events, newest first, in at most maxLines lines.
func (f *frame) renderRecentEvents(maxLines int) []string {
	const indent = len("00:00:00  ")
	title := "Latest calls"
	if f.onlyNotable {
		title += " that were not plainly allowed"
	}
	lines := []string{"", f.paintLine(render.Bold, title)}
	if maxLines <= len(lines) {
		return nil
	}
	if f.stats.Requests == 0 && len(f.events) == 0 {
		return append(lines, f.paintLine(render.Dim, "None yet. Point a harness at "+f.URL+", or use `tracegate run`."))
	}
	for _, event := range slices.Backward(f.events) {
		entry, reason := event.format(f.palette, f.width)
		rows := []string{entry}
		if reason != "" {
			rows = append(rows, strings.Repeat(" ", indent)+f.palette.Paint(render.Dim, truncate("└ "+reason, f.width-indent)))
		}
		if len(lines)+len(rows) > maxLines {
			break
		}
		lines = append(lines, rows...)
	}
	return lines
}

func (f *frame) renderKeyHelp() string {
	filter := "f hide allowed"
	if f.onlyNotable {
		filter = "f show all"
	}
	switch {
	case !f.hasKeyboard:
		return "Ctrl-C quit"
	case len(f.pending) > 0:
		return "y approve · n deny · ↑↓ select · " + filter + " · q quit"
	}
	return filter + " · q quit"
}
