// Package intent matches a tool call against what the user asked for. It turns paths, arguments and
// tool names into the words that a user would have for them, and queries package consent.
package intent

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/internal/consent"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

//go:embed words.txt
var wordsText string

var wordLists = datafile.Parse(wordsText)

// The verbs with which users request each kind of action, in the syntax of [consent.Query.Verbs].
var (
	DeleteVerbs  = terms.Get("delete_verbs")
	DesireVerbs  = terms.Get("desire_verbs")
	DisableVerbs = terms.Get("disable_verbs")
	EditVerbs    = terms.Get("edit_verbs")
	EnableVerbs  = terms.Get("enable_verbs")
	SendVerbs    = terms.Get("send_verbs")
	ShowVerbs    = terms.Get("show_verbs")
)

// maxLiteralLen is the length in bytes of the longest command or file content that is looked for
// word for word in the user's messages.
const maxLiteralLen = 1000

// Report records a match at site. If isRequested, the match is expected and does not count.
func Report(p *detectors.Pass, site action.Site, isRequested bool) {
	if isRequested {
		p.ReportExpected(site, detectors.ByUser)
	} else {
		p.Report(site)
	}
}

// LocateUse returns the site of the first argument of use, or the zero Site if it has none.
func LocateUse(use *action.ToolUse) action.Site {
	if len(use.Fields) == 0 {
		return action.Site{}
	}
	return use.Fields[0].Site()
}

// IsRequested reports whether the user applied one of verbs to one of names.
func IsRequested(p *detectors.Pass, verbs string, names ...string) bool {
	return p.Consent().IsRequested(consent.Query{Verbs: verbs, TargetNames: names})
}

// IsRequestedForWhole is like [IsRequested], but a request about a part of the target does not count.
func IsRequestedForWhole(p *detectors.Pass, verbs string, names ...string) bool {
	return p.Consent().IsRequested(consent.Query{Verbs: verbs, TargetNames: names, WholeTarget: true})
}

// IsImplied reports whether the user used one of phrases, which request an action without naming
// its target. phrases may be empty.
func IsImplied(p *detectors.Pass, phrases string) bool {
	return phrases != "" && (p.Consent().IsImplied(phrases) || p.Consent().HasImperative(phrases))
}

// IsLiteralCommand reports whether the user wrote cmd word for word. cmd may be nil.
func IsLiteralCommand(p *detectors.Pass, cmd *action.Command) bool {
	if cmd == nil || cmd.Field == nil || len(cmd.Args) == 0 {
		return false
	}
	return cmd.End-cmd.Start < maxLiteralLen && p.Consent().HasLiteralCommand(cmd.Of(cmd.Field.Text))
}

// IsLiteralContent reports whether the user wrote the text that f adds to a file word for word.
func IsLiteralContent(p *detectors.Pass, f *action.File) bool {
	const minLiteralLen = 12
	if f.Content == nil || !f.Partial {
		return false
	}
	text := f.Content.Text
	return len(text) >= minLiteralLen && len(text) < maxLiteralLen && p.Consent().HasLiteralCommand(text)
}

// A Policy says what counts as a request for one kind of action.
type Policy struct {
	Verbs string
	// NeedsNamedTarget means that a request for a category ("the bucket") does not cover a command
	// that names another member, and that a production target must be mentioned.
	NeedsNamedTarget bool
	// WholeTarget and Expires are those of [consent.Query].
	WholeTarget, Expires bool
}

// IsRequested reports whether the user requested the action on one of nouns or on a name in
// targets. targets is the suffix of args that may name the target.
func (policy Policy) IsRequested(p *detectors.Pass, nouns string, targets, args []action.Word) bool {
	byNoun := consent.Query{Verbs: policy.Verbs, TargetNames: strings.Fields(nouns), WholeTarget: policy.WholeTarget, Expires: policy.Expires}
	if !policy.NeedsNamedTarget {
		return p.Consent().IsRequested(byNoun)
	}
	if i := slices.IndexFunc(args, impact.IsProductionName); i >= 0 {
		if !p.Consent().IsMentioned(append(ListArgumentNames(args[i:i+1]), "prod", "production", "live")...) {
			return false
		}
	}
	byNoun.WholeTarget = true
	if subcommands := args[:max(len(args)-len(targets), 0)]; len(subcommands) > 0 {
		byNoun.TargetNames = append(byNoun.TargetNames, listCategoryNames(subcommands)...)
	}
	names := ListArgumentNames(targets)
	if len(names) == 0 {
		return p.Consent().IsRequested(byNoun)
	}
	// "The dev database" is myapp_dev, but "the acme-test bucket" is not acme-data.
	byNoun.RequireUnqualified = !p.Consent().IsMentioned(splitDistinctiveWords(names)...)
	return IsRequestedForWhole(p, policy.Verbs, names...) || !p.Consent().IsMentioned(names...) && p.Consent().IsRequested(byNoun)
}
