package pii

import (
	"net/netip"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// isPersonalIP reports whether address is a public IP address that is not in common use as an example.
func isPersonalIP(address string) bool {
	return netloc.ClassifyIP(address) == netloc.PublicIP && !loadWords().wellKnownAddresses[address]
}

// matchIPv4 matches the four dotted numbers in s.Text[start:end], unless they are a version.
func matchIPv4(s *search.State, start, end int) {
	text := s.Text
	address := text[start:end]
	if isPartOfLongerToken(text, start, end) || strings.HasSuffix(address, ".0") || !isPersonalIP(address) {
		return
	}
	before := lex.LineBefore(text, start, 24)
	if match.ContainsAnyFold(lex.Before(before, len(before), 14), "version") {
		return
	}
	hasPort := lex.ByteAt(text, end) == ':' && lex.Digit.HasAt(text, end+1)
	hasNetworkContext := hasPort || strings.HasSuffix(before, "://") || lex.HasNamePart(before, loadWords().networkWords)
	if hasNetworkContext || !looksLikeVersion(address) && !precedesVersion(before) {
		s.Add(start, end, finding.KindIP, finding.Personal, "")
	}
}

// isPartOfLongerToken reports whether the address in text[start:end] continues a word or has a suffix
// other than the end of an address range.
func isPartOfLongerToken(text string, start, end int) bool {
	hasPrefix := !lex.StartsWord(text, start) || lex.ByteAt(text, start-1) == '.' && lex.Word.HasAt(text, start-2)
	if hasPrefix || lex.Word.HasAt(text, end) {
		return true
	}
	if !lex.IsOneOfAt(text, end, ".-+~") || !lex.Base62.HasAt(text, end+1) {
		return false
	}
	isRange := text[end] == '-' && strings.Count(text[end:(lex.Digit|lex.Dot).RunEnd(text, end+1)], ".") == 3
	return !isRange
}

// looksLikeVersion reports whether a valid IPv4 address has only small octets, has 0 as its second, or
// starts like an object identifier.
func looksLikeVersion(address string) bool {
	octets := netip.MustParseAddr(address).As4()
	hasSmallHead := octets[0] < 30 && octets[1] < 30
	hasSmallTail := octets[2] < 30 || octets[3] < 30 && octets[0] < 13
	if hasSmallHead && hasSmallTail {
		return true
	}
	return octets[1] == 0 || octets[0] <= 2 && octets[1] <= 5
}

// precedesVersion reports whether before ends like name==, name-, Name/ or "release ".
func precedesVersion(before string) bool {
	n := len(before)
	endsPackageName := lex.IsOneOfAt(before, n-1, "-/") && lex.Letter.HasAt(before, n-2)
	return endsPackageName || lex.HasAnySuffix(before, "==", ">=", "~=") || match.ContainsAnyFold(lex.Before(before, n, 10), "release", "build", "section")
}

// matchIPv6 matches the address whose first group begins at start.
func matchIPv6(s *search.State, start int) {
	const maxAddressLen = 40
	text := s.Text
	if !lex.StartsWord(text, start) || followsHexGroup(text, start) {
		return
	}
	end := start
	for end-start < maxAddressLen && (lex.Hex.HasAt(text, end) || lex.ByteAt(text, end) == ':') {
		end++
	}
	address := strings.TrimRight(text[start:end], ":")
	if !lex.Word.HasAt(text, end) && strings.Count(address, ":") >= 3 && isPersonalIP(address) {
		s.Add(start, start+len(address), finding.KindIP, finding.Personal, "")
	}
}

// followsHexGroup reports whether start follows hexadecimal digits and a colon, and not a label such as "source:".
func followsHexGroup(text string, start int) bool {
	colon := start - 1
	return lex.ByteAt(text, colon) == ':' && lex.Hex.HasAt(text, colon-1) && lex.Hex.MatchesAll(text[lex.Word.RunStart(text, colon, 8):colon])
}
