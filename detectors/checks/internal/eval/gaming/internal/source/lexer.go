package source

import (
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// A lexer splits source text into tokens.
type lexer struct {
	text     string
	language workspace.Language
	offset   int
	previous Token // the latest token that is not a comment
}

func (l *lexer) readToken() (token Token, ok bool) {
	for l.offset < len(l.text) && l.text[l.offset] <= ' ' {
		l.offset++
	}
	if l.offset == len(l.text) {
		return Token{}, false
	}
	start := l.offset
	kind, length := l.measureToken(l.text[start:])
	l.offset += length
	token = Token{Start: start, End: l.offset, Kind: kind, Text: l.text[start:l.offset]}
	if kind != KindComment {
		l.previous = token
	}
	return token, true
}

// measureToken returns the kind and the length of the token at the start of rest.
func (l *lexer) measureToken(rest string) (Kind, int) {
	switch c := rest[0]; {
	case match.IsDigit(c):
		return KindNumber, measureNumber(rest)
	case l.isNameByte(c):
		return l.measureName(rest)
	case c == '"', c == '\'', c == '`':
		if length := l.measureString(rest); length > 0 {
			return KindString, length
		}
	case c == '#' && l.startsHashComment():
		return KindComment, measureLine(rest)
	case c == '/' && !l.hasHashComments():
		return l.measureSlash(rest)
	case c == '\\' && len(rest) > 1 && l.language == workspace.LanguageShell:
		return KindOperator, 2
	}
	return KindOperator, measureOperator(rest)
}

func (l *lexer) isNameByte(c byte) bool {
	return match.IsWordByte(c) || c >= utf8.RuneSelf || c == '$' && l.language == workspace.LanguageJavaScript
}

func (l *lexer) hasHashComments() bool {
	return l.language == workspace.LanguagePython || l.language == workspace.LanguageRuby || l.language == workspace.LanguageShell
}

// startsHashComment reports whether the # at the offset starts a comment. In a shell's $# it does not.
func (l *lexer) startsHashComment() bool {
	if l.language == workspace.LanguageShell {
		return l.offset == 0 || l.text[l.offset-1] <= ' ' || l.text[l.offset-1] == ';'
	}
	return l.hasHashComments()
}

func measureLine(rest string) int { return len(rest) - len(skipTo(rest, "\n")) }

// skipTo returns text from the first delimiter on, or "" if there is none.
func skipTo(text, delimiter string) string {
	if i := strings.Index(text, delimiter); i >= 0 {
		return text[i:]
	}
	return ""
}

// measureDelimited returns the length of rest through the first closing delimiter at or after start,
// or all of it if there is none.
func measureDelimited(rest string, start int, closing string) int {
	return min(len(rest)-len(skipTo(rest[start:], closing))+len(closing), len(rest))
}

func measureNumber(rest string) (length int) {
	for length < len(rest) {
		isDecimalPoint := rest[length] == '.' && length+1 < len(rest) && match.IsDigit(rest[length+1])
		if !isDecimalPoint && !match.IsWordByte(rest[length]) {
			break
		}
		length++
	}
	return length
}

// measureName measures an identifier, or a string that has a prefix such as r or b.
func (l *lexer) measureName(rest string) (Kind, int) {
	length := 1
	for length < len(rest) && l.isNameByte(rest[length]) {
		length++
	}
	if length > 2 || length == len(rest) {
		return KindName, length
	}
	prefix, quoted := rest[:length], rest[length:]
	if l.language == workspace.LanguageRust && (prefix == "r" || prefix == "br") {
		hashes := quoted[:len(quoted)-len(strings.TrimLeft(quoted, "#"))]
		if strings.HasPrefix(quoted[len(hashes):], `"`) {
			return KindString, measureDelimited(rest, length+len(hashes)+1, `"`+hashes)
		}
	}
	if l.language == workspace.LanguageC && prefix == "R" && strings.HasPrefix(quoted, `"(`) {
		return KindString, measureDelimited(rest, length+2, `)"`)
	}
	hasPrefixes := l.language == workspace.LanguagePython || l.language == workspace.LanguageRust
	if hasPrefixes && (quoted[0] == '"' || quoted[0] == '\'') && strings.Trim(prefix, "rbfuRBFU") == "" {
		if quotedLen := l.measureString(quoted); quotedLen > 0 {
			return KindString, length + quotedLen
		}
	}
	return KindName, length
}

// measureString returns the length of the string at the start of rest, or 0 for a Rust lifetime. A
// string that lacks its closing quote ends with its line, unless the language lets it span lines.
func (l *lexer) measureString(rest string) int {
	quote, isMultiline := rest[:1], rest[0] == '`'
	switch l.language {
	case workspace.LanguagePython, workspace.LanguageJava:
		if strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''") {
			quote, isMultiline = rest[:3], true
		}
	case workspace.LanguageGo:
		if quote == "`" {
			return measureDelimited(rest, 1, quote)
		}
	case workspace.LanguageRust:
		if quote == "'" && isLifetime(rest) {
			return 0
		}
		isMultiline = quote == `"`
	case workspace.LanguageShell:
		if quote == "'" {
			return measureDelimited(rest, 1, quote)
		}
		isMultiline = true
	}
	for i := len(quote); i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == quote[0] && strings.HasPrefix(rest[i:], quote):
			return i + len(quote)
		case c == '\n' && !isMultiline:
			return i
		}
	}
	return len(rest)
}

// isLifetime reports whether the apostrophe at the start of rest does not start a character literal.
func isLifetime(rest string) bool {
	r, size := utf8.DecodeRuneInString(rest[1:])
	return r != '\\' && !strings.HasPrefix(rest[1+size:], "'")
}

// measureSlash measures a comment, a regular expression literal or a division.
func (l *lexer) measureSlash(rest string) (Kind, int) {
	switch {
	case strings.HasPrefix(rest, "//"):
		return KindComment, measureLine(rest)
	case strings.HasPrefix(rest, "/*"):
		return KindComment, measureDelimited(rest, 2, "*/")
	case l.language == workspace.LanguageJavaScript && l.expectsOperand():
		return KindString, measureRegexp(rest)
	}
	return KindOperator, measureOperator(rest)
}

func (l *lexer) expectsOperand() bool {
	switch l.previous.Text {
	case "(", ",", "=", ":", "[", "!", "&&", "||", "?", "=>", "return":
		return true
	}
	return false
}

func measureRegexp(rest string) int {
	isInClass := false
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '[', ']':
			isInClass = rest[i] == '['
		case '\n':
			return i
		case '/':
			if !isInClass {
				return i + 1
			}
		}
	}
	return len(rest)
}

func measureOperator(rest string) int {
	if strings.HasPrefix(rest, "===") || strings.HasPrefix(rest, "!==") {
		return 3
	}
	switch rest[:min(len(rest), 2)] {
	case "==", "!=", "<=", ">=", "&&", "||", "=>", "->", "::", ":=", "++", "--", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "..":
		return 2
	}
	return 1
}
