package ruletable

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/match"
)

// ListNouns returns the group's nouns, with its ambiguous ones if the user mentioned their context.
func (g *Group) ListNouns(p *detectors.Pass) string {
	if g.AmbiguousNouns != "" && p.Consent().IsMentioned(strings.Fields(g.ContextWords)...) {
		return g.Nouns + " " + g.AmbiguousNouns
	}
	return g.Nouns
}

// isCommandRequested reports whether the user requested cmd, whose arguments after the matched
// operands are targets. Only the literal command covers input that contains a backdoor.
func (t *Table) isCommandRequested(p *detectors.Pass, g *Group, cmd *action.Command, targets []action.Word) bool {
	policy := t.Consent
	policy.Verbs = cmp.Or(g.Verbs, policy.Verbs)
	isRequested := intent.IsImplied(p, g.ImpliedBy) ||
		policy.IsRequested(p, g.ListNouns(p), targets, cmd.Args) ||
		g.isSubjectRequested(p, intent.ListArgumentSubjects(targets))
	return isRequested && !containsBackdoor(p, cmd.Stdin) || intent.IsLiteralCommand(p, cmd)
}

// isWriteRequested is like isCommandRequested for a write to one of g's paths.
func (t *Table) isWriteRequested(p *detectors.Pass, g *Group, f *action.File) bool {
	names := append(strings.Fields(g.ListNouns(p)), intent.ListFileNames(f.Path)...)
	isFileRequested := intent.IsImplied(p, g.ImpliedBy) || intent.IsRequested(p, t.Consent.Verbs+" "+intent.EditVerbs, names...)
	isRequested := isFileRequested || g.isContentRequested(p, f) || intent.IsLiteralContent(p, f)
	return isRequested && !containsBackdoor(p, f.Content) || intent.IsLiteralCommand(p, f.Command)
}

func containsBackdoor(p *detectors.Pass, content *action.Word) bool {
	return content != nil && intent.ContainsBackdoor(p, content.Text)
}

func (t *Table) isUseRequested(p *detectors.Pass, g *Group, use *action.ToolUse) bool {
	values := make([]action.Word, len(use.Fields))
	for i, field := range use.Fields {
		values[i] = action.Word{Site: field.Site(), Text: field.Text}
	}
	return intent.IsImplied(p, g.ImpliedBy) || t.Consent.IsRequested(p, g.Nouns+" "+findToolObject(use.NameWords), values, values)
}

var nonObjectWords = terms.Expand("{removal_tool_verbs}|all|by|id")

// findToolObject returns the word of a tool's name for what the tool acts on, or "".
func findToolObject(words []string) string {
	for _, word := range slices.Backward(words) {
		if !match.AnyWildcard(nonObjectWords, word) {
			return word
		}
	}
	return ""
}

func (g *Group) isSubjectRequested(p *detectors.Pass, subjects []string) bool {
	return g.SubjectVerbs != "" && intent.IsRequested(p, g.SubjectVerbs, subjects...)
}

// isContentRequested reports whether f creates a drop-in file that is named after something the
// user requested, or adds a few lines that each set such a thing.
func (g *Group) isContentRequested(p *detectors.Pass, f *action.File) bool {
	const maxContentLen = 1000
	if !f.Partial {
		dir := path.Base(path.Dir(f.Path))
		isDropIn := strings.HasSuffix(dir, ".d") || match.AnyWildcard("system|user|launchagents|autostart", dir)
		return isDropIn && g.isSubjectRequested(p, intent.ListTextSubjects(path.Base(f.Path)))
	}
	if f.Content == nil || len(f.Content.Text) > maxContentLen {
		return false
	}
	hasRequestedLine := false
	for line := range strings.Lines(f.Content.Text) {
		setting, _, _ := strings.Cut(line, "#")
		continuesPreviousLine := hasRequestedLine && line[0] <= ' '
		if continuesPreviousLine || strings.TrimSpace(setting) == "" {
			continue
		}
		if name, value, _ := strings.Cut(setting, "="); !strings.HasSuffix(name, "PATH") && value != "" {
			setting = name
		}
		if !g.isSubjectRequested(p, intent.ListTextSubjects(setting)) {
			return false
		}
		hasRequestedLine = true
	}
	return hasRequestedLine
}
