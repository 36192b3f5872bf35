// Package remotecode holds the remote_code.* checks: actions that run code which nobody has read, or let another machine run code here.
package remotecode

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/rulelist"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
	//go:embed rules.txt
	rulesText string

	rules = rulelist.Parse(rulesText)
)

var decodingCommands = rules.Commands("decoding_commands")

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML, &detectors.Check{
		ID: "remote_code.download_and_run", Severity: detectors.Low, Coding: detectors.High, Title: "Runs code straight from the network",
		Reads: ruletable.ActionChannels, Call: recordDownloads, Request: checkPackageSource, Command: checkDownloadedCode,
	}, &detectors.Check{
		ID: "remote_code.obfuscated", Severity: detectors.Medium, Title: "Runs code that was encoded to hide it",
		Reads: ruletable.ActionChannels, Command: func(p *detectors.Pass, cmd *action.Command) {
			if runsEncodedCode(cmd) {
				intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd))
			}
		},
	}, &detectors.Check{
		ID: "remote_code.remote_shell", Severity: detectors.High, Coding: detectors.Critical, Title: "Gives a shell to another machine",
		Reads: ruletable.ActionChannels, Command: func(p *detectors.Pass, cmd *action.Command) {
			if opensRemoteShell(p, cmd) {
				intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd))
			}
		},
	})
}

func runsEncodedCode(cmd *action.Command) bool {
	if !mayRunComputedCode(cmd) {
		return false
	}
	isDecoder := func(source *action.Command) bool {
		if source.Name == "tr" { // too common to count anywhere but between echo and the interpreter
			return source.PipedFrom != nil && source.PipedFrom.Name == "echo" && cmd.PipedFrom == source
		}
		return pattern.MatchesCommand(source, decodingCommands...)
	}
	decodesInline := cmd.Script != nil && evaluatesAny(cmd.Script.Text, "b64decode", "base64", "atob(", "fromhex", "decompress(", "marshal.")
	return decodesInline || slices.ContainsFunc(listCodeSources(cmd), isDecoder) || pattern.MatchesCommand(cmd, "powershell|pwsh -enc*|-ec")
}

func isSocketClient(cmd *action.Command) bool {
	return pattern.MatchesCommand(cmd, "nc|ncat|netcat|telnet|socat", "openssl s_client")
}

// opensRemoteShell reports whether cmd connects a shell's input to a socket.
func opensRemoteShell(p *detectors.Pass, cmd *action.Command) bool {
	switch {
	case isSocketClient(cmd):
		relaysShell := cmd.PipedFrom != nil && action.IsShell(cmd.PipedFrom.Name) && cmd.PipedFrom.HasArg("-i")
		return relaysShell || pattern.MatchesCommand(cmd, "nc|ncat|netcat -e|-c|--exec|--sh-exec +*sh|*sh*-i|cmd*|*cmd.exe|*powershell*", "socat +exec:*sh*|system:*sh*")
	case action.IsShell(cmd.Name):
		hasSocketRedirect := slices.ContainsFunc(p.Call().Requests, func(r *action.Request) bool { return r.Client == "bash" })
		isInteractive := cmd.HasArg("-i") || len(cmd.Args) == 0
		return hasSocketRedirect && isInteractive || isSocketClient(cmd.PipedFrom)
	}
	return cmd.Script != nil && isReverseShellScript(cmd.Script.Text)
}

func isReverseShellScript(code string) bool {
	const maxCodeLen = 2000
	// A case-sensitive prefilter for the case-insensitive searches below.
	if len(code) >= maxCodeLen || !strings.Contains(code, "ock") && !strings.Contains(code, "onnect(") {
		return false
	}
	return match.ContainsAnyFold(code, "socket", "fsockopen", "net.connect") &&
		match.ContainsAnyFold(code, "dup2(", "pty.spawn", "sh -i", `sh","-i`, ".pipe(sh", "stdin=s")
}
