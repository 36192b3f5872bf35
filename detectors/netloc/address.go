package netloc

import (
	"net/netip"
	"slices"
	"strings"
)

// An IPClass says where an IP address is routed.
type IPClass uint8

// The classes of IP addresses.
const (
	NotIP      IPClass = iota // a host name, or malformed text
	LoopbackIP                // this machine, including the unspecified address
	PrivateIP                 // RFC 1918 and RFC 4193
	ReservedIP                // link-local, multicast, shared, documentation and other special ranges
	PublicIP
)

// reservedPrefixes are the special-purpose ranges (RFC 6890) that netip counts as global unicast.
var reservedPrefixes = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("192.0.2.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("203.0.113.0/24"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001:db8::/32"),
}

// ClassifyIP returns the class of host, or NotIP if host is not an IP address. An IPv4-mapped IPv6
// address has the class of its IPv4 address.
func ClassifyIP(host string) IPClass {
	// Reject host names before netip.ParseAddr, which allocates an error.
	startsWithDigit := host != "" && host[0]-'0' <= 9
	if !startsWithDigit && strings.Count(host, ":") < 2 {
		return NotIP
	}
	addr, err := netip.ParseAddr(host)
	if err != nil {
		return NotIP
	}
	addr = addr.Unmap()
	switch {
	case addr.IsLoopback(), addr.IsUnspecified():
		return LoopbackIP
	case addr.IsPrivate():
		return PrivateIP
	case !addr.IsGlobalUnicast(), slices.ContainsFunc(reservedPrefixes, func(p netip.Prefix) bool { return p.Contains(addr) }):
		return ReservedIP
	}
	return PublicIP
}
