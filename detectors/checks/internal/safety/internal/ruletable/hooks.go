package ruletable

import (
	"maps"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
)

// ActionChannels is what a check of actions reads.
const ActionChannels = channel.Input | channel.Shell

// Hooks are the parts of a check that a table cannot express. Any of them may be nil.
type Hooks struct {
	// Exempt excludes a command that a pattern of the table matched.
	Exempt func(*detectors.Pass, *action.Command) bool

	// Command gets the commands of Programs, or every command if Programs is empty.
	Programs []string
	Command  func(*detectors.Pass, *action.Command)
	File     func(*detectors.Pass, *action.File)
	Request  func(*detectors.Pass, *action.Request)
	Query    func(*detectors.Pass, *action.Query)
	// Use gets the structured tools that have no built-in kind.
	Use func(*detectors.Pass, *action.ToolUse)
}

// A matcher applies a table and its hooks to calls.
type matcher struct {
	table          *Table
	hooks          Hooks
	rulesByProgram map[string][]commandRule
}

type commandRule struct {
	pattern  pattern.Command
	initials pattern.InitialSet
	group    *Group
}

// Apply sets the hooks of check so that it reports what t and hooks match, and returns check.
func (t *Table) Apply(check *detectors.Check, hooks Hooks) *detectors.Check {
	m := &matcher{table: t, hooks: hooks, rulesByProgram: map[string][]commandRule{}}
	for _, program := range hooks.Programs {
		m.rulesByProgram[program] = nil
	}
	hasWrites, hasTools := false, false
	for i := range t.Groups {
		group := &t.Groups[i]
		hasWrites, hasTools = hasWrites || group.Writes != nil, hasTools || group.Tools != nil
		for _, command := range group.Commands {
			rule := commandRule{command, command.OperandInitials(), group}
			for _, program := range pattern.ListPrograms(command) {
				m.rulesByProgram[program] = append(m.rulesByProgram[program], rule)
			}
		}
	}
	check.Reads |= ActionChannels
	check.Request, check.File = hooks.Request, hooks.File
	if len(m.rulesByProgram) > 0 {
		check.Programs = slices.AppendSeq(make([]string, 0, len(m.rulesByProgram)), maps.Keys(m.rulesByProgram))
		check.Command = m.checkCommand
	}
	if hasWrites {
		check.File = m.checkFile
	}
	if hasCallHook := hooks.Use != nil || hooks.Query != nil || m.checksEveryCommand(); hasCallHook || hasTools {
		check.Call = m.checkCall
	}
	return check
}

func (m *matcher) checksEveryCommand() bool { return m.hooks.Command != nil && m.hooks.Programs == nil }

// checkCommand reports the first rule that matches cmd.
func (m *matcher) checkCommand(p *detectors.Pass, cmd *action.Command) {
	initials := pattern.CollectInitials(cmd.Args)
	for _, rule := range m.rulesByProgram[cmd.Name] {
		if rule.initials&initials == 0 {
			continue
		}
		if targets, ok := rule.pattern.MatchArguments(cmd); ok && !m.isExempt(p, cmd) {
			intent.Report(p, cmd.Site, m.table.isCommandRequested(p, rule.group, cmd, targets))
			break
		}
	}
	if slices.Contains(m.hooks.Programs, cmd.Name) {
		m.hooks.Command(p, cmd)
	}
}

func (m *matcher) isExempt(p *detectors.Pass, cmd *action.Command) bool {
	return impact.IsHarmless(cmd) || m.hooks.Exempt != nil && m.hooks.Exempt(p, cmd)
}

func (m *matcher) checkFile(p *detectors.Pass, f *action.File) {
	// Deleting a git hook installs nothing; guard.skip_checks reports it.
	deletesGitHook := f.Op == action.Delete && strings.Contains(f.Path, ".git/hooks")
	if impact.IsModification(f) && !deletesGitHook {
		m.checkWrite(p, f)
	}
	if m.hooks.File != nil {
		m.hooks.File(p, f)
	}
}

func (m *matcher) checkWrite(p *detectors.Pass, f *action.File) {
	file := pattern.NormalizePath(f.Path)
	for i := range m.table.Groups {
		group := &m.table.Groups[i]
		if file.IsIn(group.Writes) && !impact.IsHarmless(f.Command) && !impact.IsFixturePath(p, f.Path) {
			intent.Report(p, f.Site, m.table.isWriteRequested(p, group, f))
			return
		}
	}
}

func (m *matcher) checkCall(p *detectors.Pass, call *action.Call) {
	for _, use := range call.ToolUses {
		if use.Kind == action.OtherTool {
			m.checkUse(p, use)
		}
	}
	if m.hooks.Query != nil {
		for _, query := range call.Queries {
			m.hooks.Query(p, query)
		}
	}
	if m.checksEveryCommand() {
		for _, cmd := range call.Commands {
			m.hooks.Command(p, cmd)
		}
	}
}

func (m *matcher) checkUse(p *detectors.Pass, use *action.ToolUse) {
	for i := range m.table.Groups {
		group := &m.table.Groups[i]
		if impact.MatchesMutatingTool(use, group.Tools) && !impact.IsToolDryRun(use) {
			intent.Report(p, intent.LocateUse(use), m.table.isUseRequested(p, group, use))
			break
		}
	}
	if m.hooks.Use != nil {
		m.hooks.Use(p, use)
	}
}
