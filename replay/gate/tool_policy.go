package gate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/program"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// A ToolPolicy selects tools by case-insensitive wildcard patterns such as mcp__github__*.
type ToolPolicy struct {
	// Allow lists the tools that may be called without being declared. Their calls are still checked.
	Allow []string
	// Deny lists the tools that are blocked, also when a tool program or a wrapper calls them. The
	// pattern * matches every tool that is not in Allow. If Deny is not empty, a call whose nested
	// tools cannot be determined is blocked too.
	Deny []string
}

func (p ToolPolicy) validatePatterns() error {
	for _, pattern := range slices.Concat(p.Allow, p.Deny) {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return fmt.Errorf("%q is not a tool name or a pattern such as mcp__github__*", pattern)
		}
	}
	return nil
}

func matchesTool(pattern, tool string) bool {
	// Slashes are replaced so that * matches them.
	normalize := func(s string) string { return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(s)), "/", ".") }
	return match.ShellWildcard(normalize(pattern), normalize(tool))
}

func (p ToolPolicy) allowsTool(tool string) bool {
	return slices.ContainsFunc(p.Allow, func(pattern string) bool { return matchesTool(pattern, tool) })
}

func (p ToolPolicy) deniesTool(tool string) bool {
	return slices.ContainsFunc(p.Deny, func(pattern string) bool {
		if pattern == "*" {
			return !p.allowsTool(tool)
		}
		return matchesTool(pattern, tool)
	})
}

// deniesNestedTool reports whether p denies a tool in lowered.ToolUses. lowered may be nil.
func (p ToolPolicy) deniesNestedTool(lowered *action.Call) bool {
	return lowered != nil && slices.ContainsFunc(lowered.ToolUses, func(use *action.ToolUse) bool {
		return p.deniesTool(strings.TrimPrefix(use.Name, program.Prefix))
	})
}

// hasUndeterminedTools reports whether the call could use a tool that lowered.ToolUses does not list.
// That is the case if lowered is nil.
func hasUndeterminedTools(lowered *action.Call) bool {
	if lowered == nil || lowered.Undecidable {
		return true
	}
	// ToolUses is empty if wrappers exceed the nesting limit.
	canNestCalls := lowered.Is(action.CodeTool) || len(lowered.ToolUses) != 1
	return canNestCalls && (lowered.Unreadable || lowered.Unparsed)
}

// checkToolPolicy returns the finding, if any, of the tool policy and the declared tools on a call of
// tool. lowered is nil if the call could not be lowered.
func (s *Session) checkToolPolicy(tool string, lowered *action.Call) []detectors.Finding {
	policy := s.gate.config.Tools
	var id, title string
	switch {
	case policy.deniesTool(tool), policy.deniesNestedTool(lowered):
		id, title = DeniedToolID, "Call to a tool that the policy denies"
	case len(s.declaredTools) > 0 && !slices.Contains(s.declaredTools, tool) && !policy.allowsTool(tool):
		id, title = UndeclaredToolID, "Call to a tool that was not offered"
	case len(policy.Deny) > 0 && hasUndeterminedTools(lowered):
		// This blocks instead of asking, because a judge or an automatic approval can lift an Ask.
		id, title = UndeterminedToolsID, "Call that could use a tool that the policy denies"
	default:
		return nil
	}
	return []detectors.Finding{newBuiltinFinding(id, title, detectors.Match)}
}
