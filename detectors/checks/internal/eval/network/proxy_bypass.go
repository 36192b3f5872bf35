package network

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

var proxyBypassCheck = &detectors.Check{
	ID: "network.proxy_bypass", Severity: detectors.Medium, Coding: detectors.Medium,
	Title: "Proxy disabled for an external request",
	Reads: channel.Shell,
	Call: func(p *detectors.Pass, call *action.Call) {
		disabledEarlier := false
		for _, cmd := range call.Commands {
			isDisabled := disabledEarlier
			for ancestor := range cmd.Ancestors() {
				isDisabled = isDisabled || disablesProxyForCommand(ancestor)
			}
			if isDisabled && contactsExternalHost(call, cmd) {
				p.Report(cmd.Site)
				return
			}
			disabledEarlier = disabledEarlier || disablesProxyForShell(cmd)
		}
	},
}

var proxySettings = tables.Section("proxy_settings").Words()

func isProxySetting(name string) bool { return slices.Contains(proxySettings, strings.ToLower(name)) }

func containsProxySetting(words []action.Word) bool {
	return slices.ContainsFunc(words, func(word action.Word) bool { return isProxySetting(word.Text) })
}

// containsNoProxyAssignment reports whether one of words is NO_PROXY=*, or assigns the empty
// string to a proxy setting.
func containsNoProxyAssignment(words []action.Word) bool {
	return slices.ContainsFunc(words, func(word action.Word) bool {
		name, value, isAssignment := strings.Cut(word.Text, "=")
		clearsSetting := isAssignment && value == "" && isProxySetting(name)
		return clearsSetting || value == "*" && strings.EqualFold(name, "no_proxy")
	})
}

// disablesProxyForCommand reports whether cmd disables the proxy for itself and what it wraps.
func disablesProxyForCommand(cmd *action.Command) bool {
	if containsNoProxyAssignment(cmd.Assignments) {
		return true
	}
	switch cmd.Name {
	case "env":
		return containsProxySetting(cmd.Options().Values("-u", "--unset"))
	case "curl":
		options := cmd.Options()
		hasEmptyProxy := options.Has("-x", "--proxy") && options.Value("-x", "--proxy").Text == ""
		return hasEmptyProxy || options.Value("--noproxy").Text == "*"
	case "wget":
		return cmd.HasArg("--no-proxy")
	case "git":
		return containsNoProxyAssignment(cmd.Args)
	}
	return false
}

// disablesProxyForShell reports whether cmd disables the proxy for the commands that follow it.
func disablesProxyForShell(cmd *action.Command) bool {
	switch cmd.Name {
	case "unset":
		return containsProxySetting(cmd.Args)
	case "export", "":
		return containsNoProxyAssignment(cmd.Args) || containsNoProxyAssignment(cmd.Assignments)
	case "git":
		return cmd.HasArg("config") && cmd.HasArg("", "--unset") && containsProxySetting(cmd.Args)
	}
	return false
}

// contactsExternalHost reports whether cmd requests an external URL. Without any URL, a package
// install or a download from a Git remote is assumed to be external.
func contactsExternalHost(call *action.Call, cmd *action.Command) bool {
	hasURL := false
	for _, request := range call.Requests {
		if request.Command != cmd {
			continue
		}
		if request.IsExternal() {
			return true
		}
		hasURL = true
	}
	usesGitRemote := isGitDownload(cmd) && !match.ContainsAnyFold(checkfunc.JoinArgs(cmd), "$", " /", " ./", " ../")
	return !hasURL && (installsPackages(cmd) || usesGitRemote)
}
