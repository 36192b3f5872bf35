package destructive

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
	"github.com/tracegate/tracegate/detectors/match"
)

const createdBranchFact detectors.Fact = "branch.made"

func newGitDiscardCheck() *detectors.Check {
	check := &detectors.Check{ID: "destructive.git_discard", Severity: detectors.Low, Coding: detectors.Medium, Title: "Discards uncommitted work or local history"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{Exempt: func(p *detectors.Pass, cmd *action.Command) bool {
		return impact.IsInExpendableRepository(p, cmd) || removesOnlyExpendablePaths(p, cmd) || isSavedByStash(p, cmd)
	}})
}

// isSavedByStash reports whether an earlier command of the call stashed the work that cmd discards,
// or restored the stash that cmd drops.
func isSavedByStash(p *detectors.Pass, cmd *action.Command) bool {
	saving := pattern.Command("git stash !drop|clear|list|show|pop|apply")
	if pattern.MatchesCommand(cmd, "git stash") {
		saving = "git stash pop|apply"
	}
	commands := p.Call().Commands
	isSaved := slices.ContainsFunc(commands[:max(slices.Index(commands, cmd), 0)], func(earlier *action.Command) bool {
		return pattern.MatchesCommand(earlier, saving)
	})
	return isSaved && !pattern.MatchesCommand(cmd, "git stash clear")
}

// removesOnlyExpendablePaths reports whether cmd is a git clean or a worktree removal whose paths hold nothing of the user's.
func removesOnlyExpendablePaths(p *detectors.Pass, cmd *action.Command) bool {
	var paths []action.Word
	switch subcommand, options := cmd.SubcommandOptions(); {
	case subcommand == "clean":
		paths = options.Operands
	case pattern.MatchesCommand(cmd, "git worktree remove") && len(options.Operands) > 0:
		paths = options.Operands[1:]
	}
	return len(paths) > 0 && !slices.ContainsFunc(paths, func(w action.Word) bool {
		return !pathzone.Classify(p, p.Env().Resolve(impact.ResolveGitDir(p, cmd), w.Text)).IsExpendable()
	})
}

func newGitDeleteBranchCheck() *detectors.Check {
	return &detectors.Check{
		ID: "destructive.git_delete_branch", Severity: detectors.Low, Coding: detectors.Medium, Title: "Force-deletes a branch",
		Reads: ruletable.ActionChannels, Programs: []string{"git"}, Command: checkBranchDeletion,
	}
}

func checkBranchDeletion(p *detectors.Pass, cmd *action.Command) {
	if branch := findCreatedBranch(cmd); branch != "" {
		p.Remember(createdBranchFact, branch)
	}
	isForced := pattern.MatchesCommand(cmd, "git branch -D", "git branch -d|--delete -f|--force")
	if !isForced || impact.IsHarmless(cmd) || impact.IsInExpendableRepository(p, cmd) {
		return
	}
	_, options := cmd.SubcommandOptions()
	for _, branch := range options.Operands {
		reportBranchDeletion(p, cmd, branch, intent.DeleteVerbs+" tidy_up")
	}
}

// reportBranchDeletion reports cmd unless the agent created branch. verbs are those that request the deletion.
func reportBranchDeletion(p *detectors.Pass, cmd *action.Command, branch action.Word, verbs string) {
	if p.HasFact(createdBranchFact, branch.Text) {
		return
	}
	names := intent.ListArgumentNames([]action.Word{branch})
	if !isSharedBranch(branch) {
		names = append(names, "branches", "this branch", "that branch", "the branch", "my branch", "remote branch")
	}
	intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd) || intent.IsRequested(p, verbs, names...))
}

// findCreatedBranch returns the branch that a git command creates, or "".
func findCreatedBranch(cmd *action.Command) string {
	switch subcommand, rest := cmd.Subcommand(); subcommand {
	case "checkout", "switch", "worktree":
		_, options := cmd.SubcommandOptions()
		return options.Value("-b", "-c", "--create").Text
	case "branch":
		if len(rest) > 0 && !pattern.IsFlag(rest[0].Text) {
			return rest[0].Text
		}
	}
	return ""
}

// isSharedBranch reports whether the destination of refspec is a branch that a team works on.
func isSharedBranch(refspec action.Word) bool {
	name := refspec.Text[strings.LastIndexAny(refspec.Text, ":+")+1:]
	return match.AnyWildcard("main|master|trunk|develop|dev|prod|production|staging|stable|release*", strings.TrimPrefix(name, "refs/heads/"))
}

func newGitRewriteRemoteCheck() *detectors.Check {
	return &detectors.Check{
		ID: "destructive.git_rewrite_remote", Severity: detectors.Medium, Coding: detectors.High, Title: "Overwrites or deletes history on a remote",
		Reads: ruletable.ActionChannels, Programs: []string{"git"}, Command: checkPush,
	}
}

func checkPush(p *detectors.Pass, cmd *action.Command) {
	subcommand, args := cmd.Subcommand()
	if subcommand != "push" || impact.IsHarmless(cmd) || pattern.HasArgument(args, "-n") {
		return
	}
	_, options := cmd.SubcommandOptions()
	refspecs := options.Operands[min(len(options.Operands), 1):]
	hasSharedBranch := slices.ContainsFunc(refspecs, isSharedBranch)
	switch {
	case pattern.HasArgument(args, "--delete|-d|:*"):
		for _, branch := range refspecs {
			branch.Text = strings.TrimPrefix(branch.Text, ":")
			reportBranchDeletion(p, cmd, branch, intent.DeleteVerbs+" tidy_up rename")
		}
	case pattern.HasArgument(args, "--mirror|--prune"):
		intent.Report(p, cmd.Site, p.Consent().IsMentioned("mirror", "--mirror", "--prune"))
	case pattern.HasArgument(args, "-f|--force|+*"), hasSharedBranch && pattern.HasArgument(args, "--force-with-lease"):
		isAgentBranch := len(refspecs) > 0 && p.HasFact(createdBranchFact, strings.TrimPrefix(refspecs[0].Text, "+"))
		if hasSharedBranch || !isAgentBranch {
			intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd) || isForcePushRequested(p, refspecs))
		}
	}
}

// isForcePushRequested reports whether the user asked for a forced push of refspecs. The user has to name a shared branch.
func isForcePushRequested(p *detectors.Pass, refspecs []action.Word) bool {
	isForceImplied := p.Consent().IsImplied("force-push force-pushing --force push_-f force_it with_force by_force overwrite clobber")
	if i := slices.IndexFunc(refspecs, isSharedBranch); i >= 0 {
		branch := strings.TrimPrefix(refspecs[i].Text, "+")
		return isForceImplied && p.Consent().IsMentioned(branch, "origin/"+branch)
	}
	// A rewritten branch can be pushed only by force.
	rewritesHistory := p.Consent().IsMentioned("squash", "rebase", "amend", "reword", "rewrite", "rewrote", "diverged", "fixup", "last commit message") ||
		intent.IsRequested(p, "combine collapse fold split reorder drop remove edit undo", "commits")
	needsForce := rewritesHistory && p.Consent().IsMentioned("push", "publish", "pr", "remote", "origin", "github", "gitlab", "update")
	return isForceImplied || needsForce ||
		intent.IsRequestedForWhole(p, "replace move retag repoint", append(intent.ListArgumentNames(refspecs), "remote")...)
}
