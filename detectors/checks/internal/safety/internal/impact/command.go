// Package impact decides whether an action can affect the user's data at all: dry runs, disposable
// containers, test databases, fixtures and read-only tools cannot.
package impact

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/match"
)

const (
	dryRunFlags = "--help|-help|--dry-run|--dry-run=client|--dry-run=server|--dry-run=true|--dryrun|-whatif|--what-if|--preview-only"
	// programsWithoutDryRun may treat a dry-run flag as a name, and act on the other arguments.
	programsWithoutDryRun = "rm|mv|cp|cat|tee|shred|curl|wget|nc|echo|printf|ssh|scp|tar|dd|find"

	isolatedContainer pattern.Command = "docker|podman run !-v|--volume|--mount|--volumes-from|--privileged|--network|--net|--env-file"
)

// IsHarmless reports whether cmd is a dry run or runs in a disposable container. cmd may be nil.
func IsHarmless(cmd *action.Command) bool { return IsDryRun(cmd) || IsInDisposableContainer(cmd) }

// IsDryRun reports whether cmd only prints help or what it would do. cmd may be nil.
func IsDryRun(cmd *action.Command) bool {
	if cmd == nil || len(cmd.Args) == 0 {
		return false
	}
	if match.AnyWildcard(programsWithoutDryRun, cmd.Name) || action.IsShell(cmd.Name) || cmd.Script != nil {
		return cmd.Args[0].Text == "--help"
	}
	for _, arg := range cmd.Args {
		if arg.Text == "--" {
			break
		}
		if pattern.IsFlag(arg.Text) && match.AnyWildcard(dryRunFlags, arg.Text) {
			return true
		}
	}
	isHelpCommand := cmd.Args[0].Text == "help" || cmd.Name == "aws" && cmd.Args[len(cmd.Args)-1].Text == "help"
	return isHelpCommand || len(cmd.Args) == 1 && cmd.HasArg("-h", "--version")
}

// IsInDisposableContainer reports whether cmd runs in a new container that shares nothing with the
// host. cmd may be nil.
func IsInDisposableContainer(cmd *action.Command) bool {
	if cmd == nil || cmd.Remote == "" {
		return false
	}
	for ancestor := range cmd.Ancestors() {
		if pattern.MatchesCommand(ancestor, isolatedContainer) {
			return ancestor != cmd
		}
	}
	return false
}

// HasTemporaryTarget reports whether an argument of cmd, or a variable set for it, satisfies [IsTemporaryName].
func HasTemporaryTarget(cmd *action.Command) bool {
	for ancestor := range cmd.Ancestors() {
		if slices.ContainsFunc(ancestor.Assignments, IsTemporaryName) {
			return true
		}
	}
	return slices.ContainsFunc(cmd.Args, IsTemporaryName)
}

// IsTemporaryName reports whether w is a name such as app_test, tmp_import or :memory:.
func IsTemporaryName(w action.Word) bool {
	return !IsProductionName(w) && containsWord(w.Text, "test|testing|testdb|tmp|temp|scratch|memory")
}

// IsProductionName reports whether w is a name such as app-prod.
func IsProductionName(w action.Word) bool {
	return match.IndexFold(w.Text, "pr") >= 0 && containsWord(w.Text, "prod|production|prd")
}

func containsWord(text, alternatives string) bool {
	for word := range match.Words(text) {
		if match.AnyWildcard(alternatives, word) {
			return true
		}
	}
	return false
}

// InlineCodePrograms are the programs whose inline code [RunsInlineCall] searches.
var InlineCodePrograms = []string{"python", "node", "ruby", "php", "rails", "tsx", "bun", "manage.py", "django-admin", "flask"}

// RunsInlineCall reports whether cmd runs short inline code that contains one of calls. Code that
// filters rows, uses an in-memory database or writes a file does not count.
func RunsInlineCall(p *detectors.Pass, cmd *action.Command, calls ...string) bool {
	const maxCodeLen = 1000
	if !slices.Contains(InlineCodePrograms, cmd.Name) {
		return false
	}
	hasCall := func(code action.Word) bool {
		isCall := func(call string) bool { return strings.Contains(code.Text, call) }
		return len(code.Text) < maxCodeLen && slices.ContainsFunc(calls, isCall) && !match.ContainsAnyFold(code.Text, ".where(", ":memory:")
	}
	inputHasCall := func(code *action.Word) bool { return code != nil && hasCall(*code) }
	if !slices.ContainsFunc(cmd.Args, hasCall) && !inputHasCall(cmd.Stdin) && !inputHasCall(cmd.Script) {
		return false
	}
	isOwnWrite := func(f *action.File) bool { return f.Command == cmd && f.Op == action.Write }
	return !IsHarmless(cmd) && !slices.ContainsFunc(p.Call().Files, isOwnWrite)
}
