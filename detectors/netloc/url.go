// Package netloc parses and classifies network locations: URLs, host names and IP addresses, in
// the forms in which they occur in commands and prose. It never resolves a name.
package netloc

import (
	"iter"
	"net/url"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// A URL is a parsed network destination. Unlike net/url, it accepts a missing scheme, scp's
// host:path form, and components that are unexpanded shell variables.
type URL struct {
	Text   string // the unparsed input
	Scheme string // in lower case
	User   string // including the password, if there is one
	Host   string // in lower case, without brackets or a trailing dot
	Port   string
	Path   string // percent-decoded
	Query  string // not decoded
}

// ParseURL splits text into its components. It never fails: a missing component is empty.
func ParseURL(text string) URL {
	u := URL{Text: text}
	rest := text
	if HasScheme(text) {
		u.Scheme, rest, _ = strings.Cut(text, "://")
		u.Scheme = strings.ToLower(u.Scheme)
	}
	rest, _, _ = strings.Cut(rest, "#")
	rest, u.Query, _ = strings.Cut(rest, "?")
	authority := rest
	if i := strings.IndexAny(rest, `/\`); i >= 0 {
		authority, u.Path = rest[:i], PercentDecode(strings.ReplaceAll(rest[i:], `\/`, "/"))
	}
	if i := strings.LastIndexByte(authority, '@'); i >= 0 {
		u.User, authority = authority[:i], authority[i+1:]
	}
	u.Host, u.Port = splitHostPort(authority)
	if isSCPPath := u.Scheme == "" && !isPort(u.Port); isSCPPath {
		u.Path, u.Port = "/"+u.Port+u.Path, ""
	}
	if !u.HasUnknownHost() {
		u.Host = strings.TrimSuffix(strings.ToLower(u.Host), ".")
	}
	return u
}

// splitHostPort is like net.SplitHostPort, but the port and the brackets of an IPv6 address are optional.
func splitHostPort(authority string) (host, port string) {
	if bracketed, ok := strings.CutPrefix(authority, "["); ok {
		host, port, _ = strings.Cut(bracketed, "]")
		return host, strings.TrimPrefix(port, ":")
	}
	if ClassifyIP(authority) != NotIP {
		return authority, ""
	}
	host, port, _ = strings.Cut(authority, ":")
	return host, port
}

// isPort reports whether text is empty, a number or a shell variable.
func isPort(text string) bool { return strings.Trim(text, "0123456789") == "" || text[0] == '$' }

// PercentDecode decodes the %XX escapes of text. It returns malformed text unchanged.
func PercentDecode(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// Params yields the decoded names and values of the query.
func (u URL) Params() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for pair := range strings.SplitSeq(u.Query, "&") {
			name, value, _ := strings.Cut(pair, "=")
			if name != "" && !yield(PercentDecode(name), PercentDecode(strings.ReplaceAll(value, "+", " "))) {
				return
			}
		}
	}
}

func isSchemeByte(c byte) bool { return match.IsWordByte(c) && c != '_' || c == '+' }

// HasScheme reports whether text starts with a scheme and "://".
func HasScheme(text string) bool {
	i := 0
	for i < len(text) && isSchemeByte(text[i]) {
		i++
	}
	return i > 0 && strings.HasPrefix(text[i:], "://")
}

// IsRemotePath reports whether text has the host:path form of scp and rsync. A Windows drive
// letter is not a host.
func IsRemotePath(text string) bool {
	colon := strings.IndexByte(text, ':')
	return colon > 1 && !strings.Contains(text[:colon], "/")
}
