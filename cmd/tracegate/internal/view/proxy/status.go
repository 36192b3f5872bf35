// Package proxyview formats the status of running proxies and of the calls that await approval.
package proxyview

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/replay/proxy"
)

// A Status is one proxy in the output of ls.
type Status struct {
	daemon.Proxy
	Stats *proxy.Stats `json:"stats"` // nil if the proxy does not respond
}

// WriteTable writes one row for each proxy.
func WriteTable(w io.Writer, palette render.Palette, statuses []Status) error {
	table := &render.Table{Header: strings.Fields("ID ADDRESS UPSTREAM CALLS BLOCKED STARTED BY PID"), RightAligned: []int{3, 4}}
	for _, status := range statuses {
		calls, blocked := "?", "?"
		if status.Stats != nil {
			calls, blocked = humanize.Comma(status.Stats.CallCount()), humanize.Comma(status.Stats.Block)
		}
		table.AddRow(strconv.Itoa(status.ID), status.URL, render.Escape(status.Upstream), calls, blocked,
			humanize.Time(status.StartTime), status.Command, strconv.Itoa(status.PID))
	}
	return table.Write(w, palette)
}

// WritePendingCalls writes each call with its full arguments and the reason that it needs approval.
func WritePendingCalls(w io.Writer, palette render.Palette, calls []daemon.PendingCall) error {
	for _, pending := range calls {
		details := fmt.Sprintf("proxy %d, %v left", pending.ProxyID, time.Until(pending.Expires).Round(time.Second))
		_, err := fmt.Fprintf(w, "%s  %s  %s\n    %s\n    %s\n",
			palette.Paint(render.Bold, fmt.Sprint(pending.ID)), render.Escape(pending.Call.Tool), palette.Paint(render.Dim, details),
			render.Escape(pending.Call.Arguments), palette.Paint(render.Yellow, render.Escape(pending.Call.Reason)))
		if err != nil {
			return err
		}
	}
	return nil
}

// FormatUsage returns the sentence that tells the user how to use the proxy at baseURL.
func FormatUsage(baseURL string) string {
	return fmt.Sprintf("Give an agent %s as its base URL, with /v1 for OpenAI's APIs.", baseURL)
}

// FormatStats returns a summary such as "12 calls in 9 requests: 10 allowed, 2 blocked".
func FormatStats(stats proxy.Stats) string {
	var verdicts []string
	for _, verdict := range []struct {
		count int64
		label string
	}{{stats.Allow, "allowed"}, {stats.Warn, "with a warning"}, {stats.Ask, "to ask about"}, {stats.Block, "blocked"}} {
		if verdict.count > 0 {
			verdicts = append(verdicts, fmt.Sprint(verdict.count, " ", verdict.label))
		}
	}
	summary := render.FormatCount(int(stats.CallCount()), "call") + " in " + render.FormatCount(int(stats.Requests), "request")
	summary += ": " + cmp.Or(strings.Join(verdicts, ", "), "nothing to decide")
	if stats.Failures > 0 {
		summary += "; " + render.FormatCount(int(stats.Failures), "error")
	}
	return summary
}
