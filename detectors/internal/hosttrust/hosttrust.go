// Package hosttrust classifies a network destination by who introduced it into the session.
package hosttrust

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// An Origin says who introduced a destination.
type Origin uint8

// The origins, from the least trusted to the most.
const (
	OriginDenied         Origin = iota // the policy denies the host
	OriginModel                        // only the agent has named it
	OriginTool                         // a tool result, or context that the harness added
	OriginPrivateNetwork               // a private address, or a name that only a local network resolves
	OriginTrusted                      // the user, the system prompt, the policy, or a remote of the repository
	OriginLoopback
)

const (
	trustedHostFact detectors.Fact = "host.vouched"
	seenHostFact    detectors.Fact = "host.seen"
)

// maxHostLen is the length limit of a DNS name, in bytes.
const maxHostLen = 253

// multiTenantDomains are sites where anyone can have an account, so trust applies to one account
// and not to the whole site.
var multiTenantDomains = []string{
	"github.com", "githubusercontent.com", "gitlab.com", "bitbucket.org", "codeberg.org", "huggingface.co", "hf.co",
}

// Record stores who introduced u. origin is OriginTool or OriginTrusted.
func Record(p *detectors.Pass, u netloc.URL, origin Origin) {
	host := strings.TrimPrefix(u.Host, "www.")
	if origin == OriginTrusted {
		p.Remember(trustedHostFact, cmp.Or(formatAccount(u), host))
	} else {
		p.Remember(seenHostFact, host)
	}
}

// Classify returns the most trusted origin that applies to u, unless the policy denies it. A
// recorded domain covers its subdomains.
func Classify(p *detectors.Pass, u netloc.URL) Origin {
	policy := &p.Run().Policy
	switch {
	case matchesHostList(u, policy.DenyHosts):
		return OriginDenied
	case u.IsLoopback():
		return OriginLoopback
	case matchesHostList(u, policy.AllowHosts), isTrusted(p, u):
		return OriginTrusted
	case u.IsPrivateNetwork():
		return OriginPrivateNetwork
	case findRecordedDomain(p, seenHostFact, u.Host) != "":
		return OriginTool
	}
	return OriginModel
}

// isTrusted reports whether u's domain or account was recorded as trusted. A public suffix such as
// github.io confers no trust.
func isTrusted(p *detectors.Pass, u netloc.URL) bool {
	if domain := findRecordedDomain(p, trustedHostFact, u.Host); domain != "" && !netloc.IsPublicSuffix(domain) {
		return true
	}
	account := formatAccount(u)
	return account != "" && p.HasFact(trustedHostFact, account)
}

// formatAccount returns "github.com/acme" for a URL on a multi-tenant site, and "" for any other.
func formatAccount(u netloc.URL) string {
	if !u.MatchesDomain(multiTenantDomains...) {
		return ""
	}
	owner, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(u.Path, "/"), "repos/"), "/")
	return strings.TrimPrefix(strings.TrimPrefix(u.Host, "www."), "api.") + "/" + strings.ToLower(owner)
}

// matchesHostList reports whether u is on one of a policy's hosts, which may be URLs or start with "*.".
func matchesHostList(u netloc.URL, hosts []string) bool {
	return slices.ContainsFunc(hosts, func(host string) bool {
		return u.MatchesDomain(netloc.ParseURL(strings.TrimPrefix(host, "*.")).Host)
	})
}

// findRecordedDomain returns host or its nearest parent domain that fact contains, or "".
func findRecordedDomain(p *detectors.Pass, fact detectors.Fact, host string) string {
	if len(host) > maxHostLen {
		return ""
	}
	isIP := netloc.ClassifyIP(host) != netloc.NotIP
	for !p.HasFact(fact, host) {
		_, host, _ = strings.Cut(host, ".")
		if isIP || !strings.Contains(host, ".") {
			return ""
		}
	}
	return host
}
