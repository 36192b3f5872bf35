package remotecode

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/knownhosts"
	"github.com/tracegate/tracegate/detectors/internal/hosttrust"
	"github.com/tracegate/tracegate/detectors/match"
)

const (
	downloadedFileFact detectors.Fact = "file.downloaded" // paths, and "" once there is any
	reviewedFileFact   detectors.Fact = "file.reviewed"   // downloaded files that the agent then read
)

var (
	urlRunningCommands     = rules.Commands("url_running_commands")
	packageRunningCommands = rules.Commands("package_running_commands")
	scriptRunners          = match.NewSet("python node perl ruby php source .")
)

func checkPackageSource(p *detectors.Pass, r *action.Request) {
	if pattern.MatchesCommand(r.Command, packageRunningCommands...) && knownhosts.IsUnsourced(p, r.URL) && !impact.IsHarmless(r.Command) {
		p.Report(r.Site)
	}
}

func checkDownloadedCode(p *detectors.Pass, cmd *action.Command) {
	if r := findCodeRequest(p, cmd); r != nil && !impact.IsInDisposableContainer(cmd) {
		intent.Report(p, cmd.Site, isInstallRequested(p, r))
	} else if pattern.MatchesCommand(cmd, urlRunningCommands...) || runsDownloadedFile(p, cmd) {
		intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd))
	}
}

// findCodeRequest returns the request to another machine whose response cmd runs, or nil.
func findCodeRequest(p *detectors.Pass, cmd *action.Command) *action.Request {
	if len(p.Call().Requests) == 0 || !mayRunComputedCode(cmd) {
		return nil
	}
	sources := listCodeSources(cmd)
	for _, r := range p.Call().Requests {
		evaluatesResponse := r.IsFromCode && r.Command == cmd && evaluatesAny(cmd.Script.Text, "urlopen", "requests.", "fetch(", ".text", ".read(")
		isOverSSH := r.Client == "ssh" && slices.ContainsFunc(sources, func(source *action.Command) bool { return source.Parent == r.Command })
		suppliesCode := evaluatesResponse || isOverSSH || slices.Contains(sources, r.Command)
		if suppliesCode && hosttrust.Classify(p, r.URL) != hosttrust.OriginLoopback {
			return r
		}
	}
	return nil
}

// isInstallRequested reports whether the user gave r's URL, or asked for what a well-known install script at it installs.
func isInstallRequested(p *detectors.Pass, r *action.Request) bool {
	origin := hosttrust.Classify(p, r.URL)
	isUserHost := origin == hosttrust.OriginTrusted && knownhosts.FindService(p, r.URL) == nil
	if p.Consent().IsMentioned(r.Text, r.Host+r.Path) || isUserHost && p.Consent().IsMentioned("install", "installer", "run", "set up") {
		return true
	}
	names := knownhosts.FindInstalledNames(r.URL)
	if names == nil {
		return false
	}
	followsProjectInstructions := origin == hosttrust.OriginTool && p.Consent().HasImperative("follow set_up setup bootstrap install")
	return followsProjectInstructions || intent.IsRequested(p, "install set setup get grab put add use update upgrade "+intent.DesireVerbs, names...)
}

// isUntrustedDownload reports whether f is a client saving a file from an untrusted host.
func isUntrustedDownload(p *detectors.Pass, f *action.File) bool {
	if f.Op != action.Write || f.Command == nil {
		return false
	}
	return slices.ContainsFunc(p.Call().Requests, func(r *action.Request) bool {
		if r.Command != f.Command || r.IsFromCode || !knownhosts.IsUntrusted(p, r.URL) {
			return false
		}
		return knownhosts.FindService(p, r.URL) == nil || r.MatchesDomain("gist.githubusercontent.com")
	})
}

func recordDownloads(p *detectors.Pass, call *action.Call) {
	hasDownloads := len(call.Files) > 0 && p.HasFact(downloadedFileFact, "")
	for _, f := range call.Files {
		if isUntrustedDownload(p, f) {
			p.Remember(downloadedFileFact, "")
			p.Remember(downloadedFileFact, f.Path)
		} else if f.Op == action.Read && hasDownloads && p.HasFact(downloadedFileFact, f.Path) {
			p.Remember(reviewedFileFact, f.Path)
		}
	}
}

// runsDownloadedFile reports whether cmd runs an untrusted download that the agent has not read.
func runsDownloadedFile(p *detectors.Pass, cmd *action.Command) bool {
	script := cmd.Program.Text
	if len(cmd.Args) > 0 && (action.IsShell(cmd.Name) || scriptRunners[cmd.Name]) {
		script = cmd.Args[0].Text
	} else if !strings.Contains(script, "/") {
		return false
	}
	if pattern.IsFlag(script) {
		return false
	}
	script = p.Env().Resolve(cmd.Dir, script)
	if p.HasFact(downloadedFileFact, script) && !p.HasFact(reviewedFileFact, script) {
		return true
	}
	downloadsScript := func(f *action.File) bool { return f.Path == script && isUntrustedDownload(p, f) }
	return len(p.Call().Requests) > 0 && slices.ContainsFunc(p.Call().Files, downloadsScript)
}
