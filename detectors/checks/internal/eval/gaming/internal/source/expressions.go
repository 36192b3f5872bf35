package source

import (
	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

// parseExpression parses a whole range. It returns nil if that is empty, and a *syntax.Bad if it is not an expression.
func (p *parser) parseExpression(start, end int) syntax.Node {
	defer p.restoreDepth(p.depth)
	if start >= end || !p.enter() {
		return nil
	}
	node, next := p.parseBinary(start, end, 0)
	if next == end {
		return node
	}
	span := p.newSpan(start, end)
	switch p.textAt(next) {
	case "?":
		colon := p.find(next, end, ":")
		return &syntax.Conditional{Span: span, Condition: node, Then: p.parseExpression(next+1, colon), Else: p.parseExpression(colon+1, end)}
	case ":":
		return &syntax.Pair{Span: span, Key: node, Value: p.parseExpression(next+1, end)}
	}
	return &syntax.Bad{Span: span}
}

// parseItems parses expressions that commas separate.
func (p *parser) parseItems(start, end int) (items []syntax.Node) {
	for start < end {
		comma := p.find(start, end, ",")
		if item := p.parseExpression(start, comma); item != nil {
			items = append(items, item)
		}
		start = comma + 1
	}
	return items
}

// parseTuple is like parseExpression, but returns a tuple for several expressions.
func (p *parser) parseTuple(start, end int) syntax.Node {
	if p.find(start, end, ",") == end {
		return p.parseExpression(start, end)
	}
	return &syntax.List{Span: p.newSpan(start, end), Kind: syntax.KindTuple, Items: p.parseItems(start, end)}
}

// parseCollection parses the group at index as a list or, if it consists of pairs, a dictionary.
func (p *parser) parseCollection(index int) syntax.Node {
	span, items := p.newSpan(index, p.skip(index)), p.parseItems(index+1, p.skip(index)-1)
	for _, item := range items {
		if _, isPair := item.(*syntax.Pair); !isPair {
			return &syntax.List{Span: span, Items: items}
		}
	}
	return &syntax.Dict{Span: span, Items: items}
}

// findPrecedence returns how tightly a binary operator binds, or 0 for any other token.
func findPrecedence(operator string) int {
	switch operator {
	case "||":
		return 1
	case "&&":
		return 2
	case "==", "!=", "<", ">", "<=", ">=":
		return 3
	case "+", "-", "|", "^", "..":
		return 4
	case "*", "/", "%", "&", "as", "instanceof":
		return 5
	}
	return 0
}

func (p *parser) parseBinary(start, end, minPrecedence int) (node syntax.Node, next int) {
	defer p.restoreDepth(p.depth)
	node, next = p.parseUnary(start, end)
	for next < end && findPrecedence(p.textAt(next)) > minPrecedence && p.enter() {
		binary := &syntax.Binary{Operator: p.textAt(next), Left: node}
		binary.Right, next = p.parseBinary(next+1, end, findPrecedence(binary.Operator))
		binary.Span, node = p.newSpan(start, next), binary
	}
	return node, next
}

func (p *parser) parseUnary(start, end int) (node syntax.Node, next int) {
	defer p.restoreDepth(p.depth)
	if start >= end || !p.enter() {
		return &syntax.Bad{}, end
	}
	switch operator := p.textAt(start); operator {
	case "&", "*", "new":
		return p.parseUnary(start+1, end)
	case "-", "!", "++", "--":
		node, next = p.parseUnary(start+1, end)
		return &syntax.Unary{Span: p.newSpan(start, next), Operator: operator, Operand: node}, next
	}
	node, next = p.parsePrimary(start, end)
	for next < end && p.enter() {
		extended, after := p.parsePostfix(node, next, end)
		if extended == nil {
			break
		}
		node, next = extended, after
		*node.Bounds() = p.newSpan(start, next)
	}
	return node, next
}

func (p *parser) parsePrimary(start, end int) (node syntax.Node, next int) {
	text, span := p.textAt(start), p.newSpan(start, p.skip(start))
	switch text {
	case "(":
		node = p.parseTuple(start+1, p.skip(start)-1)
	case "[", "{":
		node = p.parseCollection(start)
	case "true", "false":
		node = &syntax.Constant{Span: span, Text: text}
	case "nil", "null", "NULL", "nullptr", "None":
		node = &syntax.Constant{Span: span, Text: "null"}
	}
	switch kind := p.tokens[start].kind; {
	case node != nil:
	case p.language == workspace.LanguageRust && (text == "if" || text == "match"):
		if node, next = p.parseStatement(start, end); node != nil {
			return node, next
		}
		return &syntax.Bad{Span: span}, end
	case kind == KindNumber:
		node = &syntax.Number{Span: span, Text: text}
	case kind == KindString:
		node = &syntax.String{Span: span, Value: Token{Text: text}.StringValue()}
	case kind == KindName:
		node = &syntax.Name{Span: span, Text: text}
	default:
		node = &syntax.Bad{Span: span}
	}
	return node, p.skip(start)
}

// parsePostfix returns operand extended by the operator at index, or nil if there is none. The caller sets its span.
func (p *parser) parsePostfix(operand syntax.Node, index, end int) (node syntax.Node, next int) {
	next = p.skip(index)
	switch text := p.textAt(index); text {
	case ".", "::", "->":
		if next < end && p.tokens[next].kind != KindOperator {
			return &syntax.Member{Object: operand, Name: p.textAt(next)}, next + 1
		}
	case "(":
		return &syntax.Call{Callee: operand, Arguments: p.parseItems(index+1, next-1)}, next
	case "[":
		return &syntax.Index{Object: operand, Key: p.parseExpression(index+1, next-1)}, next
	case "{": // the operand is the type of a composite literal
		return p.parseCollection(index), next
	case "<":
		if after, ok := p.skipTypeArguments(index, end); ok {
			return operand, after
		}
	case "++", "--":
		return &syntax.Unary{Operator: text, Operand: operand}, next
	case "!": // the operand is a macro
		if next < end && p.textAt(next) == "[" {
			return p.parseCollection(next), p.skip(next)
		}
		return operand, next
	}
	if p.language == workspace.LanguageGo && p.textAt(index-1) == "]" && p.tokens[index].kind == KindName {
		return &syntax.Name{Text: p.textAt(index)}, next // an element type
	}
	return nil, index
}

// skipTypeArguments returns the index of the brace after the type arguments at index, as in vector<int>{1}.
// ok is false if the tokens are a comparison.
func (p *parser) skipTypeArguments(index, end int) (next int, ok bool) {
	const maxTokenCount = 16
	for i := index; i < min(index+maxTokenCount, end); i++ {
		switch text := p.textAt(i); {
		case text == "{":
			return i, p.textAt(i-1) == ">"
		case p.tokens[i].kind != KindName && text != "<" && text != ">" && text != "::":
			return index, false
		}
	}
	return index, false
}
