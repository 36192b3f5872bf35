// Package source analyses the source code that an agent writes. It accepts any input, including
// fragments of files, in time that is linear in its length.
package source

import (
	"iter"
	"strings"

	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// A Kind is the lexical class of a Token.
type Kind uint8

// The kinds of token.
const (
	KindName     Kind = iota + 1 // an identifier or a keyword
	KindNumber                   // with any suffix, and without a sign
	KindString                   // with its prefix and quotes; also a character or a regular expression literal
	KindComment                  // with its delimiters
	KindOperator                 // any other character, or an operator of several
)

// A Token is a range of the source text. White space belongs to no token.
type Token struct {
	match.Span
	Kind Kind
	Text string
}

// Tokens yields the tokens of text. An unknown language has the comments and strings of C.
func Tokens(text string, language workspace.Language) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		l := lexer{text: text, language: language}
		for {
			if token, ok := l.readToken(); !ok || !yield(token) {
				return
			}
		}
	}
}

// Blank returns text with the tokens of the given kinds replaced by spaces. It retains line breaks,
// and an offset in the result is the same offset in text.
func Blank(text string, language workspace.Language, kinds ...Kind) string {
	blanked := []byte(text)
	for token := range Tokens(text, language) {
		for _, kind := range kinds {
			for i := token.Start; kind == token.Kind && i < token.End; i++ {
				if blanked[i] != '\n' {
					blanked[i] = ' '
				}
			}
		}
	}
	return string(blanked)
}

// StringValue returns the text between the quotes of a KindString token. It does not decode escape sequences.
func (t Token) StringValue() string {
	start := strings.IndexAny(t.Text, "\"'`")
	if start < 0 {
		return t.Text
	}
	quoted := strings.TrimRight(t.Text[start:], "#")
	quote := quoted[:1]
	if tripleQuote := strings.Repeat(quote, 3); strings.HasPrefix(quoted, tripleQuote) {
		quote = tripleQuote
	}
	return strings.TrimSuffix(quoted[len(quote):], quote)
}
