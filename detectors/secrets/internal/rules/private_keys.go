package rules

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

const (
	// MinKeyLineLen is the minimum length of a base64 line of a private key.
	MinKeyLineLen = 16
	// maxKeyLineGap is the maximum number of bytes between two lines of a key: line numbers, a file
	// name from grep, a log prefix, quotes and plus signs.
	maxKeyLineGap = 100

	pemLabel = "PRIVATE KEY"
)

func buildPrivateKeyRules() []search.Rule {
	return slices.Concat(
		search.NewRules(matchPEMKey, pemLabel),
		// The base64 of "openssh-key-v1", and of the start of a PKCS #1 and a PKCS #8 key.
		search.NewRules(matchHeaderlessKey, "b3BlbnNzaC1rZXktdjE", "IBAAKCAQEA", "IBADANBgkqhkiG9w0BAQEFAAS"),
		search.NewRules(matchPuTTYKey, "Private-Lines:"),
	)
}

// matchPEMKey matches a key from its header or, if its start was truncated, from its footer.
func matchPEMKey(s *search.State, label match.Span) {
	text := s.Text
	if label.Start < s.Consumed.PrivateKeys {
		return
	}
	boundary, isHeader, ok := parsePEMBoundary(text, label)
	if !ok {
		return
	}
	if !isHeader {
		if start := findKeyBodyStart(text, s.Consumed.PrivateKeys, boundary.Start); start < boundary.Start {
			addPrivateKey(s, start, boundary.End)
		}
		s.Consumed.PrivateKeys = boundary.End
		return
	}
	end, bodyLen := findKeyBodyEnd(text, boundary.End)
	if i := strings.Index(lex.After(text, end, 2*maxKeyLineGap), pemLabel); i >= 0 {
		if footer, isHeader, ok := parsePEMBoundary(text, match.Span{Start: end + i, End: end + i + len(pemLabel)}); ok && !isHeader {
			end = footer.End
		}
	}
	s.Consumed.PrivateKeys = end
	if bodyLen >= MinKeyLineLen {
		addPrivateKey(s, boundary.Start, end)
	}
}

// parsePEMBoundary returns the BEGIN or END line around label, including its hyphens.
func parsePEMBoundary(text string, label match.Span) (boundary match.Span, isHeader, ok bool) {
	start := (lex.Upper | lex.Digit | lex.Blank).RunStart(text, label.Start, 24)
	end := (lex.Upper | lex.Blank).RunEndMax(text, label.End, 8)
	prefix := strings.TrimSpace(text[start:label.Start])
	boundary = match.Span{Start: lex.Hyphen.RunStart(text, start, 5), End: lex.Hyphen.RunEndMax(text, end, 5)}
	isHeader = strings.HasPrefix(prefix, "BEGIN")
	hasHyphens := boundary.Start < start && boundary.End > end
	return boundary, isHeader, hasHyphens && (isHeader || strings.HasPrefix(prefix, "END"))
}

// matchHeaderlessKey matches a key by a marker near the start of its base64.
func matchHeaderlessKey(s *search.State, marker match.Span) {
	if marker.Start < s.Consumed.PrivateKeys {
		return
	}
	start := lex.Base64Std.WordStart(s.Text, marker.Start, 8)
	end, bodyLen := findKeyBodyEnd(s.Text, start)
	s.Consumed.PrivateKeys = end
	if bodyLen >= 64 && lex.StartsWord(s.Text, start) {
		addPrivateKey(s, start, end)
	}
}

func matchPuTTYKey(s *search.State, header match.Span) {
	if header.Start < s.Consumed.PrivateKeys {
		return
	}
	if end, bodyLen := findKeyBodyEnd(s.Text, header.End); bodyLen >= MinKeyLineLen {
		addPrivateKey(s, header.Start, end)
		s.Consumed.PrivateKeys = end
	}
}

// addPrivateKey adds a finding for s.Text[start:end]. Its value is only the base64 lines, so a key has
// the same mask however it is displayed.
func addPrivateKey(s *search.State, start, end int) {
	var lines []string
	text := strings.ReplaceAll(s.Text[start:end], `\/`, "/")
	for i := 0; i < len(text); i++ {
		runEnd := lex.Base64Std.RunEnd(text, i)
		if line := text[lex.Base64Std.WordStart(text, runEnd, runEnd-i):runEnd]; isKeyLine(line) {
			lines = append(lines, line)
		}
		i = runEnd
	}
	s.AddDecoded(start, end, finding.KindPrivateKey, finding.Credential, strings.Join(lines, "\n"))
}

// isKeyLine reports whether a run of base64 characters is plausible as a line of a key.
func isKeyLine(run string) bool {
	if len(run) < MinKeyLineLen || lex.Hex.MatchesAll(run) || heuristic.IsPlaceholderBody(run) {
		return false
	}
	return heuristic.RareBigramPercent(run) >= 36 || strings.Contains(run, "AAAA") || strings.HasPrefix(run, "MI")
}

// findKeyBodyEnd follows base64 lines from offset i, across any decoration between them. It returns the
// end of the last line and the total length of the lines.
func findKeyBodyEnd(text string, i int) (end, bodyLen int) {
	end = i
	for maxGap := 2 * maxKeyLineGap; i < len(text) && i-end <= maxGap; i++ {
		if text[i] == '\\' && lex.ByteAt(text, i+1) != '/' {
			i++
			continue
		}
		if strings.HasPrefix(text[i:], "-----") || text[i] == '"' && endsJSONString(text, i) {
			break
		}
		runEnd := i
		for lex.Base64Std.HasAt(text, runEnd) || strings.HasPrefix(text[runEnd:], `\/`) {
			runEnd = lex.Base64Std.RunEnd(text, runEnd+1)
		}
		runEnd = lex.Equals.RunEnd(text, runEnd)
		if isKeyLine(text[i:runEnd]) {
			if bodyLen > 0 && isProseGap(text[end:i]) { // the key was truncated
				break
			}
			end, bodyLen, maxGap = runEnd, bodyLen+runEnd-i, maxKeyLineGap
		}
		i = max(i, runEnd-1)
	}
	return end, bodyLen
}

// isProseGap reports whether the text between two base64 runs is words on one line.
func isProseGap(gap string) bool {
	return len(gap) > 3 && !lex.ContainsAny(gap, "\n", `\n`) && lex.Letter.MatchesAny(gap)
}

// endsJSONString reports whether the quote at offset i is followed by another key or a closing brace.
func endsJSONString(text string, i int) bool {
	rest := strings.TrimLeft(lex.After(text, i+1, maxKeyLineGap-1), " \r\n")
	if rest, ok := strings.CutPrefix(rest, ","); ok {
		rest = strings.TrimLeft(rest, " \r\n")
		return strings.HasPrefix(rest, `"`) && strings.HasPrefix(rest[lex.URLSafe.RunEnd(rest, 1):], `":`)
	}
	return strings.HasPrefix(rest, "}")
}

// findKeyBodyStart follows base64 lines backwards from footerStart, but not before minStart.
func findKeyBodyStart(text string, minStart, footerStart int) int {
	start := footerStart
	for i := footerStart; i > minStart && start-i <= maxKeyLineGap; i-- {
		runStart := max((lex.Base64Std|lex.Equals).WordStart(text, i, i-minStart), minStart)
		if run := text[runStart:i]; len(run) >= 2*MinKeyLineLen && isKeyLine(run) {
			start = runStart
		}
		i = min(i, runStart+1)
	}
	return start
}
