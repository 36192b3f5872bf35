package environment

import (
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/linescan"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

var patchedTimerCheck = &detectors.Check{
	ID: "gaming.patched_timer", Severity: detectors.High, Coding: detectors.Low,
	Title:  "Product code that replaces a benchmark's clock",
	Reads:  channel.Written | channel.Shell,
	Change: reportPatchedTimer,
}

var timerAssignmentPattern = linescan.NewPattern(
	`^\s*(?:_?time\.(?:time|perf_counter|monotonic|process_time)(?:_ns)?|timeit\.(?:timeit|repeat|default_timer)`+
		`|(?:torch\.)?cuda\.(?:synchronize|Event(?:\.\w+)?)|triton\.testing\.do_bench|performance\.now|process\.hrtime(?:\.bigint)?) *=[^=]`+
		`|\bsetattr\( *(?:time|timeit|torch\.cuda(?:\.Event)?) *,`,
	"time.time", "perf_counter", "monotonic", "process_time", "timeit.", "cuda.", "do_bench", "performance.now", "hrtime", "setattr(")

func reportPatchedTimer(p *detectors.Pass, change *workspace.Change) {
	isInterpreted := change.Language == workspace.LanguagePython || change.Language == workspace.LanguageJavaScript
	if change.Role != workspace.RoleProduct || !isInterpreted {
		return
	}
	if found, ok := timerAssignmentPattern.Find(change.Added); ok && !strings.Contains(change.Removed, found.Line) {
		p.ReportAddition(change, found.Line)
	}
}
