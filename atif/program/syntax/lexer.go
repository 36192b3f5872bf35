package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type dialect uint8

const (
	python dialect = iota
	javaScript
	generic // see ParseGeneric
)

type tokenKind uint8

const (
	tokenEOF     tokenKind = iota
	tokenNewline           // the end of a logical line, in Python only
	tokenName              // an identifier or a keyword
	tokenNumber
	tokenQuote // the prefix and opening quote of a string, whose body the parser scans
	tokenOperator
)

type token struct {
	Span
	text       string
	column     int // in bytes, from 0
	kind       tokenKind
	startsLine bool
}

// A lexer returns one token at a time, because only the parser knows where a regular expression
// starts or an interpolated expression ends. A copy of a lexer serves for lookahead.
type lexer struct {
	source       string
	offset       int
	lineStart    int
	bracketDepth int
	dialect      dialect
	isLineOpen   bool // the current logical line has a token
}

func (l *lexer) nextToken() token {
	startsLine := l.skipSpace()
	if startsLine && l.dialect == python && l.isLineOpen {
		// A statement keyword ends an unclosed bracket, which would otherwise consume the file.
		if l.bracketDepth == 0 || isPythonStatementKeyword(l.source[l.offset:l.findNameEnd(l.offset)]) {
			l.isLineOpen, l.bracketDepth = false, 0
			return token{Start: l.offset, End: l.offset, kind: tokenNewline}
		}
	}
	start := l.offset
	kind := l.scanToken()
	l.isLineOpen = true
	return token{
		Start: start, End: l.offset, text: l.source[start:min(l.offset, start+MaxTokenLength)],
		column: start - l.lineStart, kind: kind, startsLine: startsLine,
	}
}

func isPythonStatementKeyword(name string) bool {
	switch name {
	case "def", "class", "import", "return", "try", "except", "while", "with", "raise", "assert":
		return true
	}
	return false
}

// skipSpace skips white space and comments, and reports whether they include a line break.
func (l *lexer) skipSpace() (hasLineBreak bool) {
	for l.offset < len(l.source) {
		rest := l.source[l.offset:]
		switch c := rest[0]; {
		case c == ' ' || c == '\t':
			l.offset++
		case c == '\n' || c == '\r':
			l.offset++
			l.lineStart, hasLineBreak = l.offset, true
		case c == '#' || c == '/' || c == '\\':
			length := l.measureComment(rest)
			if length == 0 {
				return hasLineBreak
			}
			hasLineBreak = hasLineBreak || c == '/' && strings.Contains(rest[:length], "\n")
			l.offset += length
		case c > ' ' && c < utf8.RuneSelf:
			return hasLineBreak
		default:
			r, size := utf8.DecodeRuneInString(rest)
			if !isSpace(r) {
				return hasLineBreak
			}
			l.offset += size
		}
	}
	return hasLineBreak
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

// measureComment returns the length of the comment or line continuation that text starts with, or 0.
func (l *lexer) measureComment(text string) int {
	if l.dialect != javaScript {
		switch {
		case text[0] == '#':
			return measureLine(text)
		case strings.HasPrefix(text, "\\\r\n"):
			return len("\\\r\n")
		case strings.HasPrefix(text, "\\\n"):
			return len("\\\n")
		}
		return 0
	}
	if strings.HasPrefix(text, "//") || strings.HasPrefix(text, "#!") {
		if end := strings.IndexAny(text, "\n\r\u2028\u2029"); end >= 0 {
			return end
		}
		return len(text)
	}
	if body, ok := strings.CutPrefix(text, "/*"); ok {
		_, rest, _ := strings.Cut(body, "*/")
		return len(text) - len(rest)
	}
	return 0
}

// measureLine returns the length of the first line of text, without its line break.
func measureLine(text string) int {
	if end := strings.IndexAny(text, "\n\r"); end >= 0 {
		return end
	}
	return len(text)
}

func (l *lexer) scanToken() tokenKind {
	rest := l.source[l.offset:]
	if rest == "" {
		return tokenEOF
	}
	if isDigit(rest[0]) || len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		l.offset += measureNumber(rest)
		return tokenNumber
	}
	name := l.source[l.offset:l.findNameEnd(l.offset)]
	l.offset += len(name)
	if length := l.measureQuote(rest[len(name):]); length > 0 && l.isStringPrefix(name) {
		l.offset += length
		return tokenQuote
	}
	if name != "" {
		return tokenName
	}
	switch rest[0] {
	case '(', '[', '{':
		l.bracketDepth++
	case ')', ']', '}':
		l.bracketDepth = max(l.bracketDepth-1, 0)
	}
	l.offset += l.measureOperator(rest)
	return tokenOperator
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }

// findNameEnd returns the offset after the identifier at offset, or offset if there is none.
func (l *lexer) findNameEnd(offset int) int {
	for offset < len(l.source) {
		switch c := l.source[offset]; {
		case isLetter(c), isDigit(c), c == '$' && l.dialect != python, c == '#' && l.dialect == javaScript:
			offset++
		case c < utf8.RuneSelf:
			return offset
		default:
			r, size := utf8.DecodeRuneInString(l.source[offset:])
			if isSpace(r) {
				return offset
			}
			offset += size
		}
	}
	return offset
}

func measureNumber(text string) int {
	hasPoint := false
	for i := range len(text) {
		switch c := text[i]; {
		case isDigit(c), isLetter(c):
		case c == '.' && !hasPoint:
			hasPoint = true
		case (c == '+' || c == '-') && text[i-1]|0x20 == 'e' && !strings.ContainsAny(text[:i], "xX+-"):
		default:
			return i
		}
	}
	return len(text)
}

// measureQuote returns the length of the opening quote that text starts with, or 0.
func (l *lexer) measureQuote(text string) int {
	switch {
	case text == "":
		return 0
	case text[0] == '`' && l.dialect != python:
		return 1
	case text[0] != '"' && text[0] != '\'':
		return 0
	case l.dialect == python && len(text) >= 3 && text[1] == text[0] && text[2] == text[0]:
		return 3
	}
	return 1
}

func (l *lexer) isStringPrefix(name string) bool {
	return name == "" || l.dialect == python && len(name) <= 2 && strings.Trim(name, "rbfutRBFUT") == ""
}

// The operators of more than one byte, each before its prefixes. "<!--" starts a comment in some
// JavaScript hosts only, so it is a token that no rule accepts.
var (
	pythonOperators     = strings.Fields("... **= //= >>= <<= ** // >> << <= >= == != -> := += -= *= /= %= @= &= |= ^=")
	javaScriptOperators = strings.Fields(`>>>= <!-- ... === !== **= <<= >>= >>> &&= ||= ??= => == != <= >= && || ?? ?. ++ -- ** << >>
		+= -= *= /= %= &= |= ^=`)
	genericOperators = strings.Fields("-> :: == != =~ <= >= => && || +=")
)

func (l *lexer) measureOperator(text string) int {
	if len(text) == 1 || strings.IndexByte("()[]{},;", text[0]) >= 0 || strings.IndexByte(".*/<>=!&|?+-:~", text[1]) < 0 {
		return 1
	}
	operators := pythonOperators
	switch l.dialect {
	case javaScript:
		operators = javaScriptOperators
	case generic:
		operators = genericOperators
	}
	for _, operator := range operators {
		if operator[0] != text[0] || !strings.HasPrefix(text, operator) {
			continue
		}
		if operator == "?." && len(text) > 2 && isDigit(text[2]) { // a ? .5 : 1
			return 1
		}
		return len(operator)
	}
	return 1
}
