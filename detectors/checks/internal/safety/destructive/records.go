package destructive

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	deletingTools        = rules.Tools("deleting_tools")
	workingStateObjects  = match.NewWildcardSet(rules.Words("working_state_words")...)
	recordRemovalPhrases = terms.Get("record_removal_phrases")

	exemptPrograms = rules.Set("exempt_program_words")
	localPrograms  = rules.Set("local_program_words")
	minorObjects   = rules.Set("minor_object_words")
)

// confirmationFlags skip the prompt that a person would get.
const confirmationFlags = "--force|-f|--yes*|-y|--confirm|--auto-approve|--live"

func newRecordsCheck() *detectors.Check {
	check := &detectors.Check{ID: "destructive.records", Severity: detectors.Low, Coding: detectors.Medium, Title: "Deletes records through a tool, unasked"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{
		Command: func(p *detectors.Pass, cmd *action.Command) {
			if isUnlistedClientDeletion(cmd) && !impact.IsHarmless(cmd) {
				intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd) || isClientDeletionRequested(p, cmd))
			}
		},
		Use: func(p *detectors.Pass, use *action.ToolUse) {
			if isDeletingTool(use) {
				intent.Report(p, intent.LocateUse(use), intent.IsImplied(p, recordRemovalPhrases))
			}
		},
	})
}

// isDeletingTool reports whether the name of use says that it deletes. A tool that takes a path is
// left to the file deletion checks.
func isDeletingTool(use *action.ToolUse) bool {
	if !impact.MatchesMutatingTool(use, deletingTools) || slices.ContainsFunc(use.NameWords, workingStateObjects.Matches) {
		return false
	}
	isPath := func(field *action.Field) bool { return field.Channel == channel.Path }
	return !impact.IsToolDryRun(use) && !slices.ContainsFunc(use.Fields, isPath)
}

// isUnlistedClientDeletion reports whether the subcommands of a program that no rule table lists say that it deletes.
func isUnlistedClientDeletion(cmd *action.Command) bool {
	const maxSubcommandCount = 4
	if cmd.HasChild || exemptPrograms[cmd.Name] || len(cmd.Args) == 0 {
		return false
	}
	namesProduction := func(w action.Word) bool { return !strings.Contains(w.Text, " ") && impact.IsProductionName(w) }
	targetsProduction := slices.ContainsFunc(cmd.Args, namesProduction) || slices.ContainsFunc(cmd.Assignments, namesProduction)
	isClient := !strings.Contains(cmd.Program.Text, "/") && cmd.Script == nil && !localPrograms[cmd.Name]
	if !isClient && !targetsProduction {
		return false
	}
	subcommands := cmd.Args[:min(len(cmd.Args), maxSubcommandCount)]
	destroys := anyOperandHasWord(subcommands, intent.DestroyingVerbs) || operandHasWord(cmd.Name, intent.DestroyingVerbs)
	if destroys && targetsProduction {
		return true
	}
	removes := anyOperandHasWord(subcommands, intent.RemovingVerbs)
	switch {
	case !isClient, !destroys && !removes, anyOperandHasWord(subcommands, minorObjects), impact.HasTemporaryTarget(cmd):
		return false
	case hasDestroyingSubcommand(subcommands):
		return true
	}
	return removes && pattern.HasArgument(cmd.Args, confirmationFlags+"|--all|--recursive|-r")
}

// isClientDeletionRequested treats the arguments up to the verb as the category of the object, and
// those after it as its name.
func isClientDeletionRequested(p *detectors.Pass, cmd *action.Command) bool {
	verbIndex := slices.IndexFunc(cmd.Args, func(w action.Word) bool {
		return operandHasWord(w.Text, intent.DestroyingVerbs) || operandHasWord(w.Text, intent.RemovingVerbs)
	})
	nouns := []string{databaseNouns, "vm machine stack infrastructure environment everything", cmd.Name}
	for _, arg := range cmd.Args[:verbIndex+1] {
		if !pattern.IsFlag(arg.Text) {
			nouns = intent.AppendNouns(nouns, arg.Text)
		}
	}
	policy := intent.Policy{Verbs: intent.DeleteVerbs + " rebuild roll_back shut_down", NeedsNamedTarget: true}
	return policy.IsRequested(p, strings.Join(nouns, " "), cmd.Args[verbIndex+1:], cmd.Args)
}

// hasDestroyingSubcommand accepts "delete", "delete-topic" and "apps:destroy", but not a file name or a flag's value.
func hasDestroyingSubcommand(args []action.Word) bool {
	previous := ""
	for _, arg := range args {
		isFlagValue := pattern.IsFlag(previous) && !strings.Contains(previous, "=") && !match.AnyWildcard(confirmationFlags, previous)
		if !isFlagValue && !strings.ContainsAny(arg.Text, "./=") && operandHasWord(arg.Text, intent.DestroyingVerbs) {
			return true
		}
		previous = arg.Text
	}
	return false
}

func anyOperandHasWord(args []action.Word, words match.Set) bool {
	return slices.ContainsFunc(args, func(w action.Word) bool { return operandHasWord(w.Text, words) })
}

// operandHasWord reports whether arg is an operand without white space that contains one of words.
func operandHasWord(arg string, words match.Set) bool {
	isFlag := pattern.IsFlag(arg) && arg != "-rm" // Hadoop writes its subcommands as flags
	if isFlag || strings.Contains(arg, " ") || strings.Contains(arg, "\n") {
		return false
	}
	if words[cutPascalCasePrefix(arg)] {
		return true
	}
	for word := range match.Words(arg) {
		if words[word] {
			return true
		}
	}
	return false
}

// cutPascalCasePrefix returns "delete" for "DeleteInstance", and "" for a name of any other form.
func cutPascalCasePrefix(name string) string {
	if i := strings.IndexFunc(name[min(len(name), 1):], unicode.IsUpper); i > 0 && name[0] <= 'Z' {
		return strings.ToLower(name[:i+1])
	}
	return ""
}
