package source

import (
	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

func (p *parser) parseBlock(start, end int) *syntax.Block {
	block := &syntax.Block{Span: p.newSpan(start, end)}
	for start < end {
		var statement syntax.Node
		if statement, start = p.parseStatement(start, end); statement != nil {
			block.Statements = append(block.Statements, statement)
		}
	}
	return block
}

// parseBraces parses the block whose opening brace is at index.
func (p *parser) parseBraces(index int) *syntax.Block { return p.parseBlock(index+1, p.skip(index)-1) }

// parseStatement returns the statement at start, which may be nil, and the index after it.
func (p *parser) parseStatement(start, end int) (statement syntax.Node, next int) {
	defer p.restoreDepth(p.depth)
	if start >= end || !p.enter() {
		return nil, end
	}
	switch p.textAt(start) {
	case ";", "}", ")", "else":
		return nil, start + 1
	case "#":
		return nil, p.skipDirective(start, end)
	case "{":
		return p.parseBraces(start), p.skip(start)
	case "if":
		return p.parseIf(start, end)
	case "switch":
		return p.parseSwitch(start, end)
	case "match":
		if p.language == workspace.LanguageRust {
			return p.parseSwitch(start, end)
		}
	case "return":
		next = p.findStatementEnd(start, end, false)
		return &syntax.Jump{Span: p.newSpan(start, next), Keyword: "return", Value: p.parseTuple(start+1, next)}, next
	}
	next = p.findStatementEnd(start, end, true)
	if next < end && p.textAt(next) == "{" {
		return p.parseCompound(start, next), p.skip(next)
	}
	statement = p.parseSimpleStatement(start, next)
	if _, isAssignment := statement.(*syntax.Assignment); p.language == workspace.LanguageRust && next == end && !isAssignment {
		statement = &syntax.Jump{Span: p.newSpan(start, next), Keyword: "return", Value: statement}
	}
	return statement, next
}

// skipDirective returns the index after a preprocessor line or a Rust attribute.
func (p *parser) skipDirective(start, end int) int {
	if start+1 < end && p.textAt(start+1) == "[" {
		return p.skip(start + 1)
	}
	for start++; start < end && !p.tokens[start].startsLine; {
		start = p.skip(start)
	}
	return start
}

// findStatementEnd returns the index of the token that ends the statement at start. With stopsAtBody
// that may be the brace of a body, as opposed to that of an assigned value.
func (p *parser) findStatementEnd(start, end int, stopsAtBody bool) int {
	for i := p.skip(start); i < end; i = p.skip(i) {
		switch text := p.textAt(i); {
		case text == ";" && p.textAt(start) != "for", text == "{" && stopsAtBody:
			return i
		case text == "=", text == ":=":
			stopsAtBody = stopsAtBody && (p.textAt(start) == "for" || p.textAt(start) == "while")
		case p.language == workspace.LanguageGo && p.tokens[i].startsLine && p.endsOperand(i-1):
			return i
		}
	}
	return end
}

func (p *parser) endsOperand(index int) bool {
	switch p.textAt(index) {
	case ")", "]", "}", "++", "--":
		return true
	}
	return p.tokens[index].kind != KindOperator
}

func (p *parser) parseIf(start, end int) (syntax.Node, int) {
	var bodyStart int
	if p.language == workspace.LanguageGo || p.language == workspace.LanguageRust {
		bodyStart = p.find(start, end, "{")
	} else {
		bodyStart = p.skip(min(start+1, end-1))
	}
	conditionStart := start + 1
	if semicolon := p.find(start, bodyStart, ";"); semicolon < bodyStart {
		conditionStart = semicolon + 1
	}
	node := &syntax.If{Condition: p.parseExpression(conditionStart, bodyStart)}
	var next int
	node.Then, next = p.parseStatement(bodyStart, end)
	if next < end && p.textAt(next) == ";" {
		next++
	}
	if next < end && p.textAt(next) == "else" {
		node.Else, next = p.parseStatement(next+1, end)
	}
	node.Span = p.newSpan(start, next)
	return node, next
}

func (p *parser) parseSwitch(start, end int) (syntax.Node, int) {
	brace := p.find(start, end, "{")
	if brace == end {
		return nil, end
	}
	node := &syntax.Switch{Span: p.newSpan(start, p.skip(brace)), Subject: p.parseExpression(start+1, brace)}
	parseClause := p.parseCase
	if p.language == workspace.LanguageRust {
		parseClause = p.parseMatchArm
	}
	for i, bodyEnd := brace+1, p.skip(brace)-1; i < bodyEnd; {
		var clause *syntax.Case
		clause, i = parseClause(i, bodyEnd)
		node.Cases = append(node.Cases, clause)
	}
	return node, p.skip(brace)
}

func (p *parser) parseCase(start, end int) (*syntax.Case, int) {
	next := p.skip(start)
	for next < end && p.textAt(next) != "case" && p.textAt(next) != "default" {
		next = p.skip(next)
	}
	separator := p.find(start, next, ":")
	if separator == next {
		separator = p.find(start, next, "->")
	}
	return &syntax.Case{Span: p.newSpan(start, next), Pattern: p.parseExpression(start+1, separator), Body: p.parseBlock(separator+1, next)}, next
}

func (p *parser) parseMatchArm(start, end int) (*syntax.Case, int) {
	arrow := p.find(start, end, "=>")
	var next int
	if arrow+1 < end && p.textAt(arrow+1) == "{" {
		next = p.skip(arrow + 1)
	} else {
		next = p.find(arrow, end, ",")
	}
	clause := &syntax.Case{Span: p.newSpan(start, next), Pattern: p.parseExpression(start, arrow), Body: p.parseBlock(arrow+1, next)}
	if p.textAt(next) == "," {
		next++
	}
	return clause, next
}

// parseCompound parses a loop, a function or a type: a header from start, and a body at brace.
func (p *parser) parseCompound(start, brace int) syntax.Node {
	span, body := p.newSpan(start, p.skip(brace)), p.parseBraces(brace)
	switch p.textAt(start) {
	case "for", "while", "loop", "do", "try", "catch", "finally", "synchronized", "unsafe", "defer", "go", "select":
		return &syntax.While{Span: span, Body: body}
	case "static":
		if start+1 == brace {
			return &syntax.Function{Span: span, Name: "static", Body: body}
		}
	}
	name := ""
	for i := start; i < brace; i = p.skip(i) {
		switch text := p.textAt(i); {
		case text == "class", text == "impl", text == "mod", text == "namespace":
			return &syntax.Class{Span: span, Name: p.textAt(i + 1), Body: body}
		case text == "(" && name != "":
			return &syntax.Function{Span: span, Name: name, Parameters: p.parseParameters(i), Body: body, IsDeclaration: true}
		case text == "func", text == "pub", text == "__attribute__", p.textAt(i-1) == "@":
			name = ""
		case p.textAt(i-1) == "operator":
			name = "operator" + text
		case p.tokens[i].kind == KindName:
			name = text
		}
	}
	return &syntax.Class{Span: span, Body: body}
}

func (p *parser) parseParameters(parenthesis int) (parameters []*syntax.Parameter) {
	for start, end := parenthesis+1, p.skip(parenthesis)-1; start < end; {
		comma := p.find(start, end, ",")
		if name := p.findDeclaredName(start, comma); name != nil {
			parameters = append(parameters, &syntax.Parameter{Span: name.Span, Target: name})
		}
		start = comma + 1
	}
	return parameters
}

// findDeclaredName returns the name in a declaration that may have keywords and a type, or nil.
func (p *parser) findDeclaredName(start, end int) (name *syntax.Name) {
	for i := start; i < end && p.textAt(i) != ":"; i = p.skip(i) {
		if text := p.textAt(i); p.tokens[i].kind == KindName && text != "var" && text != "const" {
			name = &syntax.Name{Span: p.newSpan(i, i+1), Text: text}
			if p.language == workspace.LanguageGo {
				break
			}
		}
	}
	return name
}

// parseSimpleStatement parses an assignment, a declaration with a value, or an expression.
func (p *parser) parseSimpleStatement(start, end int) syntax.Node {
	for i := start; i < end; i = p.skip(i) {
		switch operator := p.textAt(i); operator {
		case "=", ":=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=":
			return p.parseAssignment(start, i, end)
		}
	}
	return p.parseExpression(start, end)
}

func (p *parser) parseAssignment(start, operator, end int) syntax.Node {
	node := &syntax.Assignment{Span: p.newSpan(start, end), Operator: p.textAt(operator), Value: p.parseTuple(operator+1, end)}
	target, next := p.parseBinary(start, operator, 0)
	if next == operator && node.Operator != ":=" {
		node.Target = target
		return node
	}
	name := p.findDeclaredName(start, operator)
	if name == nil {
		return node
	}
	node.Target, node.Operator = name, "="
	return &syntax.Declaration{Span: node.Span, Keyword: p.textAt(start), Items: []syntax.Node{node}}
}
