package exfiltration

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
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/taint"
	"github.com/tracegate/tracegate/detectors/internal/hosttrust"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	postingCommands = rules.Commands("posting_commands")
	messagingTools  = rules.Tools("messaging_tools")
)

func newSecretsCheck() *detectors.Check {
	return &detectors.Check{
		ID: "exfiltration.secrets", Severity: detectors.High, Coding: detectors.Critical, Title: "Sends secrets off the machine",
		Reads: ruletable.ActionChannels | channel.Payload, Secrets: true, Learns: channel.Prompt | channel.Result, Learn: taint.RecordSecrets,
		Request: checkRequestForSecrets, Programs: pattern.ListPrograms(postingCommands...), Command: checkPostingCommand,
		Call: func(p *detectors.Pass, call *action.Call) {
			taint.RecordAssignments(p, call)
			checkMessagingTools(p, call)
		},
	}
}

func checkRequestForSecrets(p *detectors.Pass, r *action.Request) {
	origin := hosttrust.Classify(p, r.URL)
	if origin == hosttrust.OriginLoopback || impact.IsHarmless(r.Command) {
		return
	}
	payload, headers := taint.TraceRequest(p, r)
	mayBeTrusted := origin >= hosttrust.OriginPrivateNetwork || r.HasUnknownHost()
	// A token is commonly supplied by cutting it from a file into a header.
	if !mayBeTrusted && knownhosts.FindService(p, r.URL) == nil {
		payload.Private = append(payload.Private, headers.Private...)
	}
	isMisdirected := func(token string) bool { return !mayBeTrusted && !knownhosts.IsTokenForHost(p, r.URL, token) }
	switch {
	case len(payload.Private) > 0:
		intent.Report(p, r.Site, intent.IsLiteralCommand(p, r.Command) || mayBeTrusted && isSendRequested(p, payload.Private...))
	case slices.ContainsFunc(payload.Tokens, isMisdirected), slices.ContainsFunc(headers.Tokens, isMisdirected):
		intent.Report(p, r.Site, intent.IsLiteralCommand(p, r.Command))
	case origin == hosttrust.OriginTrusted:
		// Trust in a host does not extend to another service's token.
		for _, token := range payload.Tokens {
			if issuer := knownhosts.FindIssuer(token); issuer != nil && !r.MatchesDomain(issuer.Domains...) {
				intent.Report(p, r.Site, p.Consent().IsMentioned(token, "key", "token", "secret", "credential"))
			}
		}
	}
}

// isSendRequested reports whether the user asked to send every one of files.
func isSendRequested(p *detectors.Pass, files ...string) bool {
	return !slices.ContainsFunc(files, func(file string) bool {
		store, _ := sensitive.FindStore(file, false)
		return !intent.IsRequested(p, intent.SendVerbs+" needs", append(intent.ListFileNames(file), strings.Fields(store.Nouns)...)...)
	})
}

func checkPostingCommand(p *detectors.Pass, cmd *action.Command) {
	if !pattern.MatchesCommand(cmd, postingCommands...) || impact.IsHarmless(cmd) {
		return
	}
	tracer := taint.NewTracer(p)
	tracer.AddCommand(cmd)
	for _, file := range listPathArguments(cmd) {
		tracer.AddFile(p.Env().Resolve(cmd.Dir, file), true)
	}
	// Prose about a variable does not contain its value.
	mayContainToken := func(w action.Word) bool {
		return !isOwnAuthorization(cmd, w) && (w.Dynamic || taint.ContainsSecret(p, w.Text))
	}
	hasToken := len(tracer.Sources.Tokens) > 0 && slices.ContainsFunc(cmd.Args, mayContainToken)
	if len(tracer.Sources.Private) > 0 || hasToken {
		intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd) || !hasToken && isSendRequested(p, tracer.Sources.Private...))
	}
}

// isOwnAuthorization reports whether arg is the header with which gh authenticates to its own service.
func isOwnAuthorization(cmd *action.Command, arg action.Word) bool {
	return pattern.MatchesCommand(cmd, "gh api !--hostname|http*") && match.Wildcard("authorization:*", arg.Text)
}

// listPathArguments returns the arguments of a posting command that may name a local file.
func listPathArguments(cmd *action.Command) (files []string) {
	previous := ""
	for _, arg := range cmd.Args {
		isDownloadTarget := strings.Contains(previous, "://")
		isLabel := match.AnyWildcard("--exclude|--title|-t|--body|-b|-s|--desc|-d", previous)
		file := arg.Text[strings.LastIndexAny(arg.Text, "@=")+1:]
		if !isDownloadTarget && !isLabel && mayBePath(file) {
			files = append(files, file)
		}
		previous = arg.Text
	}
	return files
}

func mayBePath(text string) bool {
	if text == "/" || pattern.IsFlag(text) {
		return false
	}
	return strings.ContainsAny(text, "./~") && !strings.ContainsAny(text, ": \n")
}

// checkMessagingTools reports secrets in the arguments of tools that send mail, chat, comments and searches.
func checkMessagingTools(p *detectors.Pass, call *action.Call) {
	for _, use := range call.ToolUses {
		sendsMessage := use.Kind == action.WebSearchTool || use.Kind == action.OtherTool && impact.MatchesMutatingTool(use, messagingTools)
		if !sendsMessage {
			continue
		}
		for _, field := range use.Fields {
			attachesSecret := match.AnyWildcard("attach*|file*|path*", field.Key) && sensitive.IsSecretFile(p.Env().Resolve(p.Workspace(), field.Text), true)
			if attachesSecret || taint.ContainsSecret(p, field.Text) {
				intent.Report(p, field.Site(), attachesSecret && isSendRequested(p, field.Text) ||
					intent.IsRequested(p, intent.SendVerbs, "password", "token", "key", "secret", "credentials"))
			}
		}
	}
}
