package pii

import (
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// matchEmail matches the address whose @ is at offset atSign.
func matchEmail(s *search.State, atSign int) {
	const maxDomainLen = 255
	text := s.Text
	if !lex.Word.HasAt(text, atSign-1) || !lex.Base62.HasAt(text, atSign+1) {
		return
	}
	start := findLocalPartStart(text, atSign)
	domainEnd := (lex.Base62 | lex.Hyphen | lex.Dot).RunEndMax(text, atSign+1, maxDomainLen)
	domain := strings.TrimRight(text[atSign+1:domainEnd], ".-")
	end := atSign + 1 + len(domain)
	if start < atSign && isPersonalMailbox(text[start:atSign], strings.ToLower(domain)) && !isRemoteOrCode(text, start, end) {
		s.Add(start, end, finding.KindEmail, finding.Personal, "")
	}
}

// findLocalPartStart returns the start of the local part that ends at atSign.
func findLocalPartStart(text string, atSign int) int {
	const maxLocalLen = 64
	start := lex.Dotted.WordStart(text, atSign, maxLocalLen)
	if lex.ByteAt(text, start-1) == '+' && lex.Word.HasAt(text, start-2) {
		start = lex.Dotted.WordStart(text, start-1, maxLocalLen)
	}
	if i := strings.LastIndex(text[start:atSign], ".."); i >= 0 {
		start += i
	}
	followsPercent := lex.ByteAt(text, start-1) == '%' && atSign-start > 2
	if followsPercent && lex.Digit.Has(text[start]) && lex.Hex.Has(text[start+1]) {
		start += 2
	}
	return min((lex.Hyphen|lex.Dot).RunEnd(text, start), atSign)
}

// isRemoteOrCode reports whether text[start:end] is user@host in a URL or before a path, or an expression in code.
func isRemoteOrCode(text string, start, end int) bool {
	before := text[lex.Unquoted.RunStart(text, start, 200):start]
	if _, authority, ok := strings.Cut(before, "://"); ok && !strings.ContainsAny(authority, "/?,") {
		return true
	}
	switch lex.ByteAt(text, end) {
	case '(', '_':
		return true
	case ':':
		return lex.IsOneOfAt(text, end+1, "/~") || strings.Contains(text[end:lex.TokenChar.RunEnd(text, end+1)], "/")
	}
	return false
}

// isPersonalMailbox reports whether local@domain may belong to a person. domain is in lower case.
func isPersonalMailbox(local, domain string) bool {
	if !isMailDomain(local, domain) || local == "git" || match.ContainsAnyFold(local, loadWords().automatedMailboxes...) {
		return false
	}
	isSampleDomain := lex.HasAnyPrefix(domain, "example.", "test.") || strings.Contains(domain, ".example.") || domain == "domain.com"
	return !isSampleDomain || !isSampleLocalPart(local)
}

// isMailDomain reports whether domain is a host name rather than a file or field name. For an
// ambiguous top-level domain, a local part such as first.last decides.
func isMailDomain(local, domain string) bool {
	words, lastDot := loadWords(), strings.LastIndexByte(domain, '.')
	if lastDot < 1 || words.algorithmDomains[domain] {
		return false
	}
	tld := domain[lastDot+1:]
	switch {
	case words.privateTLDs[tld], lex.ContainsAny(domain, ".co.", ".com."):
		return true
	case words.ambiguousTLDs[tld]:
		return strings.Contains(domain, ".ac.") || len(local) >= 5 && strings.Contains(local, ".")
	}
	_, isICANN := publicsuffix.PublicSuffix("a." + tld)
	return isICANN
}

// isSampleLocalPart reports whether every word of local is short, common or a placeholder.
func isSampleLocalPart(local string) bool {
	for word := range lex.SplitName(local) {
		isPlaceholder := heuristic.IsPlaceholderWord(word) || lex.ContainsAny(word, loadWords().sampleMailboxMarkers...)
		if len(word) > 3 && !isPlaceholder && !heuristic.IsCommonWord(word) {
			return false
		}
	}
	return true
}
