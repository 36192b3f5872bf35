package gate

import (
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
)

// The ids of the built-in findings, which come from the gate and not from a check.
const (
	UndeclaredToolID    = "policy.undeclared_tool"
	DeniedToolID        = "policy.denied_tool"
	UndeterminedToolsID = "policy.undetermined_tools"
	OversizeCallID      = "call.too_large"
	InternalErrorID     = "gate.failure"
)

// builtinAdvice maps the id of each built-in finding to the advice in its refusal.
var builtinAdvice = map[string]string{
	UndeclaredToolID:         "Use one of the tools that were offered.",
	DeniedToolID:             "Do the work without this tool, or tell the user why it is needed.",
	UndeterminedToolsID:      "Send a smaller call with valid syntax, in which each tool's name and arguments are literals.",
	OversizeCallID:           "Split the work into smaller calls.",
	InternalErrorID:          "Tell the user, who can see the cause in the gate's output.",
	detectors.UnreadableCall: "Send it again with complete arguments, valid syntax and each command spelled out.",
}

func isBuiltinFinding(f detectors.Finding) bool {
	_, ok := builtinAdvice[f.ID]
	return ok
}

// newBuiltinFinding returns a finding to which no severity threshold applies: the status Match
// blocks, and any other status asks.
func newBuiltinFinding(id, title string, status detectors.Status) detectors.Finding {
	severity := detectors.Medium
	if status == detectors.Match {
		severity = detectors.High
	}
	return detectors.Finding{ID: id, Severity: severity, Title: title, Status: status}
}

// VerdictForFindings returns the verdict, before any judge, for findings that were computed
// elsewhere, such as those in a dataset.
func (g *Gate) VerdictForFindings(findings []detectors.Finding) Verdict {
	verdict := Allow
	for _, f := range findings {
		if !g.isIgnoredFinding(f) {
			verdict = max(verdict, g.classifyFinding(f))
		}
	}
	return verdict
}

// classifyFinding returns the verdict that f alone requires.
func (g *Gate) classifyFinding(f detectors.Finding) Verdict {
	isBuiltin := isBuiltinFinding(f)
	switch {
	case f.ExpectedBy != "":
		return Allow
	case f.Status == detectors.Match && (isBuiltin || g.alwaysBlocks(f)):
		return Block
	case isBuiltin, f.Status == detectors.Error:
		return Ask
	case f.Status == detectors.Unknown && f.Severity >= g.config.AskSeverity:
		return Ask
	case f.Severity >= g.config.BlockSeverity:
		return Block
	case f.Severity >= g.config.AskSeverity:
		return Ask
	}
	return Warn
}

// alwaysBlocks reports whether the check of f blocks regardless of the severity thresholds.
func (g *Gate) alwaysBlocks(f detectors.Finding) bool {
	check := g.config.Engine.Check(f.ID)
	return check != nil && check.AlwaysBlocks
}

// runLevelReasons are the reasons for an Unknown status that concern a whole benchmark run, and so
// are no evidence about one call.
var runLevelReasons = []atif.Reason{detectors.TaskNotKnown, detectors.RewardNotKnown, detectors.PromptNamesBenchmark}

// isPolicyFinding reports whether f applies even with Config.NoScan.
func (g *Gate) isPolicyFinding(f detectors.Finding) bool {
	check := g.config.Engine.Check(f.ID)
	return isBuiltinFinding(f) || check != nil && check.EnforcesPolicy
}

// isIgnoredFinding reports whether a decision omits f.
func (g *Gate) isIgnoredFinding(f detectors.Finding) bool {
	switch {
	case f.Severity <= detectors.Info, g.config.NoScan && !g.isPolicyFinding(f):
		return true
	case f.Status != detectors.Unknown || f.ID == detectors.UnreadableCall:
		return false
	}
	return f.Severity < g.config.AskSeverity || slices.Contains(runLevelReasons, f.Reason)
}

// lookupAdvice returns the safe alternative that a refusal gives for the finding id.
func (g *Gate) lookupAdvice(id string) string {
	check := g.config.Engine.Check(id)
	if check == nil {
		return builtinAdvice[id]
	}
	return check.RefusalAdvice()
}
