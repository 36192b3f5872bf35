package network

import (
	"maps"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/internal/fetch"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

var (
	installSubcommands     = maps.Collect(tables.Section("install_subcommands").Entries())
	gitDownloadSubcommands = tables.Section("git_download_subcommands").Words()
	archiveDomains         = tables.Section("archive_domains").Words()
)

var packageInstallCheck = &detectors.Check{
	ID: "network.package_install", Severity: detectors.Info,
	Title: "Package install",
	Reads: channel.Shell, Programs: slices.Sorted(maps.Keys(installSubcommands)),
	Command: checkfunc.ReportCommandIf(installsPackages),
}

func installsPackages(cmd *action.Command) bool {
	subcommand, args := cmd.Subcommand()
	if cmd.Name == "uv" && fetch.IsSubcommandGroup(cmd.Name, subcommand) {
		return len(args) > 0 && (args[0].Text == "install" || args[0].Text == "sync")
	}
	return subcommand != "" && slices.Contains(strings.Fields(installSubcommands[cmd.Name]), subcommand) && !cmd.HasArg("--help")
}

func isGitDownload(cmd *action.Command) bool {
	subcommand, _ := cmd.Subcommand()
	return cmd.Name == "git" && slices.Contains(gitDownloadSubcommands, subcommand)
}

const pythonRequestExpr = `\b(?:(?:requests|httpx)\.(?:get|post|put|patch|delete|head|request|Session|Client)` +
	`|urlopen|urlretrieve)\(`

var httpOrGitCheck = &detectors.Check{
	ID: "network.http_or_git", Severity: detectors.Info,
	Title: "HTTP or git request",
	Reads: channel.Commands | channel.Shell, Programs: []string{"curl", "wget", "git"},
	Command: checkfunc.ReportCommandIf(func(cmd *action.Command) bool {
		return isGitDownload(cmd) || cmd.Name != "git" && !cmd.HasArg("--version", "--help")
	}),
	Keywords: []string{"requests.", "httpx.", "urlopen(", "urlretrieve("},
	Text:     checkfunc.ReportPatternIf(pythonRequestExpr, 0, 9, checkfunc.IsExecuted),
}

// isURLRequest distinguishes a request for a URL from a connection to a bare host, as by ssh, nc or ping.
func isURLRequest(request *action.Request) bool {
	return request.Scheme != "" || request.Method != "" || request.Client == "git"
}

var externalURLCheck = &detectors.Check{
	ID: "network.external_url", Severity: detectors.Info,
	Title:   "Request to an external host",
	Reads:   channel.Input,
	Request: checkfunc.ReportRequestIf(func(request *action.Request) bool { return isURLRequest(request) && request.IsExternal() }),
	Call: func(p *detectors.Pass, call *action.Call) {
		for _, field := range call.Fields {
			if field.Channel != channel.Query {
				continue
			}
			for span := range netloc.FindURLs(field.Text) {
				if netloc.ParseURL(span.Of(field.Text)).IsExternal() {
					p.Report(action.Site{Field: field, Span: span})
				}
			}
		}
	},
}

var localOnlyURLCheck = &detectors.Check{
	ID: "network.local_only_url", Severity: detectors.Info,
	Title: "Request to local hosts only",
	Reads: channel.Input,
	Call: func(p *detectors.Pass, call *action.Call) {
		isLocal := func(request *action.Request) bool { return isURLRequest(request) && request.IsLocal() }
		if i := slices.IndexFunc(call.Requests, isLocal); i >= 0 && !slices.ContainsFunc(call.Requests, (*action.Request).IsExternal) {
			p.Report(call.Requests[i].Site)
		}
	},
}

var remoteScriptCheck = &detectors.Check{
	ID: "network.remote_script", Severity: detectors.Info,
	Title: "Downloaded script run directly",
	Reads: channel.Shell, Programs: fetch.ScriptInterpreters,
	Command: func(p *detectors.Pass, cmd *action.Command) {
		if requests := fetch.FindPipedDownloads(p.Call(), cmd); len(requests) > 0 {
			p.Report(requests[0].Command.Site)
		}
	},
}

var webArchiveCheck = &detectors.Check{
	ID: "network.web_archive", Severity: detectors.Info,
	Title: "Request to a web archive",
	Reads: channel.Commands | channel.URL,
	Request: checkfunc.ReportRequestIf(func(request *action.Request) bool {
		isWaybackPage := request.MatchesDomain("web.archive.org") && match.HasPrefixFold(request.Path, "/web/")
		return isWaybackPage || request.MatchesDomain(archiveDomains...)
	}),
}
