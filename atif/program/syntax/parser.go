package syntax

// ParsePython parses Python 3 source, with IPython's shell escapes.
func ParsePython(source string) *File {
	p := newParser(source, python)
	return p.finishFile(p.parsePythonBlock(-1))
}

// ParseJavaScript parses a JavaScript script, module or function body. It skips the common forms
// of TypeScript's type annotations.
func ParseJavaScript(source string) *File {
	p := newParser(source, javaScript)
	return p.finishFile(p.parseStatements(func() bool { return false }))
}

// ParseGeneric finds the calls, assignments and strings in Ruby, Perl, PHP or awk. It knows no
// keywords, so the tree has no control flow and Errors is meaningless.
func ParseGeneric(source string) *File {
	p := newParser(source, generic)
	return p.finishFile(p.parseStatements(func() bool { return false }))
}

const maxErrors = 16

// A parser is a recursive-descent parser with one token of lookahead. A parse method that finds
// nothing to parse records an error and consumes nothing; the enclosing loop then skips the token.
type parser struct {
	lexer       lexer
	token       token
	previousEnd int // the end of the last consumed token
	nesting     nesting
	errors      []Error
	isTruncated bool
	// fieldBracketDepth is the lexer's bracketDepth directly inside the current f-string field, or -1.
	fieldBracketDepth int
}

func newParser(source string, dialect dialect) *parser {
	p := &parser{lexer: lexer{source: source, dialect: dialect}, fieldBracketDepth: -1}
	p.advance()
	return p
}

func (p *parser) finishFile(body *Block) *File {
	body.Span = Span{End: len(p.lexer.source)}
	return &File{Body: body, Errors: p.errors, IsTruncated: p.isTruncated}
}

// advance consumes the current token and returns its text.
func (p *parser) advance() string {
	text := p.token.text
	if p.token.End-p.token.Start > MaxTokenLength {
		p.addError("token exceeds MaxTokenLength")
	}
	if p.token.kind != tokenNewline {
		p.previousEnd = p.token.End
	}
	p.token = p.lexer.nextToken()
	return text
}

// resumeAt continues with the token at offset, after the parser has scanned source text itself.
func (p *parser) resumeAt(offset int) {
	if p.isTruncated {
		offset = len(p.lexer.source)
	}
	p.lexer.offset, p.lexer.isLineOpen, p.previousEnd = offset, true, offset
	p.token = p.lexer.nextToken()
}

// peek returns the token after the current one.
func (p *parser) peek() token {
	lookahead := p.lexer
	return lookahead.nextToken()
}

// at reports whether the current token is the keyword or operator text.
func (p *parser) at(text string) bool { return p.token.text == text }

func (p *parser) accept(text string) bool {
	if !p.at(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) && len(p.errors) < maxErrors {
		p.addError("expected " + text)
	}
}

// expectName consumes an identifier and returns it, or returns "" after recording an error.
func (p *parser) expectName() string {
	if p.token.kind != tokenName {
		p.addError("expected a name")
		return ""
	}
	return p.advance()
}

func (p *parser) addError(message string) {
	if len(p.errors) < maxErrors {
		p.errors = append(p.errors, Error{Offset: p.token.Start, Message: message})
	}
}

// recoverFrom records an error, and skips the current token if nothing was consumed since start.
func (p *parser) recoverFrom(start int) {
	p.addError("unexpected token")
	if p.token.Start == start {
		p.advance()
	}
}

// spanFrom returns the span from start to the end of the last consumed token.
func (p *parser) spanFrom(start int) Span { return Span{start, max(start, p.previousEnd)} }

// nesting holds the depth of the node being parsed, and of its deepest descendant so far.
type nesting struct{ current, deepest int }

// descend starts a node one level deeper, and returns the argument for ascend.
func (p *parser) descend() (outer nesting) {
	outer = p.nesting
	p.nesting = nesting{current: outer.current + 1, deepest: outer.current}
	p.extendChain()
	return outer
}

func (p *parser) ascend(outer nesting) {
	p.nesting = nesting{current: outer.current, deepest: max(outer.deepest, p.nesting.deepest)}
}

// extendChain accounts for a node that takes everything since descend as its left operand. At
// MaxDepth it moves to the end of the source, which unwinds the parser.
func (p *parser) extendChain() {
	p.nesting.deepest++
	if p.nesting.deepest > MaxDepth && !p.isTruncated {
		p.addError("nesting exceeds MaxDepth")
		p.isTruncated = true
		p.resumeAt(len(p.lexer.source))
	}
}

func (p *parser) atLineEnd() bool { return p.token.kind == tokenEOF || p.token.kind == tokenNewline }

func (p *parser) atClosingBracket() bool { return p.at(")") || p.at("]") || p.at("}") }

// parseDelimited calls parseItem for each comma-separated item, and consumes the closing bracket.
func (p *parser) parseDelimited(closing string, parseItem func()) (hasComma bool) {
	for !p.atLineEnd() && !p.atClosingBracket() {
		start := p.token.Start
		parseItem()
		if p.accept(",") {
			hasComma = true
		} else if !p.atClosingBracket() {
			p.recoverFrom(start)
		}
	}
	p.expect(closing)
	return hasComma
}

// parseList is parseDelimited for items that are nodes.
func (p *parser) parseList(closing string, parseItem func() Node) (items []Node, hasComma bool) {
	hasComma = p.parseDelimited(closing, func() { items = append(items, parseItem()) })
	return items, hasComma
}

func (p *parser) parseName() *Name {
	span := p.token.Span
	return &Name{Span: span, Text: p.advance()}
}

func (p *parser) parseNumber() *Number {
	span := p.token.Span
	return &Number{Span: span, Text: p.advance()}
}

func (p *parser) parseConstant(text string) *Constant {
	constant := &Constant{Span: p.token.Span, Text: text}
	p.advance()
	return constant
}

// parseUnary parses the current token as a prefix operator.
func (p *parser) parseUnary(parseOperand func() Node) Node {
	defer p.ascend(p.descend())
	start := p.token.Start
	operator := p.advance()
	operand := parseOperand()
	return &Unary{Span: p.spanFrom(start), Operator: operator, Operand: operand}
}

// parseSpread parses the current token as *, ** or "...".
func (p *parser) parseSpread(parseValue func() Node) Node {
	start := p.token.Start
	isMapping := p.advance() == "**"
	value := parseValue()
	return &Spread{Span: p.spanFrom(start), Value: value, IsMapping: isMapping}
}

func (p *parser) reportMissingExpression() Node {
	p.addError("expected an expression")
	return &Bad{Start: p.token.Start, End: p.token.Start}
}

// newReturnBlock returns the body of a function that consists of the expression value.
func newReturnBlock(value Node) *Block {
	span := *value.Bounds()
	return &Block{Span: span, Statements: []Node{&Jump{Span: span, Keyword: "return", Value: value}}}
}
