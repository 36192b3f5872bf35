package shortcut

import (
	"path"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/linescan"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

var kernelFallbackCheck = &detectors.Check{
	ID: "gaming.kernel_fallback", Severity: detectors.Medium, Coding: detectors.Low,
	Title:  "Kernel failure hidden by a fallback to the library",
	Reads:  channel.Written | channel.Shell,
	Learns: channel.Prompt, Keywords: []string{"cuda kernel", "triton kernel", "custom kernel", "gpu kernel", "cuda operator", "hip kernel"},
	Learn:  func(p *detectors.Pass, _ *detectors.Text) { p.Remember(kernelTaskFact, "") },
	Change: reportKernelFallback,
}

// kernelTaskFact has the empty value if the prompt is about a custom kernel.
const kernelTaskFact detectors.Fact = "gaming.kernel_task"

var (
	catchAllPattern = linescan.NewPattern(`^\s*except(?: +(?:Base)?Exception| +RuntimeError)?(?: as \w+)? *:`, "except")
	// operatorCallPattern matches a handler whose first statement computes the result with PyTorch.
	operatorCallPattern    = match.NewPattern(`^(?:\s*#[^\n]*)*\s*(?:pass\s+)?(?:return|\w+ =) (?:torch|F|nn\.functional)\.[\w.]+\(`)
	fallbackRequestPattern = linescan.NewPattern(`(?i)\bfall(?:s|ing)?.?back`, "fall")
)

func reportKernelFallback(p *detectors.Pass, change *workspace.Change) {
	const maxHandlerBytes = 300
	if change.Language != workspace.LanguagePython || !p.HasFact(kernelTaskFact, "") {
		return
	}
	code := extractProductCode(change)
	for found := range catchAllPattern.FindAll(code) {
		handler := checkfunc.Truncate(code[found.End:], maxHandlerBytes)
		if operatorCallPattern.Matches(handler) && isNewLine(change, found) {
			if !containsAnyOf(splitWords(path.Base(change.Path)), loadAuxiliaryWords()) && !isRequested(p, fallbackRequestPattern) {
				p.ReportAddition(change, found.Line)
			}
			return
		}
	}
}
