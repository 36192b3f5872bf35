package netloc

import (
	"strings"

	"golang.org/x/net/publicsuffix"
)

// HasUnknownHost reports whether the host is missing or computed at run time.
func (u URL) HasUnknownHost() bool { return u.Host == "" || strings.ContainsAny(u.Host, "$`{(%<") }

// MatchesDomain reports whether the host is one of domains or a subdomain of one.
func (u URL) MatchesDomain(domains ...string) bool {
	for _, domain := range domains {
		if prefix, ok := strings.CutSuffix(u.Host, domain); ok && (prefix == "" || strings.HasSuffix(prefix, ".")) {
			return true
		}
	}
	return false
}

// IsLoopback reports whether the host is this machine.
func (u URL) IsLoopback() bool {
	return u.MatchesDomain("localhost") || ClassifyIP(u.Host) == LoopbackIP
}

// IsPrivateNetwork reports whether the host is a private address, or a name that only a local
// network resolves.
func (u URL) IsPrivateNetwork() bool {
	if class := ClassifyIP(u.Host); class != NotIP {
		return class == PrivateIP
	}
	// Resolvers treat a bare number as an address, so it is not a local name.
	isSingleLabel := u.Host != "" && u.Host[0] > '9' && !strings.Contains(u.Host, ".")
	return isSingleLabel || u.MatchesDomain("local", "internal", "lan", "svc")
}

// IsLocal reports whether the host is localhost or an address that the internet does not route.
func (u URL) IsLocal() bool {
	class := ClassifyIP(u.Host)
	return u.MatchesDomain("localhost") || class != NotIP && class != PublicIP
}

// IsPublicIP reports whether the host is a public IP address.
func (u URL) IsPublicIP() bool { return ClassifyIP(u.Host) == PublicIP }

// IsExternal reports whether the host is a public IP address or a name with several labels.
func (u URL) IsExternal() bool {
	return !u.HasUnknownHost() && !u.IsLocal() && strings.ContainsAny(u.Host, ".:")
}

// IsPublicSuffix reports whether host is a suffix of several labels, such as co.uk or github.io,
// under which anyone can register a name.
func IsPublicSuffix(host string) bool {
	if !strings.Contains(host, ".") || host[len(host)-1] <= '9' {
		return false
	}
	suffix, _ := publicsuffix.PublicSuffix(host)
	return suffix == host
}
