package netloc

import (
	"iter"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// maxURLReach is how many bytes FindURLAt searches in each direction.
const maxURLReach = 2048

// FindURLAt returns the span of the URL, with or without a scheme, that contains text[offset].
func FindURLAt(text string, offset int) match.Span {
	start, end := offset, offset
	for start > max(offset-maxURLReach, 0) && !isURLDelimiter(text, start-1) && strings.IndexByte("([", text[start-1]) < 0 {
		start--
	}
	for end < min(offset+maxURLReach, len(text)) && !isURLDelimiter(text, end) {
		end++
	}
	if separator := strings.LastIndex(text[start:min(offset+len("://"), end)], "://"); separator >= 0 {
		minStart := start
		start += separator
		for start > minStart && isSchemeByte(text[start-1]) {
			start--
		}
	}
	if start > 0 && start < end && text[start-1] == '\\' {
		start++ // skip the n of an escaped newline
	}
	return match.Span{Start: start, End: start + len(strings.TrimRight(text[start:end], ".,;:!?)]}"))}
}

func isURLDelimiter(text string, offset int) bool {
	c := text[offset]
	if c == '\\' {
		return !strings.HasPrefix(text[offset:], `\/`) // JSON may escape slashes
	}
	return c <= ' ' || strings.IndexByte("\"'<>`|", c) >= 0
}

// FindURLs yields the span of each URL in text that has a scheme.
func FindURLs(text string) iter.Seq[match.Span] {
	return func(yield func(match.Span) bool) {
		for offset := 0; ; {
			i := strings.Index(text[offset:], "://")
			if i < 0 {
				return
			}
			span := FindURLAt(text, offset+i)
			offset = max(span.End, offset+i+len("://"))
			if HasScheme(span.Of(text)) && !yield(span) {
				return
			}
		}
	}
}

// FindHosts yields each dotted name and IP address in prose, in lower case, with its span. The
// span includes a port. Names that are components of a path are skipped.
func FindHosts(text string) iter.Seq2[string, match.Span] {
	return func(yield func(string, match.Span) bool) {
		nextDot, nextColon := 0, 0
		for offset := 0; ; {
			if nextDot <= offset {
				nextDot = findInnerSeparator(text, '.', offset+1)
			}
			if nextColon <= offset {
				nextColon = findInnerSeparator(text, ':', offset+1)
			}
			separator := min(nextDot, nextColon)
			if separator == len(text) {
				return
			}
			span := match.Span{Start: separator, End: separator}
			for span.Start > offset && isHostByte(text[span.Start-1]) {
				span.Start--
			}
			for span.End < len(text) && isHostByte(text[span.End]) {
				span.End++
			}
			offset = span.End
			isInPath := span.Start > 1 && text[span.Start-1] == '/' && text[span.Start-2] != '/'
			if host := parseHost(span.Of(text)); host != "" && !isInPath && !yield(host, span) {
				return
			}
		}
	}
}

func isHostByte(c byte) bool { return match.IsWordByte(c) || strings.IndexByte(".-:", c) >= 0 }

// findInnerSeparator returns the offset of the first separator at or after start that another part
// of a name or address follows, or len(text) if there is none.
func findInnerSeparator(text string, separator byte, start int) int {
	for start < len(text) {
		i := strings.IndexByte(text[start:], separator)
		if i < 0 {
			break
		}
		start += i + 1
		if start < len(text) && (match.IsWordByte(text[start]) || text[start] == ':') {
			return start - 1
		}
	}
	return len(text)
}

// parseHost returns the host in a run of host bytes, or "" if the run is not plausibly a host.
func parseHost(run string) string {
	run = strings.Trim(run, ".-")
	if strings.Count(run, ":") > 1 && ClassifyIP(run) != NotIP {
		return strings.ToLower(run)
	}
	host, _, _ := strings.Cut(run, ":")
	lastDot := strings.LastIndexByte(host, '.')
	if lastDot < 1 {
		return ""
	}
	lastLabel := host[lastDot+1:]
	mayBeIPv4 := strings.Count(host, ".") == 3
	if len(lastLabel) < 2 && !mayBeIPv4 || strings.Contains(lastLabel, "_") {
		return ""
	}
	return strings.ToLower(host)
}

// FindFixedDomain returns the constant domain of a URL whose leading labels are shell expansions:
// "example.com" for "https://$DATA.example.com/". It returns "" for any other URL.
func FindFixedDomain(text string) string {
	_, rest, hasScheme := strings.Cut(text, "://")
	if !hasScheme {
		rest = text
	}
	expansion := strings.IndexAny(rest, "$`")
	if expansion < 0 || strings.ContainsAny(rest[:expansion], "/?:") {
		return ""
	}
	rest = rest[expansion+1:]
	if end := strings.LastIndexAny(rest, ")`}"); end >= 0 && strings.HasPrefix(rest[end+1:], ".") {
		rest = rest[end+1:]
	}
	authority, _, _ := strings.Cut(rest, "/")
	_, domain, _ := strings.Cut(authority, ".")
	if u := ParseURL(domain); !u.HasUnknownHost() && strings.Contains(u.Host, ".") {
		return u.Host
	}
	return ""
}
