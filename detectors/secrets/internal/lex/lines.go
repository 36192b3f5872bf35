package lex

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// LineBefore returns up to maxLen bytes of the line that contains offset end, up to that offset.
func LineBefore(text string, end, maxLen int) string {
	line := Before(text, end, maxLen)
	return line[strings.LastIndexByte(line, '\n')+1:]
}

// LineAfter returns up to maxLen bytes of the line from offset start, without the line ending.
func LineAfter(text string, start, maxLen int) string {
	line, _, _ := strings.Cut(After(text, start, maxLen), "\n")
	return strings.TrimSuffix(line, "\r")
}

// StartsLine reports whether only indentation and list hyphens precede offset i on its line.
// An escaped \n counts as a line break.
func StartsLine(text string, i int) bool {
	i = (Blank | Hyphen).RunStart(text, i, MaxNameLen)
	return i == 0 || Newline.Has(text[i-1]) || strings.HasSuffix(text[:i], `\n`)
}

// EndsLine reports whether offset i is the end of a line. An escaped \n counts as a line break.
func EndsLine(text string, i int) bool {
	return i == len(text) || Newline.Has(text[i]) || strings.HasPrefix(text[i:], `\n`)
}

// FindLineBreakAfter returns the span of one line break that begins at start and is followed by a
// token character. The span includes what viewers put around a break: padding, a border, a
// continuation marker, a line number, or the quotes of adjacent string literals.
func FindLineBreakAfter(text string, start int) (lineBreak match.Span, ok bool) {
	if quote := ByteAt(text, start); quote == '"' || quote == '\'' {
		i := SkipAny(text, start+1, " ", "\t", "+", "\\\n", "\r", "\n")
		ok = ByteAt(text, i) == quote && strings.Contains(text[start:i], "\n") && TokenChar.HasAt(text, i+1)
		return match.Span{Start: start, End: i + 1}, ok
	}
	i := SkipAny(text, start, " ", "\r", "│", "┃", "↩", `\r`)
	switch {
	case ByteAt(text, i) == '\n':
		i++
	case HasAnyPrefix(text[i:], "\\\n", `\n`):
		i += 2
	default:
		return lineBreak, false
	}
	i = SkipAny(text, i, " ", "\t", "│", "┃", "↪", "> ")
	if numberEnd := Digit.RunEnd(text, i); numberEnd > i && numberEnd-i < 7 {
		next := SkipAny(text, numberEnd, " ", "\t", `\t`, "→", "│", "|", ":")
		if next > numberEnd && TokenChar.HasAt(text, next) {
			i = next
		}
	}
	return match.Span{Start: start, End: i}, TokenChar.HasAt(text, i)
}

// FindLineBreakBefore is FindLineBreakAfter for a break that ends at end and begins after minStart.
func FindLineBreakBefore(text string, end, minStart int) (lineBreak match.Span, ok bool) {
	const maxBreakLen = 40
	from := max(end-maxBreakLen, minStart)
	start := from + max(strings.LastIndexByte(text[from:end], '\n'), strings.LastIndex(text[from:end], `\n`))
	for start > from && !TokenChar.Has(text[start-1]) {
		start--
	}
	if start <= from {
		return match.Span{}, false
	}
	lineBreak, ok = FindLineBreakAfter(text, start)
	return lineBreak, ok && lineBreak.End == end
}
