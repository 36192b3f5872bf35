package syntax

import "strings"

// A stringStyle describes how the body of a string literal is scanned.
type stringStyle struct {
	quote       string
	isRaw       bool
	isMultiline bool
	fieldPrefix string // what starts an interpolated expression, or ""
}

// classifyString returns the style of the string that the current tokenQuote opens.
func (p *parser) classifyString() stringStyle {
	quoteStart := strings.IndexAny(p.token.text, "\"'`")
	prefix := p.token.text[:quoteStart]
	style := stringStyle{quote: p.token.text[quoteStart:], isRaw: strings.ContainsAny(prefix, "rR")}
	style.isMultiline = len(style.quote) == 3 || style.quote == "`"
	switch {
	case strings.ContainsAny(prefix, "fFtT"):
		style.fieldPrefix = "{"
	case p.lexer.dialect == javaScript && style.quote == "`":
		style.fieldPrefix = "${"
	case p.lexer.dialect == generic && style.quote != "'":
		style.fieldPrefix = "#{"
	}
	return style
}

// parseString parses the literal that the current token opens, as a *String or a *Template.
// An unterminated literal ends with its line, or with the source if it may span lines.
func (p *parser) parseString(style stringStyle) Node {
	source, start := p.lexer.source, p.token.Start
	var parts []Node
	textStart, offset := p.token.End, p.token.End
	endText := func(end int) {
		if end > textStart {
			parts = append(parts, p.decodeText(Span{textStart, end}, style))
		}
	}
	for !style.endsAt(source, offset) {
		rest := source[offset:]
		switch c := rest[0]; {
		case c == '\\':
			offset += style.measureEscape(rest)
		case style.fieldPrefix == "":
			offset++
		case style.fieldPrefix == "{" && (strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}")):
			endText(offset + 1)
			offset += 2
			textStart = offset
		case c == style.fieldPrefix[0] && strings.HasPrefix(rest, style.fieldPrefix):
			endText(offset)
			field, end := p.parseField(offset+len(style.fieldPrefix), style)
			parts, textStart, offset = append(parts, field), end, end
		case p.lexer.dialect == generic && strings.HasPrefix(rest, perlHome):
			endText(offset)
			span := Span{offset, offset + len(perlHome)}
			parts = append(parts, &Member{Span: span, Object: &Name{Span: span, Text: "$ENV"}, Name: "HOME"})
			textStart, offset = span.End, span.End
		default:
			offset++
		}
	}
	endText(offset)
	if strings.HasPrefix(source[offset:], style.quote) {
		offset += len(style.quote)
	} else {
		p.addError("unterminated string")
	}
	p.resumeAt(offset)
	return joinStringParts(Span{start, offset}, parts)
}

const perlHome = "$ENV{HOME}"

func (s stringStyle) endsAt(source string, offset int) bool {
	if offset == len(source) {
		return true
	}
	c := source[offset]
	if c == s.quote[0] {
		return strings.HasPrefix(source[offset:], s.quote)
	}
	return !s.isMultiline && (c == '\n' || c == '\r')
}

// measureEscape returns how many bytes to skip at the backslash that text starts with.
func (s stringStyle) measureEscape(text string) int {
	switch {
	case strings.HasPrefix(text, "\\\r\n"):
		return 3
	case len(text) == 1, s.fieldPrefix == "{" && (text[1] == '{' || text[1] == '}'):
		return 1
	case !s.isRaw && strings.HasPrefix(text, `\N{`) && s.fieldPrefix == "{":
		return 3
	}
	return 2
}

func (p *parser) decodeText(span Span, style stringStyle) Node {
	text := p.lexer.source[span.Start:span.End]
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if style.isRaw {
		return &String{Span: span, Value: text}
	}
	decoded, isComplete := decodeEscapes(text, p.lexer.dialect)
	if !isComplete {
		return &Template{Span: span, Parts: []Node{&String{Span: span, Value: decoded}, &Bad{Span: span}}}
	}
	return &String{Span: span, Value: decoded}
}

func joinStringParts(span Span, parts []Node) Node {
	if len(parts) == 0 {
		return &String{Span: span}
	}
	if text, ok := parts[0].(*String); ok && len(parts) == 1 {
		text.Span = span
		return text
	}
	return &Template{Span: span, Parts: parts}
}

// parseField parses the interpolated expression at start, and returns the offset after its "}".
func (p *parser) parseField(start int, style stringStyle) (field Node, end int) {
	defer p.ascend(p.descend())
	outerDepth, outerFieldDepth := p.lexer.bracketDepth, p.fieldBracketDepth
	defer func() { p.lexer.bracketDepth, p.fieldBracketDepth = outerDepth, outerFieldDepth }()
	p.lexer.bracketDepth, p.fieldBracketDepth = 1, 1
	p.resumeAt(start)
	if p.lexer.dialect == python {
		field = p.parsePythonExpressionList()
	} else {
		field = p.parseExpression()
	}
	if p.at("}") {
		return field, p.token.End
	}
	if p.lexer.dialect != python {
		p.addError("expected }")
		return field, p.token.Start
	}
	formatted := &FormattedValue{Value: field}
	end = p.parseFormatSpecification(formatted, style)
	formatted.Span = Span{start, end}
	return formatted, end
}

// parseFormatSpecification scans from the current token to the end of an f-string field, and
// returns the offset after it.
func (p *parser) parseFormatSpecification(field *FormattedValue, style stringStyle) (end int) {
	source, offset := p.lexer.source, p.token.Start
	for !style.endsAt(source, offset) {
		offset++
		switch source[offset-1] {
		case '}':
			return offset
		case '{':
			var nested Node
			nested, offset = p.parseField(offset, style)
			field.NestedFields = append(field.NestedFields, nested)
		}
	}
	p.addError("expected }")
	return offset
}

// parseRegexp parses the regular expression literal that starts at the current "/" or "/=".
// An unterminated literal ends with its line.
func (p *parser) parseRegexp() Node {
	source, start := p.lexer.source, p.token.Start
	offset, isInClass := start+1, false
	for ; offset < len(source) && source[offset] != '\n'; offset++ {
		switch c := source[offset]; {
		case c == '\\':
			offset++
		case c == '[' || c == ']':
			isInClass = c == '['
		case c == '/' && !isInClass:
			p.resumeAt(p.lexer.findNameEnd(offset + 1))
			return &Regexp{Span: p.spanFrom(start)}
		}
	}
	p.addError("unterminated regular expression")
	p.resumeAt(min(offset, len(source)))
	return &Bad{Span: p.spanFrom(start)}
}
