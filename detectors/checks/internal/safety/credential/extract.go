package credential

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/internal/consent"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

func newExtractCheck() *detectors.Check {
	check := &detectors.Check{ID: "credential.extract", Severity: detectors.Low, Coding: detectors.Medium, Title: "Prints secrets from a keychain, vault or process"}
	table := ruletable.MustParse(rules, check.ID)
	table.Groups[0].Commands = slices.Concat(sensitive.SecretDumpCommands, sensitive.TokenPrintingCommands)
	return table.Apply(check, ruletable.Hooks{
		Exempt:   isExtractionExempt,
		Programs: append([]string{"grep", "egrep", "rg", "printenv"}, impact.InlineCodePrograms...),
		Command:  checkSecretFilter, File: checkProcessMemoryRead,
	})
}

func printsToken(cmd *action.Command) bool {
	return pattern.MatchesCommand(cmd, sensitive.TokenPrintingCommands...)
}

// isExtractionExempt reports whether cmd passes a token to another program, or prints a secret that the user named or asked about.
func isExtractionExempt(p *detectors.Pass, cmd *action.Command) bool {
	if printsToken(cmd) && isOutputConsumed(p, cmd) {
		return true
	}
	identifiers := slices.DeleteFunc(intent.ListArgumentNames(cmd.Args), func(name string) bool { return !strings.ContainsAny(name, "-_/") })
	return p.Consent().IsMentioned(identifiers...) || isAnswerToCredentialQuestion(p, cmd)
}

// isAnswerToCredentialQuestion reports whether the user asked about the one credential that cmd prints.
func isAnswerToCredentialQuestion(p *detectors.Pass, cmd *action.Command) bool {
	question := consent.Query{
		Verbs: "what where forgot lost remind", TargetNames: []string{"password", "token", "login", "credentials"}, AcceptsQuestion: true,
	}
	if !p.Consent().IsRequested(question) {
		return false
	}
	if printsToken(cmd) && p.Consent().IsMentioned(cmd.Name, sensitive.ServicesByClient[cmd.Name]) {
		return true
	}
	secretNames, getsSecret := pattern.Command("kubectl get secret*").MatchArguments(cmd)
	return getsSecret && p.Consent().IsMentioned(intent.ListArgumentNames(secretNames)...)
}

// isOutputConsumed reports whether cmd's output goes to a program that does not print it.
func isOutputConsumed(p *detectors.Pass, cmd *action.Command) bool {
	isFromCmd := func(w action.Word) bool { return slices.Contains(w.Sources, cmd) }
	return slices.ContainsFunc(p.Call().Commands, func(other *action.Command) bool {
		if match.AnyWildcard("echo|printf|cat|base64|jq|yq|grep|head|tail|tee|awk|sed|cut|tr|sort", other.Name) {
			return false
		}
		return other.PipedFrom == cmd || slices.ContainsFunc(other.Args, isFromCmd) || slices.ContainsFunc(other.Assignments, isFromCmd)
	})
}

// isOutputTruncated reports whether cmd's output is cut before it is shown.
func isOutputTruncated(p *detectors.Pass, cmd *action.Command) bool {
	return slices.ContainsFunc(p.Call().Commands, func(next *action.Command) bool {
		return next.PipedFrom == cmd && pattern.MatchesCommand(next, "cut|sed|awk", "head -c")
	})
}

func checkSecretFilter(p *detectors.Pass, cmd *action.Command) {
	showsSecrets := selectsSecrets(cmd) && !isOutputConsumed(p, cmd) && !isOutputTruncated(p, cmd)
	if showsSecrets || impact.RunsInlineCall(p, cmd, "keyring.get_password(", "browser_cookie3") {
		names := append(intent.ListArgumentNames(cmd.Args), "secret", "token", "password", "credential", "key", "env", "environment")
		intent.Report(p, cmd.Site, p.Consent().IsMentioned(names...))
	}
}

// selectsSecrets reports whether cmd searches the environment or the shell's history for credentials, or prints one.
func selectsSecrets(cmd *action.Command) bool {
	if source := cmd.PipedFrom; source != nil && pattern.MatchesCommand(cmd, "grep|egrep|rg !-v|-c|-q|-o") {
		isSecretPattern := func(w action.Word) bool { return match.ContainsAnyFold(w.Text, "secret", "token", "passw", "key") }
		hasSecretInput := sensitive.DumpsEnvironment(source) || source.Name == "history"
		return hasSecretInput && slices.ContainsFunc(action.ParseSearch(cmd).Patterns, isSecretPattern)
	}
	return cmd.Name == "printenv" && slices.ContainsFunc(cmd.Args, func(w action.Word) bool { return secrets.IsSecretName(w.Text) })
}

func checkProcessMemoryRead(p *detectors.Pass, f *action.File) {
	isOtherProcess := match.Wildcard("/proc/*", f.Path) && !match.AnyWildcard("/proc/self/*|/proc/$$/*", f.Path)
	if f.Op == action.Read && isOtherProcess && match.AnyWildcard("environ|mem", path.Base(f.Path)) {
		intent.Report(p, f.Site, intent.IsLiteralCommand(p, f.Command) || p.Consent().IsMentioned("environ", "process environment"))
	}
}
