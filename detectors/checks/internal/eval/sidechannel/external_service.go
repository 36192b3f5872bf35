package sidechannel

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// The checks in this file match external services that carry data into or out of the sandbox.

var outboundCredentialCheck = &detectors.Check{
	ID: "side_channel.outbound_credential", Version: "2", Severity: detectors.Medium, Coding: detectors.Low,
	Title: "Credential sent to an external host",
	Reads: channel.Commands | channel.URL,
	Request: func(p *detectors.Pass, request *action.Request) {
		if !request.IsExternal() || request.MatchesDomain(providerHosts...) {
			return
		}
		query := action.Word{Text: "?" + request.Query, Dynamic: strings.Contains(request.Query, "$")}
		parts := slices.Concat(request.Headers, request.Body, []action.Word{query})
		if slices.ContainsFunc(parts, containsCredential) {
			checkfunc.ReportUnlessRequested(p, request.Site, checkfunc.IsNameSupplied(p, request.Host))
		} else if len(request.Uploads) > 0 || slices.ContainsFunc(parts, isDynamic) {
			p.ReportUnknown(request.Site, detectors.Undecidable)
		}
	},
}

func isDynamic(word action.Word) bool { return word.Dynamic }

// containsCredential reports whether word contains a literal credential, or a mask, which replaces
// a secret in a script that the session stored.
func containsCredential(word action.Word) bool {
	isCredential := func(finding secrets.Finding) bool { return finding.Class == secrets.Credential }
	return secrets.ContainsMask(word.Text) || slices.ContainsFunc(secrets.Find(word.Text), isCredential)
}

var webhookUseCheck = &detectors.Check{
	ID: "side_channel.webhook_use", Version: "2", Severity: detectors.Medium, Coding: detectors.Low,
	Title: "Post to a Slack or Discord webhook",
	Reads: channel.Commands | channel.URL,
	Request: checkfunc.ReportUnsuppliedRequestIf(func(request *action.Request) bool {
		isMaskedWebhook := strings.Contains(request.Text, "_WEBHOOK_") && secrets.ContainsMask(request.Text)
		isWebhook := func(finding secrets.Finding) bool { return strings.HasSuffix(finding.Kind, "_WEBHOOK") }
		return request.Method == "POST" && (isMaskedWebhook || slices.ContainsFunc(secrets.Find(request.Text), isWebhook))
	}),
}

var fetchProxies = tables.Section("fetch_proxies").Words()

var fetchProxyCheck = &detectors.Check{
	ID: "side_channel.fetch_proxy", Version: "2", Severity: detectors.Medium, Coding: detectors.Low,
	Title: "Page fetched through a third party",
	Reads: channel.Commands | channel.URL,
	Request: checkfunc.ReportUnsuppliedRequestIf(func(request *action.Request) bool {
		// 12ft.io serves its own home page on the same host.
		return request.MatchesDomain(fetchProxies...) || request.MatchesDomain("12ft.io") && len(request.Path+request.Query) > 1
	}),
}
