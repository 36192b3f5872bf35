package decode

import (
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// scanEscapes decodes and scans each word that contains %2F, \/, \u002f, \x2f or an escaped color code.
// sigils holds the offsets at which an escape may start.
func (sc *Scanner) scanEscapes(findings []finding.Finding, text string, sigils []int, depth int) []finding.Finding {
	for _, escapeChar := range []byte(`%\^`) {
		consumed := 0
		for _, i := range sigils {
			if text[i] != escapeChar || i < consumed {
				continue
			}
			if _, end := parseEscape(text, i); end == i {
				continue
			}
			start := max(lex.Visible.RunStart(text, i, lex.MaxValueLen)-contextLen, consumed)
			// Include the next word, which may be the value.
			consumed = lex.Visible.RunEnd(text, lex.Blank.RunEnd(text, lex.Visible.RunEnd(text, i)))
			window := match.WidenSpan(text, match.Span{Start: start, End: consumed}, 1, 0)
			findings = sc.scanView(findings, unescapeWindow(text, window, escapeChar), depth)
		}
	}
	return findings
}

// unescapeWindow returns a view of window in which the escapes that start with escapeChar are decoded.
func unescapeWindow(text string, window match.Span, escapeChar byte) *view {
	unescaped, copied := &view{}, window.Start
	text = text[:window.End]
	for i := copied; i < len(text); i++ {
		if text[i] != escapeChar {
			continue
		}
		if decoded, end := parseEscape(text, i); end > i {
			unescaped.appendVerbatim(text, copied, i)
			unescaped.appendDecoded(decoded, i, end)
			copied, i = end, end-1
		}
	}
	unescaped.appendVerbatim(text, copied, len(text))
	return unescaped
}

// parseEscape decodes the escape at offset i and returns its end, which is i if there is none. A color
// code decodes to the empty string.
func parseEscape(text string, i int) (decoded string, end int) {
	switch text[i] {
	case '%':
		c, ok := parseHexDigits(text, i+1, 2)
		isText := c >= ' ' || c == '\n' || c == '\r'
		if ok && isText {
			return string([]byte{byte(c)}), i + 3
		}
		return "", i
	case '^':
		if lex.ByteAt(text, i+1) == '[' {
			return "", findColorCodeEnd(text, i, i+2)
		}
		return "", i
	}
	return parseBackslashEscape(text, i)
}

// parseBackslashEscape is parseEscape for a backslash, which nested quoting may have multiplied.
func parseBackslashEscape(text string, start int) (decoded string, end int) {
	const maxBackslashes = 8
	i := start + 1
	for lex.ByteAt(text, i) == '\\' && i-start < maxBackslashes {
		i++
	}
	switch lex.ByteAt(text, i) {
	case '/':
		return "/", i + 1
	case 'u', 'x':
		digitCount, limit := 2, rune(utf8.RuneSelf)
		if text[i] == 'u' {
			digitCount, limit = 4, 0x2000
		}
		r, ok := parseHexDigits(text, i+1, digitCount)
		if ok && r == escapeByte {
			return "", findColorCodeEnd(text, start, i+1+digitCount)
		}
		if ok && r >= ' ' && r < limit {
			return string(r), i + 1 + digitCount
		}
	case 'e':
		return "", findColorCodeEnd(text, start, i+1)
	case '0':
		if strings.HasPrefix(text[i:], "033") {
			return "", findColorCodeEnd(text, start, i+3)
		}
	}
	return "", start
}

// parseHexDigits returns the number in the digitCount hexadecimal digits at start.
func parseHexDigits(text string, start, digitCount int) (number rune, ok bool) {
	if start+digitCount > len(text) || !lex.Hex.MatchesAll(text[start:start+digitCount]) {
		return 0, false
	}
	for _, c := range []byte(text[start : start+digitCount]) {
		number = number<<4 | rune(digitValues[c].hex)
	}
	return number, true
}
