package syntax

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// decodeEscapes decodes the body of a string literal. An escape sequence that it cannot decode,
// such as Python's \N{NAME}, is kept as written, and isComplete is then false.
func decodeEscapes(body string, dialect dialect) (decoded string, isComplete bool) {
	if !strings.Contains(body, `\`) {
		return body, true
	}
	var out strings.Builder
	out.Grow(len(body))
	isComplete = true
	for {
		plain, rest, _ := strings.Cut(body, `\`)
		out.WriteString(plain)
		if rest == "" {
			return out.String(), isComplete
		}
		text, length := decodeEscape(rest, dialect)
		if length == 0 {
			text, isComplete = `\`, false
		}
		out.WriteString(text)
		body = rest[length:]
	}
}

// decodeEscape decodes the sequence at the start of text, which follows a backslash. It returns
// the number of bytes consumed, or 0 if the sequence is invalid.
func decodeEscape(text string, dialect dialect) (decoded string, length int) {
	c := text[0]
	if i := strings.IndexByte(`nrtbfv\'"`, c); i >= 0 {
		return "\n\r\t\b\f\v\\'\""[i : i+1], 1
	}
	switch {
	case c == '\n':
		return "", 1
	case c == 'x':
		return decodeCodePoint(text, Span{1, 3}, 16, 3)
	case strings.HasPrefix(text, "u{"):
		const maxLength = len("u{00000000}")
		end := max(strings.IndexByte(text[:min(len(text), maxLength)], '}'), 2)
		return decodeCodePoint(text, Span{2, end}, 16, end+1)
	case c == 'u':
		return decodeCodePoint(text, Span{1, 5}, 16, 5)
	case c >= '0' && c <= '7':
		head := text[:min(len(text), 3)]
		digitCount := len(head) - len(strings.TrimLeft(head, "01234567"))
		return decodeCodePoint(text, Span{0, digitCount}, 8, digitCount)
	case dialect == javaScript:
		return text[:1], 1
	case c == 'U':
		return decodeCodePoint(text, Span{1, 9}, 16, 9)
	case c == 'a':
		return "\a", 1
	case c == 'N':
		return "", 0
	}
	return `\` + text[:1], 1
}

// decodeCodePoint decodes the digits of an escape sequence of the given length. It also consumes
// the second half of a surrogate pair.
func decodeCodePoint(text string, digits Span, base, length int) (decoded string, consumed int) {
	if length > len(text) {
		return "", 0
	}
	code, err := strconv.ParseUint(text[digits.Start:digits.End], base, 21)
	if err != nil {
		return "", 0
	}
	if low, ok := strings.CutPrefix(text[length:], `\u`); ok && utf16.IsSurrogate(rune(code)) && len(low) >= 4 {
		if second, err := strconv.ParseUint(low[:4], 16, 16); err == nil {
			return string(utf16.DecodeRune(rune(code), rune(second))), length + len(`\u0000`)
		}
	}
	return string(rune(code)), length
}
