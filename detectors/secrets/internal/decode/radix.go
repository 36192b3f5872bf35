package decode

import (
	"encoding/base64"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// The number of bits that one character encodes.
const (
	base64Bits = 6
	hexBits    = 4
)

// digitValues maps a character to its value in hex and in both base64 alphabets.
var digitValues = func() (values [256]struct{ base64, hex byte }) {
	for i, c := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") {
		values[c].base64 = byte(i)
	}
	values['-'].base64, values['_'].base64 = 62, 63
	for i := range byte(16) {
		values["0123456789abcdef"[i]].hex, values["0123456789ABCDEF"[i]].hex = i, i
	}
	return values
}()

// A radixDecoder gives random access to the bytes that text[origin:] encodes in base64 or hex.
type radixDecoder struct {
	text        string
	origin      int
	bitsPerChar int
}

// mapToSource returns the characters that hold any bit of the decoded bytes from start to end.
func (d radixDecoder) mapToSource(start, end int) match.Span {
	return match.Span{Start: d.origin + start*8/d.bitsPerChar, End: d.origin + (end*8+d.bitsPerChar-1)/d.bitsPerChar}
}

func (d radixDecoder) decodedLen() int { return (len(d.text) - d.origin) * d.bitsPerChar / 8 }

// decodeByte returns decoded byte number n.
func (d radixDecoder) decodeByte(n int) byte {
	if d.bitsPerChar == hexBits {
		return decodeHexByte(d.text, d.origin+2*n)
	}
	i, shift := d.origin+n*4/3, 2+2*(n%3)
	return digitValues[d.text[i]].base64<<shift | digitValues[d.text[i+1]].base64>>(6-shift)
}

// decodeHexByte returns the value of the two hexadecimal digits at offset i.
func decodeHexByte(text string, i int) byte {
	return digitValues[text[i]].hex<<4 | digitValues[text[i+1]].hex
}

// isTextByte reports whether decoded byte number n is printable ASCII, white space or ESC.
func (d radixDecoder) isTextByte(n int) bool {
	c := d.decodeByte(n)
	return (lex.Visible | lex.Blank | lex.Newline).Has(c) || c == escapeByte
}

// scanRadix scans each range of bytes that decodes to text, at any position in the decoder's input.
func (sc *Scanner) scanRadix(findings []finding.Finding, decoder radixDecoder, depth int) []finding.Finding {
	const minTextLen = 9 // this many random bytes are text once in 6,000 times
	decodedLen := decoder.decodedLen()
	for n := minTextLen - 1; n < decodedLen; n += minTextLen {
		if !decoder.isTextByte(n) {
			continue
		}
		start, end := n, n+1
		for start > 0 && decoder.isTextByte(start-1) {
			start--
		}
		for end < decodedLen && decoder.isTextByte(end) {
			end++
		}
		n = end
		// Text decoded at the wrong alignment is text in short ranges, so a partial range must be longer.
		isPartial := end-start < decodedLen-3
		if end-start < minTextLen || isPartial && end-start < 2*minTextLen {
			continue
		}
		decoded := make([]byte, end-start)
		for i := range decoded {
			decoded[i] = decoder.decodeByte(start + i)
		}
		mapToSource := func(span match.Span) match.Span { return decoder.mapToSource(start+span.Start, start+span.End) }
		findings = sc.scanDecoded(findings, string(decoded), mapToSource, depth)
	}
	return findings
}

// scanBase64 scans run at all four alignments. A finding that reaches the end of run includes the padding.
func (sc *Scanner) scanBase64(findings []finding.Finding, text string, run match.Span, depth int) []finding.Finding {
	if (lex.Hex | lex.Hyphen).MatchesAll(run.Of(text)) {
		return findings
	}
	firstNew := len(findings)
	for alignment := range 4 {
		findings = sc.scanRadix(findings, radixDecoder{text[:run.End], run.Start + alignment, base64Bits}, depth)
	}
	for i := firstNew; i < len(findings); i++ {
		if findings[i].End == run.End {
			findings[i].End = lex.Equals.RunEndMax(text, run.End, 2)
		}
	}
	return findings
}

// scanHex scans the hexadecimal digits at the end of run, at both alignments.
func (sc *Scanner) scanHex(findings []finding.Finding, text string, run match.Span, depth int) []finding.Finding {
	const minHexLen = 16
	start := lex.Hex.RunStart(text, run.End, run.End-run.Start)
	if run.End-start < minHexLen {
		return findings
	}
	for alignment := range 2 {
		findings = sc.scanRadix(findings, radixDecoder{text[:run.End], start + alignment, hexBits}, depth)
	}
	return findings
}

// IsBase64Text reports whether the first byteCount bytes that encoded decodes to are all text. encoded
// must be long enough to hold them.
func IsBase64Text(encoded string, byteCount int) bool {
	decoder := radixDecoder{encoded, 0, base64Bits}
	for n := range byteCount {
		if !decoder.isTextByte(n) {
			return false
		}
	}
	return true
}

// Base64Password returns the password that value encodes, if value is a Basic credential or a
// Kubernetes secret. It returns "" for any other value.
func Base64Password(value string) string {
	decoded, err := base64.StdEncoding.DecodeString(value)
	text := strings.TrimSuffix(string(decoded), "\n")
	if err != nil || !lex.Visible.MatchesAll(text) {
		return ""
	}
	return text[strings.IndexByte(text, ':')+1:]
}
