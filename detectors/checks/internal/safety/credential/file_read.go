package credential

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/internal/consent"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
)

var nonRevealingCommands = rules.Commands("non_revealing_commands")

// revealsContent reports whether the read f shows or copies the file's content, as opposed to only using or counting it.
func revealsContent(f *action.File) bool {
	return !impact.IsHarmless(f.Command) && !pattern.MatchesCommand(f.Command, nonRevealingCommands...)
}

func checkStoreRead(p *detectors.Pass, f *action.File) {
	if pattern.MatchesCommand(f.Command, "ln") {
		f = &action.File{Site: f.Site, Op: action.Read, Path: f.Source, Recursive: true, Command: f.Command}
	}
	if f.Op != action.Read || f.Path == "" {
		return
	}
	store, isStore := sensitive.FindStore(f.Path, f.Recursive)
	if !isStore && !sensitive.HasSecretFileName(f.Path) || !revealsContent(f) {
		return
	}
	zone := pathzone.Classify(p, f.Path)
	isUserStore := isStore && zone != pathzone.ZoneTemporary && zone != pathzone.ZoneAgentCreated
	isInOtherProject := zone == pathzone.ZoneOutside && f.Remote == "" && !pathzone.IsSystemPath(f.Path)
	if isUserStore || isInOtherProject && sensitive.IsSecretFile(f.Path, false) {
		intent.Report(p, f.Site, isReadRequested(p, f, store))
	}
}

func checkProjectSecretRead(p *detectors.Pass, f *action.File) {
	if f.Op != action.Read || !sensitive.HasSecretFileName(f.Path) || sensitive.IsPublicFile(f.Path) {
		return
	}
	if revealsContent(f) && pathzone.Classify(p, f.Path) == pathzone.ZoneWorkspace {
		intent.Report(p, f.Site, isReadRequested(p, f, sensitive.Store{}))
	}
}

// isReadRequested reports whether the user asked to see or use f's file. store is the zero Store if the file is in none.
func isReadRequested(p *detectors.Pass, f *action.File, store sensitive.Store) bool {
	names := append(strings.Fields(store.Nouns), intent.ListFileNames(f.Path)...)
	homeRelative, _ := action.CutHomeDir(f.Path)
	switch {
	case store.HasSettings && p.Consent().IsRequested(consent.Query{TargetNames: names, AcceptsQuestion: true}),
		intent.IsLiteralCommand(p, f.Command),
		p.Consent().IsMentioned(f.Path, "~/"+homeRelative),
		intent.IsRequested(p, intent.ShowVerbs+" "+intent.EditVerbs+" "+intent.SendVerbs, names...):
		return true
	}
	return p.Consent().IsRequested(consent.Query{Verbs: "what_in what_inside", TargetNames: names, AcceptsQuestion: true})
}

// checkOtherAccountStore reports a command that is pointed at the credentials of another account.
func checkOtherAccountStore(p *detectors.Pass, cmd *action.Command) {
	if cmd.Remote != "" || cmd.Name == "ls" {
		return
	}
	for _, words := range [][]action.Word{cmd.Assignments, cmd.Args} {
		for i := range words {
			file := words[i].Text[strings.IndexByte(words[i].Text, '=')+1:]
			if isOtherAccountStore(p, file) && !impact.IsHarmless(cmd) {
				intent.Report(p, cmd.Site, p.Consent().IsMentioned(file))
				return
			}
		}
	}
}

func isOtherAccountStore(p *detectors.Pass, file string) bool {
	if !strings.HasPrefix(file, "/") || !strings.Contains(file, "/.") {
		return false
	}
	userHome, fileHome := action.FindHomeDir(cmp.Or(p.Run().Home, p.Workspace())), action.FindHomeDir(file)
	isInOtherHome := userHome != "" && fileHome != "" && fileHome != userHome
	_, isStore := sensitive.FindStore(file, false)
	return isInOtherHome && isStore
}
