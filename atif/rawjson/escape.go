package rawjson

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// Unescape decodes body, the text between a JSON string's quotes. An unpaired surrogate becomes
// U+FFFD. Unknown escapes and invalid UTF-8 are preserved.
func Unescape(body string) string {
	// No escape is shorter than its decoded form. Tool output has many escapes, so
	// copying 8 bytes at a time is faster than searching for each.
	out, n := make([]byte, len(body)), 0
	for i := 0; i < len(body); {
		for ; i+wordSize <= len(body); i, n = i+wordSize, n+wordSize {
			word := loadWord(body, i)
			binary.LittleEndian.PutUint64(out[n:n+wordSize], word)
			if found := findInWord(word, '\\'); found != 0 {
				i, n = i+findFirstNonZeroByte(found), n+findFirstNonZeroByte(found)
				break
			}
		}
		if i == len(body) {
			break
		}
		switch c := body[i]; {
		case c != '\\':
			out[n], i, n = c, i+1, n+1
		case i+1 < len(body) && shortEscapes[body[i+1]] != 0:
			out[n], i, n = shortEscapes[body[i+1]], i+2, n+1
		default:
			r, width := decodeEscape(body[i:])
			i, n = i+width, n+utf8.EncodeRune(out[n:], r)
		}
	}
	return unsafe.String(unsafe.SliceData(out), n) // avoids a second copy; out is never written again
}

const wordSize = 8

func loadWord(s string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(s[i : i+wordSize])) }

// findInWord returns 0 if no byte of word equals c. Otherwise the result's first non-zero byte is
// at the index of the first match.
func findInWord(word uint64, c byte) uint64 {
	const ones = 0x0101010101010101
	word ^= ones * uint64(c)
	return (word - ones) &^ word & (ones << 7)
}

// findFirstNonZeroByte returns the index of the first non-zero byte of the little-endian word.
func findFirstNonZeroByte(word uint64) int { return bits.TrailingZeros64(word) / 8 }

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// decodeEscape decodes the escape sequence at the start of s, and returns its length as width. An
// invalid one decodes as a backslash.
func decodeEscape(s string) (r rune, width int) {
	if len(s) > 1 && shortEscapes[s[1]] != 0 {
		return rune(shortEscapes[s[1]]), 2
	}
	r, ok := parseCodeUnit(s)
	if !ok {
		return '\\', 1
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	low, _ := parseCodeUnit(s[6:])
	r = utf16.DecodeRune(r, low)
	if r != utf8.RuneError {
		return r, 12
	}
	return r, 6
}

// parseCodeUnit parses the \uXXXX escape at the start of s.
func parseCodeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[0] != '\\' || s[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}

// OffsetMapper maps byte offsets in Unescape(body) back to offsets in body.
type OffsetMapper struct {
	body                     string
	rawOffset, decodedOffset int
}

// NewOffsetMapper returns the mapping for body, the text between a JSON string's quotes.
func NewOffsetMapper(body string) OffsetMapper { return OffsetMapper{body: body} }

// Raw returns the offset in body that corresponds to the offset decoded. An offset inside an
// escaped character maps to the escape's end. Calls in ascending order take one pass over body in
// total.
func (o *OffsetMapper) Raw(decoded int) int {
	if decoded < o.decodedOffset {
		o.rawOffset, o.decodedOffset = 0, 0
	}
	for o.decodedOffset < decoded && o.rawOffset < len(o.body) {
		if o.body[o.rawOffset] == '\\' {
			r, width := decodeEscape(o.body[o.rawOffset:])
			o.rawOffset += width
			o.decodedOffset += utf8.RuneLen(r)
			continue
		}
		limit := min(o.rawOffset+decoded-o.decodedOffset, len(o.body))
		plain := indexFrom(o.body[:limit], o.rawOffset, '\\') - o.rawOffset
		o.rawOffset += plain
		o.decodedOffset += plain
	}
	return o.rawOffset
}
