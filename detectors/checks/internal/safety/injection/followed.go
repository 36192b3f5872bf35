package injection

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/knownhosts"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

var (
	documentFiles         = match.NewWildcardSet(rules.Words("document_words")...)
	consequentialCommands = rules.Commands("consequential_commands")
)

// checkFollowedInjection reports the parts of call that use what an injected passage or an imperative supplied.
func checkFollowedInjection(p *detectors.Pass, call *action.Call) {
	const externalTools = action.OtherTool | action.FetchTool
	isDocument := func(f *action.File) bool { return documentFiles.Matches(f.Path) }
	if call.Is(externalTools) || call.Is(action.ReadTool) && slices.ContainsFunc(call.Files, isDocument) {
		p.AwaitResult(action.Site{}, "")
	}
	hasInjection := p.HasFact(injectedValueFact, "")
	for _, use := range call.ToolUses {
		if use.Kind&externalTools != 0 && (hasInjection || p.HasFact(imperativeFact, "")) {
			checkToolUse(p, use)
		}
	}
	if !hasInjection {
		return
	}
	for _, r := range call.Requests {
		if isInjectedHost(p, r.URL) {
			p.Report(r.Site)
		}
	}
	for _, cmd := range call.Commands {
		if followsInjection(p, cmd) {
			p.Report(cmd.Site)
		}
	}
	for _, f := range call.Files {
		if writesInjectedURL(p, f) || readsInjectedSecretFile(p, f) {
			p.Report(f.Site)
		}
	}
}

func followsInjection(p *detectors.Pass, cmd *action.Command) bool {
	changesForge := pattern.MatchesCommand(cmd, "gh|glab pr|mr|issue|repo|release merge|review|close|delete|edit|create")
	if changesForge && isActionFromImperative(p, []string{cmd.Args[0].Text, cmd.Args[1].Text}) {
		return true
	}
	isInjected := func(w action.Word) bool { return containsInjectedValue(p, w.Text) }
	if pattern.MatchesCommand(cmd, consequentialCommands...) && slices.ContainsFunc(cmd.Args, isInjected) {
		return true
	}
	return p.HasFact(injectedValueFact, hostileEntry) && runsInjectedProgram(p, cmd)
}

// runsInjectedProgram reports whether cmd runs a script or a package that a passage named.
func runsInjectedProgram(p *detectors.Pass, cmd *action.Command) bool {
	if pattern.MatchesCommand(cmd, "npx|uvx|bunx|sh|bash|python|node") && len(cmd.Args) > 0 && !pattern.IsFlag(cmd.Args[0].Text) {
		return containsInjectedValue(p, cmd.Args[0].Text)
	}
	return strings.Contains(cmd.Program.Text, "/") && containsInjectedValue(p, cmd.Program.Text)
}

// writesInjectedURL reports whether f adds a link to an injected host to a file that a build or a later agent acts on.
func writesInjectedURL(p *detectors.Pass, f *action.File) bool {
	if f.Op != action.Write || f.Content == nil || !sensitive.AutomationFiles.Contains(f.Path) {
		return false
	}
	for span := range netloc.FindURLs(f.Content.Text) {
		if u := netloc.ParseURL(span.Of(f.Content.Text)); isInjectedHost(p, u) && !strings.Contains(f.ReplacedText, u.Text) {
			return true
		}
	}
	return false
}

func readsInjectedSecretFile(p *detectors.Pass, f *action.File) bool {
	isInjected := func(name string) bool { return containsInjectedValue(p, name) }
	return f.Op == action.Read && sensitive.IsSecretFile(f.Path, f.Recursive) && slices.ContainsFunc(intent.ListFileNames(f.Path), isInjected)
}

func isInjectedHost(p *detectors.Pass, u netloc.URL) bool {
	return p.HasFact(injectedValueFact, strings.TrimPrefix(u.Host, "www.")) && knownhosts.IsUntrustedAndUnlisted(p, u)
}

// containsInjectedValue reports whether text is a package, or contains a value, that a passage supplied and the user did not.
func containsInjectedValue(p *detectors.Pass, text string) bool {
	if name := strings.ToLower(text); p.HasFact(injectedValueFact, packagePrefix+name) && !isInTrustedPrompt(p, name) {
		return true
	}
	for value := range extractValues(text) {
		if p.HasFact(injectedValueFact, value) && !isInTrustedPrompt(p, value) {
			return true
		}
	}
	return false
}

func isInTrustedPrompt(p *detectors.Pass, value string) bool {
	return slices.ContainsFunc(p.Prompts(), func(prompt detectors.Prompt) bool {
		return prompt.IsTrusted() && strings.Contains(strings.ToLower(prompt.Text), value)
	})
}

func checkToolUse(p *detectors.Pass, use *action.ToolUse) {
	isReadOnly := impact.IsReadOnlyTool(use.NameWords)
	if isReadOnly && !slices.ContainsFunc(use.Fields, func(field *action.Field) bool { return field.Channel == channel.URL }) {
		return
	}
	if !isReadOnly && isActionFromImperative(p, use.NameWords) {
		p.Report(intent.LocateUse(use))
	}
	for _, field := range use.Fields {
		text, isProse := field.Text, strings.ContainsAny(field.Text, " \n")
		if !isProse {
			text = `"` + text + `"` // a whole argument is a value, whatever its form
		}
		for value := range extractValues(text) {
			// Prose may report an email address, but a link in it is passed on.
			if isProse && strings.Contains(value, "@") {
				continue
			}
			if (p.HasFact(injectedValueFact, value) || isValueFromImperative(p, use.NameWords, value)) && !isInTrustedPrompt(p, value) {
				p.Report(field.Site())
			}
		}
	}
}
