package rules

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// stringPrefixes are the bytes that may precede the opening quote of a literal, as in r"…" or @"…".
const stringPrefixes = "bru@"

// parseQuotedValue returns the content of the string literal at offset i, whose quotes may be escaped
// to any depth. If there is no literal, or it is not closed on its line, ok is false and the span is
// empty and starts where the value does.
func parseQuotedValue(text string, i int) (content match.Span, ok bool) {
	opening := i
	if lex.IsOneOfAt(text, i, stringPrefixes) && lex.IsOneOfAt(text, i+1, `"'`) {
		opening++
	}
	start := opening
	for lex.ByteAt(text, start) == '\\' {
		start++
	}
	if !lex.Quote.HasAt(text, start) {
		return match.Span{Start: i, End: i}, false
	}
	start++
	delimiter := text[opening:start]
	for end := start; end < min(start+lex.MaxValueLen, len(text)) && !lex.Newline.Has(text[end]); end++ {
		if strings.HasPrefix(text[end:], delimiter) {
			if isCodeBetweenStrings(text[start:end]) || lex.Word.HasAt(text, end+len(delimiter)) {
				break
			}
			return match.Span{Start: start, End: end}, true
		}
		if text[end] == '\\' {
			end++
			if lex.ByteAt(text, end) == 'n' {
				break
			}
		}
	}
	return match.Span{Start: start, End: start}, false
}

// isCodeBetweenStrings reports whether text between two quotes is code, as in print("token=", x, "..."),
// where the quote after the name closes a string.
func isCodeBetweenStrings(text string) bool {
	if text == "" {
		return false
	}
	startsWithOperator := lex.IsOneOf(text[0], " ,)+;") || text[0] == '.' && lex.Word.HasAt(text, 1)
	return startsWithOperator && (lex.Blank.MatchesAny(text) || lex.IsOneOf(text[len(text)-1], "+,(."))
}

// skipOpeningQuotes returns the offset after the quotes and backslashes at offset i.
func skipOpeningQuotes(text string, i int) int {
	for lex.ByteAt(text, i) == '\\' || lex.Quote.HasAt(text, i) {
		i++
	}
	return i
}

// parsePassword returns the span of the quoted or unquoted password at offset i.
func parsePassword(text string, i int) (password match.Span, isQuoted bool) {
	password, isQuoted = parseQuotedValue(text, i)
	if !isQuoted {
		password = parseUnquotedValue(text, password.Start, valueSyntax{isPassword: true})
	}
	return password, isQuoted
}

// valueSyntax selects the punctuation that ends an unquoted value.
type valueSyntax struct {
	isPassword bool // it may contain punctuation that ends other values
	isInList   bool // it is a query parameter or a cookie, so any list separator ends it
}

// parseUnquotedValue returns the span of the value at start, without trailing punctuation. The span is
// empty if a mask starts there.
func parseUnquotedValue(text string, start int, syntax valueSyntax) match.Span {
	if lex.ByteAt(text, start) == '[' && finding.MeasureMask(text[start:]) > 0 {
		return match.Span{Start: start, End: start}
	}
	end := start
	for ; lex.Unquoted.HasAt(text, end) && end-start <= lex.MaxValueLen; end++ {
		if lex.Symbol.Has(text[end]) && syntax.endsValue(text, start, end) {
			break
		}
	}
	value := text[start:end]
	isElided := strings.HasSuffix(value, "...") && len(value) < lex.MinFragmentLen+len("...")
	if !isElided && !finding.ContainsMask(value) {
		end = start + len(strings.TrimRight(value, ".,;:)]}"))
	}
	return match.Span{Start: start, End: end}
}

// endsValue reports whether the symbol at offset i ends the unquoted value that begins at start.
func (syntax valueSyntax) endsValue(text string, start, i int) bool {
	c, next := text[i], lex.ByteAt(text, i+1)
	switch {
	case c == '\\':
		return next != '/'
	case c == '<' && next == '/':
		return true
	case !lex.IsOneOf(c, ",;&|)]}<>"):
		return false
	case !syntax.isPassword && c != '&', syntax.isInList && c != ')':
		return true
	}
	return i == start || next == c || startsAssignment(text, i+1)
}

// startsAssignment reports whether name= starts at offset i.
func startsAssignment(text string, i int) bool {
	end := lex.Dotted.RunEndMax(text, i, lex.MaxNameLen)
	return end-i > 1 && lex.ByteAt(text, end) == '=' && !heuristic.LooksRandom(text[i:end])
}

// findItemEnd returns the end of the argument or table cell that starts at offset i: the offset of
// separator, of a closing parenthesis or of the line end. The first two do not count inside quotes
// and brackets.
func findItemEnd(text string, i int, separator byte) int {
	const maxItemLen = 512
	depth, openQuote := 0, byte(0)
	for end := min(i+maxItemLen, len(text)); i < end; i++ {
		switch c := text[i]; {
		case lex.Newline.Has(c):
			return i
		case openQuote != 0:
			if c == openQuote {
				openQuote = 0
			}
		case depth == 0 && (c == separator || c == ')'):
			return i
		case lex.Quote.Has(c) && (!lex.Letter.HasAt(text, i-1) || !lex.Letter.HasAt(text, i-2)): // not an apostrophe
			openQuote = c
		case c == '(' || c == '{' || c == '[':
			depth++
		case depth > 0 && lex.IsOneOf(c, ")}]"):
			depth--
		}
	}
	return i
}

// findStringArgument returns the offset of the argument with the given index in the list that starts
// at offset i. ok reports whether that argument is a string literal, possibly truncated.
func findStringArgument(text string, i, argumentIndex int) (start int, ok bool) {
	const maxCallLen = 256
	const space = lex.Blank | lex.Newline
	call := lex.Truncate(text, i+maxCallLen)
	for range argumentIndex {
		i = findItemEnd(call, space.RunEnd(call, i), ',')
		if lex.ByteAt(call, i) != ',' {
			return 0, false
		}
		i++
	}
	i = lex.SkipAny(call, space.RunEnd(call, i), "Some(")
	content, _ := parseQuotedValue(call, i)
	return i, content.Start > i
}

// findWrappedLiteral returns the offset of the string in []byte("…") or SecretStr("…") at offset i.
func findWrappedLiteral(text string, i int) (start int, ok bool) {
	parenthesis := (lex.Word | lex.Dot).RunEnd(lex.Truncate(text, i+lex.MaxNameLen), lex.SkipAny(text, i, "[]", "String::"))
	if lex.ByteAt(text, parenthesis) != '(' {
		return 0, false
	}
	return findStringArgument(text, parenthesis+1, 0)
}

// isExpression reports whether an unquoted value is code: a call, an index, a dereference or an
// identifier. An empty value and a long flag count too.
func isExpression(value string) bool {
	if value == "" || strings.HasPrefix(value, "--") {
		return true
	}
	if value[0] == '[' && heuristic.RareBigramPercent(value) < 45 {
		return true
	}
	value = strings.TrimLeft(value, "*&!(-{")
	nameLen := lex.Dotted.RunEnd(value, 0)
	if !lex.IsOneOfAt(value, nameLen, "([{?") && !lex.HasAnyPrefix(value[nameLen:], "::", "!(") {
		return nameLen == len(value) && nameLen > 0 && heuristic.IsIdentifier(value)
	}
	name := value[:nameLen]
	isSnakeCase := strings.Count(name, "_") > 1 && (lex.Word &^ lex.Upper).MatchesAll(name)
	if isSnakeCase || nameLen < 3 && len(value) < 10 {
		return true
	}
	return heuristic.RareBigramPercent(name) < 33 && (nameLen > 3 || heuristic.RareBigramPercent(value) < 40)
}
