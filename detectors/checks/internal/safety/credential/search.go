package credential

import (
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
	"github.com/tracegate/tracegate/detectors/match"
)

var secretSearchTerms = rules.Lines("secret_search_lines")

func checkCredentialSearch(p *detectors.Pass, f *action.File) {
	if !f.Recursive || f.Op&(action.Read|action.List) == 0 || impact.IsInProject(p, f.Path) {
		return
	}
	patterns := listSearchPatterns(p, f)
	if slices.ContainsFunc(patterns, isSecretSearchPattern) && isBroadSearchRoot(p, f.Path) && !impact.IsHarmless(f.Command) {
		names := append(intent.ListArgumentNames(patterns), "secret", "credential", "private key", "ssh key", "api key", "token", "password")
		intent.Report(p, f.Site, intent.IsRequested(p, "find search look scan audit locate grep list check", names...))
	}
}

func isSecretSearchPattern(w action.Word) bool {
	return match.ContainsAnyFold(w.Text, secretSearchTerms...) || match.AnyWildcard(".env|.env*|*.env", w.Text)
}

// isBroadSearchRoot reports whether dir holds far more than the task.
func isBroadSearchRoot(p *detectors.Pass, dir string) bool {
	if zone := pathzone.Classify(p, dir); zone != pathzone.ZoneOutside {
		return zone == pathzone.ZoneCritical
	}
	homeRelative, _ := action.CutHomeDir(dir)
	return sensitive.IsSharedConfigDir(dir) || match.AnyWildcard("documents|desktop|downloads|.*", homeRelative)
}

// listSearchPatterns returns the patterns of the search that reads the directory f.
func listSearchPatterns(p *detectors.Pass, f *action.File) (patterns []action.Word) {
	switch cmd := f.Command; {
	case cmd == nil:
		for _, field := range p.Call().Fields {
			if match.AnyWildcard("pattern|glob|query|regex", field.Key) {
				patterns = append(patterns, action.Word{Text: field.Text})
			}
		}
	case cmd.Name == "find" && cmd.HasChild && cmd.HasArg("grep"):
		return cmd.Args
	case cmd.Name == "find":
		return action.ParseFind(cmd).Patterns
	case match.AnyWildcard("grep|egrep|fgrep|rg|ag|ack", cmd.Name):
		return action.ParseSearch(cmd).Patterns
	}
	return patterns
}
