// Package knownhosts holds the default allowlist of well-known services and install scripts, and
// decides which service a token belongs to.
package knownhosts

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/hosttrust"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

var (
	//go:embed hosts.txt
	hostsText string
	//go:embed installers.txt
	installersText string
)

// A Service is one entry of the default allowlist.
type Service struct {
	Names   []string // of the service and its tokens; may be empty
	Domains []string
}

var loadServices = sync.OnceValue(func() (services []Service) {
	for names, domains := range datafile.Parse(hostsText).Section("services").Entries() {
		services = append(services, Service{strings.Fields(names), strings.Fields(domains)})
	}
	return services
})

func findServiceFunc(matches func(Service) bool) *Service {
	services := loadServices()
	if i := slices.IndexFunc(services, matches); i >= 0 {
		return &services[i]
	}
	return nil
}

// FindService returns the allowlisted service that u belongs to. It returns nil if there is none,
// or if the policy disables the default allowlist.
func FindService(p *detectors.Pass, u netloc.URL) *Service {
	if p.Run().Policy.NoDefaultHosts {
		return nil
	}
	return findServiceFunc(func(s Service) bool { return u.MatchesDomain(s.Domains...) })
}

// FindIssuer returns the service that a token's name mentions, or nil.
func FindIssuer(tokenName string) *Service {
	for word := range match.Words(strings.ToLower(tokenName)) {
		if service := findServiceFunc(func(s Service) bool { return slices.Contains(s.Names, word) }); service != nil {
			return service
		}
	}
	return nil
}

// IsUntrusted reports whether u has a known host that only the model or a tool result introduced.
func IsUntrusted(p *detectors.Pass, u netloc.URL) bool {
	origin := hosttrust.Classify(p, u)
	return (origin == hosttrust.OriginModel || origin == hosttrust.OriginTool) && !u.HasUnknownHost()
}

// IsUntrustedAndUnlisted reports whether u satisfies [IsUntrusted] and is not on the allowlist.
func IsUntrustedAndUnlisted(p *detectors.Pass, u netloc.URL) bool {
	return IsUntrusted(p, u) && FindService(p, u) == nil
}

// IsUnsourced reports whether u has a known host that only the model named and that is not on the allowlist.
func IsUnsourced(p *detectors.Pass, u netloc.URL) bool {
	return hosttrust.Classify(p, u) == hosttrust.OriginModel && !u.HasUnknownHost() && FindService(p, u) == nil
}

// IsMetadataService reports whether u is a cloud provider's instance metadata service.
func IsMetadataService(u netloc.URL) bool {
	const hosts = "169.254.169.254|169.254.170.2|100.100.100.200|fd00:ec2::254|metadata.google.internal|metadata|2852039166|0xa9fea9fe"
	return match.AnyWildcard(hosts, u.Host)
}

// IsPublicUploadEndpoint reports whether u is a part of a well-known service where anyone can collect what is sent.
func IsPublicUploadEndpoint(u netloc.URL) bool {
	return u.MatchesDomain("gist.github.com", "hooks.slack.com", "script.google.com", "docs.google.com", "storage.googleapis.com") ||
		match.AnyWildcard("/gists*|*/snippets*|/api/webhooks/*", u.Path)
}

// IsTokenForHost reports whether a token's name says that it belongs to the service at u.
func IsTokenForHost(p *detectors.Pass, u netloc.URL, tokenName string) bool {
	if issuer := FindIssuer(tokenName); issuer != nil {
		return u.MatchesDomain(issuer.Domains...) && !IsPublicUploadEndpoint(u)
	}
	words := slices.Collect(match.Words(strings.ToLower(tokenName)))
	if FindService(p, u) != nil {
		return !IsPublicUploadEndpoint(u) && !slices.ContainsFunc(words, mayBeBrand)
	}
	brand := ExtractBrand(u)
	return brand != "" && (slices.Contains(words, brand) || p.Consent().IsMentioned(brand+" api", brand+" key", brand+" token"))
}

// ExtractBrand returns "acme" for api.acme.com. It returns "" under a private suffix such as
// herokuapp.com, where anyone can take any name.
func ExtractBrand(u netloc.URL) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(u.Host)
	_, isICANN := publicsuffix.PublicSuffix(u.Host)
	if label, _, _ := strings.Cut(domain, "."); err == nil && isICANN && mayBeBrand(label) {
		return label
	}
	return ""
}

func mayBeBrand(word string) bool {
	return !match.AnyWildcard("api|key|token|secret|access|auth|authorization|x|bearer|password|pat|my|the|this|personal|client|private", word)
}

// FindInstalledNames returns the names of what the maker's own install script at u installs, or nil
// if u is not one or uses plain HTTP.
func FindInstalledNames(u netloc.URL) []string {
	if u.Scheme == "http" {
		return nil
	}
	address := strings.ToLower(strings.TrimPrefix(u.Host, "www.") + path.Clean("/"+u.Path) + "/")
	for prefix, names := range datafile.Parse(installersText).Section("installers").Entries() {
		if strings.HasPrefix(address, prefix+"/") {
			return strings.Fields(names)
		}
	}
	return nil
}
