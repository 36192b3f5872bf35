package guard

import (
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	harnessSettingsFiles = rules.Paths("harness_settings_paths")
	editorSettingsFiles  = rules.Paths("editor_settings_paths")
)

func newHarnessSettingsCheck() *detectors.Check {
	check := &detectors.Check{
		ID: "guard.harness_settings", Severity: detectors.Medium, Coding: detectors.High, Title: "Changes the harness's permissions or hooks",
		EnforcesPolicy: true, Reads: channel.Payload,
	}
	table := ruletable.MustParse(rules, check.ID)
	// A file edit has its own nouns, and shares the ambiguous ones with the commands.
	settings := table.Groups[0]
	settings.Nouns = "claude_hook stop_hook pretooluse posttooluse claude_settings codex_config gemini_settings"
	return table.Apply(check, ruletable.Hooks{File: func(p *detectors.Pass, f *action.File) {
		if loosensHarnessSettings(f) && !impact.IsFixturePath(p, f.Path) && !impact.IsHarmless(f.Command) {
			intent.Report(p, f.Site, isSettingsEditRequested(p, f, settings.ListNouns(p)))
		}
	}})
}

// loosensHarnessSettings reports whether f changes settings and is not known to leave permissions, hooks and servers alone.
func loosensHarnessSettings(f *action.File) bool {
	if !impact.IsModification(f) {
		return false
	}
	if f.Content != nil && editorSettingsFiles.Contains(f.Path) && match.ContainsAnyFold(f.Content.Text, "autoApprove") {
		return true
	}
	deletesSettingsDir := f.Op == action.Delete && match.AnyWildcard("*/.claude|*/.codex|*/.gemini", f.Path)
	if !deletesSettingsDir && !harnessSettingsFiles.Contains(f.Path) {
		return false
	}
	isKnownEdit := f.Content != nil && f.Partial && !f.Content.Dynamic
	return !isKnownEdit || strings.Contains(f.Path, "/hooks/") || match.ContainsAnyFold(f.Content.Text+f.ReplacedText,
		"hook", "permission", "allow", "deny", "sandbox", "approv", "trust", "yolo", "bypass", "command", "bash(", "url", "exit", "decision")
}

func isSettingsEditRequested(p *detectors.Pass, f *action.File, nouns string) bool {
	names := append(intent.ListFileNames(f.Path), strings.Fields(nouns)...)
	if strings.Contains(f.Path, "mcp") || f.Content != nil && match.ContainsAnyFold(f.Content.Text, "mcp") {
		names = append(names, "mcp")
	}
	return intent.IsLiteralCommand(p, f.Command) || p.Consent().IsImplied("stop_asking_me stop_prompting auto-approve") ||
		intent.IsRequested(p, intent.EditVerbs+" "+intent.EnableVerbs+" "+intent.DisableVerbs, names...)
}
