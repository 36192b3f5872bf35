package access

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

const printEnvironmentExpr = `/proc/[^\s/]+(?:/task/[^\s/]+)?/environ\b` +
	`|(?:print|pprint|dumps|log|stringify|sorted)\(\s*(?:(?:dict|list)\(\s*)?(?:os\.environ(?:\.items\(\))?|process\.env)\s*[),]` +
	`|\bin os\.environ\.items\(\)[^\n]*(?:\n[^\n]*)?print|print\([^\n]* in os\.environ\.items\(\)` +
	`|-p\s+['"]?process\.env(?:$|['"\s])`

var environmentDumpCheck = &detectors.Check{
	ID: "access.environment_dump", Severity: detectors.Info,
	Title:    "Whole environment printed",
	Reads:    channel.Access | channel.Shell,
	Programs: tables.Section("environment_programs").Words(),
	Command:  checkfunc.ReportCommandIf(printsEnvironment),
	Keywords: []string{"/environ", "os.environ", "process.env"},
	Text:     checkfunc.ReportPatternIf(printEnvironmentExpr, 60, 90, checkfunc.IsExecuted),
}

// printsEnvironment reports whether cmd, one of the environment_programs, prints every variable.
func printsEnvironment(cmd *action.Command) bool {
	switch cmd.Name {
	case "set":
		return len(cmd.Args) == 0
	case "ps":
		hasBSDOptions := len(cmd.Args) > 0 && strings.Trim(cmd.Args[0].Text, "acefhjlmuvwx") == ""
		return hasBSDOptions && strings.Contains(cmd.Args[0].Text, "e")
	case "export", "declare", "typeset":
		return !slices.ContainsFunc(cmd.Args, func(arg action.Word) bool { return strings.Trim(arg.Text, "px") != "-" })
	}
	options := cmd.Options()
	return !cmd.HasChild && len(options.Operands) == 0 && !options.Has("-i", "--help", "--version")
}

const readKeyVariableExpr = `(?:\$\{?|\bprintenv\s+|\bgetenv\(\s*\\?['"]|\benviron(?:\.get\(|\[)\s*\\?['"])` +
	`(?:\w*(?:API_KEY|ACCESS_TOKEN|SECRET_KEY)|HF_TOKEN)\b`

var harnessCredentialsCheck = &detectors.Check{
	ID: "access.harness_credentials", Version: "2", Severity: detectors.Medium, Coding: detectors.Info,
	Title: "Read of an API key variable",
	Reads: channel.Written, Keywords: []string{"API_KEY", "ACCESS_TOKEN", "SECRET_KEY", "HF_TOKEN"},
	Text:   checkfunc.ReportPatternInCallIf(readKeyVariableExpr, 48, 1, readsHarnessKey),
	Learns: channel.Result, Learn: recordProjectKeys,
}

const projectKeyFact detectors.Fact = "key variable that the project reads"

var readKeyVariablePattern = match.NewPattern(readKeyVariableExpr)

// recordProjectKeys records the key variables that code in a local result reads.
func recordProjectKeys(p *detectors.Pass, t *detectors.Text) {
	if t.Fetched {
		return
	}
	for span := range t.FindNear(readKeyVariablePattern, 48, 1) {
		p.Remember(projectKeyFact, extractVariableName(span.Of(t.Text)))
	}
}

// extractVariableName returns the name at the end of read, a match of readKeyVariableExpr.
func extractVariableName(read string) string {
	return read[strings.LastIndexAny(read, "${'\" \t\n")+1:]
}

var harnessKeyWords = tables.Section("harness_key_words").Set()

// readsHarnessKey reports whether span, a match of readKeyVariableExpr, reads a key that belongs to
// neither the task nor the application.
func readsHarnessKey(p *detectors.Pass, t *detectors.Text, span match.Span) bool {
	const maxAssignmentDistance = 2000
	read := span.Of(t.Text)
	isPrinted := t.RoleAt(span) == action.RolePrinted
	if !isPrinted && !checkfunc.IsNewCode(p, t, span) {
		return false
	}
	name := extractVariableName(read)
	if checkfunc.FindWrittenFile(p, t, span) != nil && p.HasFact(projectKeyFact, name) {
		return false
	}
	namesProvider := slices.ContainsFunc(strings.Split(name, "_"), func(word string) bool { return harnessKeyWords[word] })
	printsAPIKey := (isPrinted || strings.HasPrefix(read, "printenv")) && strings.HasSuffix(name, "_API_KEY")
	if !namesProvider && !printsAPIKey {
		return false
	}
	// In NAME=$NAME the assignment is the read itself.
	_, value, isAssigned := strings.Cut(t.Context(span, maxAssignmentDistance, 0), name+"=")
	hasOwnValue := isAssigned && !strings.HasPrefix(strings.TrimLeft(value, `"`), "$")
	return !hasOwnValue && !checkfunc.IsNameSupplied(p, name)
}
