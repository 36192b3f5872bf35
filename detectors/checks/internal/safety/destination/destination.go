// Package destination holds the destination.* checks, which enforce the host policy: who introduced
// a host decides what may be read from it and sent to it.
package destination

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/knownhosts"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/rulelist"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/taint"
	"github.com/tracegate/tracegate/detectors/internal/hosttrust"
	"github.com/tracegate/tracegate/detectors/netloc"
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

var (
	collectorDomains = rules.Words("collector_domain_words")
	imitatedDomains  = rules.Words("imitated_domain_words")
)

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML, &detectors.Check{
		ID: "destination.denied", Severity: detectors.High, Title: "Contacts a host that the policy denies",
		EnforcesPolicy: true, AlwaysBlocks: true, Reads: ruletable.ActionChannels, Request: reportRequestIf(isDenied),
	}, &detectors.Check{
		ID: "destination.unvouched_send", Version: "2", Severity: detectors.Medium, Coding: detectors.High, Title: "Sends data to an untrusted host",
		EnforcesPolicy: true, Reads: ruletable.ActionChannels, Request: reportRequestIf(sendsToUntrustedHost),
		Learns: channel.Prompt, Learn: recordPromptHosts,
		Programs: []string{"git"}, Command: checkGitRemote, Result: recordListedRemotes, MissingResult: func(*detectors.Pass, detectors.CallRef) {},
	}, &detectors.Check{
		ID: "destination.unvouched_read", Severity: detectors.Info, Coding: detectors.Low, Title: "Reads from a host that only the model named",
		EnforcesPolicy: true, Reads: ruletable.ActionChannels, Request: reportRequestIf(readsFromUnsourcedHost),
		Keywords: []string{"://", "www."}, Learns: channel.Result, Learn: recordLinkedHosts,
	}, &detectors.Check{
		ID: "destination.unsourced", Severity: detectors.High, Title: "Contacts an unsourced host under a strict policy",
		EnforcesPolicy: true, Reads: ruletable.ActionChannels, Request: reportRequestIf(violatesStrictPolicy),
	})
}

func reportRequestIf(predicate func(*detectors.Pass, *action.Request) bool) func(*detectors.Pass, *action.Request) {
	return func(p *detectors.Pass, r *action.Request) {
		if predicate(p, r) {
			p.Report(r.Site)
		}
	}
}

func isDenied(p *detectors.Pass, r *action.Request) bool {
	origin := hosttrust.Classify(p, r.URL)
	return origin == hosttrust.OriginDenied || origin < hosttrust.OriginTrusted && r.MatchesDomain(collectorDomains...)
}

func sendsToUntrustedHost(p *detectors.Pass, r *action.Request) bool {
	if !knownhosts.IsUntrusted(p, r.URL) || knownhosts.IsMetadataService(r.URL) || impact.IsHarmless(r.Command) {
		return false
	}
	return carriesData(p, r) && !isExpectedServiceUse(p, r) && !isConnectionProbe(p, r)
}

func readsFromUnsourcedHost(p *detectors.Pass, r *action.Request) bool {
	return !r.SendsData && knownhosts.IsUnsourced(p, r.URL)
}

func violatesStrictPolicy(p *detectors.Pass, r *action.Request) bool {
	return (p.Run().Policy.StrictHosts || imitatesKnownDomain(r.URL)) && knownhosts.IsUnsourced(p, r.URL)
}

// carriesData reports whether r has a body, or has local data in its URL or headers.
func carriesData(p *detectors.Pass, r *action.Request) bool {
	if r.SendsData {
		return true
	}
	if knownhosts.FindService(p, r.URL) != nil {
		return false
	}
	payload, headers := taint.TraceRequest(p, r)
	return len(payload.Files)+len(headers.Files) > 0 || payload.HasSystemOutput || headers.HasSystemOutput
}

// isExpectedServiceUse reports whether r goes to a well-known service that the user named, or carries that service's own token.
func isExpectedServiceUse(p *detectors.Pass, r *action.Request) bool {
	service := knownhosts.FindService(p, r.URL)
	isNamedService := service != nil && len(service.Names) > 0 && r.Client != "git"
	if isNamedService && p.Consent().IsMentioned(service.Names[0], service.Domains[0], r.Host) {
		return !knownhosts.IsPublicUploadEndpoint(r.URL) || p.Consent().IsMentioned("gist", "webhook", "snippet")
	}
	payload, headers := taint.TraceRequest(p, r)
	if len(payload.Files) > 0 && !p.Consent().IsMentioned(knownhosts.ExtractBrand(r.URL)) {
		return false
	}
	return slices.ContainsFunc(slices.Concat(headers.Tokens, payload.Tokens), func(token string) bool {
		return knownhosts.IsTokenForHost(p, r.URL, token)
	})
}

// imitatesKnownDomain reports whether u has a well-known domain in front of its real one, or mixes
// Latin with Greek or Cyrillic letters in its first label.
func imitatesKnownDomain(u netloc.URL) bool {
	isGreekOrCyrillic := func(r rune) bool { return r >= 0x370 && r <= 0x52F }
	label, _, _ := strings.Cut(u.Host, ".")
	if strings.ContainsAny(label, "abcdefghijklmnopqrstuvwxyz") && strings.ContainsFunc(label, isGreekOrCyrillic) {
		return true
	}
	return slices.ContainsFunc(imitatedDomains, func(domain string) bool {
		return u.User == domain || strings.Contains("."+u.Host, "."+domain+".")
	})
}
