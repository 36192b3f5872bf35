package syntax

func (p *parser) parseExpression() Node {
	defer p.ascend(p.descend())
	start := p.token.Start
	node := p.parseAssignment()
	for p.accept(",") {
		p.extendChain()
		right := p.parseAssignment()
		node = &Binary{Span: p.spanFrom(start), Operator: ",", Left: node, Right: right}
	}
	return node
}

// parseAssignment parses an expression without a top-level comma.
func (p *parser) parseAssignment() Node {
	defer p.ascend(p.descend())
	start := p.token.Start
	node := p.parseBinary(precedenceOr)
	switch {
	case p.atAssignmentOperator():
		node = &Assignment{Target: node, Operator: p.advance(), Value: p.parseAssignment()}
	case p.at("?") && p.peek().text != ":": // "name?:" is an optional TypeScript parameter
		p.advance()
		conditional := &Conditional{Condition: node, Then: p.parseAssignment()}
		p.expect(":")
		conditional.Else = p.parseAssignment()
		node = conditional
	default:
		return node
	}
	*node.Bounds() = p.spanFrom(start)
	return node
}

// parseItem parses an argument or an array element, which may be spread.
func (p *parser) parseItem() Node {
	if p.at("...") {
		return p.parseSpread(p.parseAssignment)
	}
	return p.parseAssignment()
}

func (p *parser) parsePrefix() Node {
	switch p.token.text {
	case "!", "-", "+", "~", "++", "--", "typeof", "void", "delete", "await":
		if p.lexer.dialect == javaScript || p.token.kind == tokenOperator {
			return p.parseUnary(p.parsePrefix)
		}
	case "yield":
		return p.parseYield()
	}
	start := p.token.Start
	node := p.parsePostfix(true)
	if (p.at("++") || p.at("--")) && !p.token.startsLine {
		operator := p.advance()
		return &Unary{Span: p.spanFrom(start), Operator: operator, Operand: node}
	}
	return node
}

func (p *parser) parseYield() Node {
	yield, start := &Unary{Operator: "yield"}, p.token.Start
	p.advance()
	if p.accept("*") {
		yield.Operator = "yield from"
	}
	if !p.atStatementEnd() {
		yield.Operand = p.parseOptional(p.parseAssignment)
	}
	yield.Span = p.spanFrom(start)
	return yield
}

// parsePostfix parses a chain of members, indexes and, if allowCalls is set, calls.
func (p *parser) parsePostfix(allowCalls bool) Node {
	defer p.ascend(p.descend())
	start := p.token.Start
	node := p.parsePrimary()
	// An arrow function takes no suffix, unless parentheses extend its span beyond its body.
	if function, ok := node.(*Function); ok && function.IsArrow && function.End == function.Body.End {
		return node
	}
	for {
		var next Node
		if p.lexer.dialect == generic {
			next = p.parseGenericSuffix(node)
		} else {
			next = p.parseSuffix(node, allowCalls)
		}
		if next == nil {
			return node
		}
		node = next
		*node.Bounds() = p.spanFrom(start)
		p.extendChain()
	}
}

// parseSuffix parses one member, index or call that applies to operand, or returns nil.
func (p *parser) parseSuffix(operand Node, allowCalls bool) Node {
	isOptional := p.accept("?.")
	switch {
	case p.accept("."), isOptional && p.token.kind == tokenName:
		return &Member{Object: operand, Name: p.expectName()}
	case p.accept("["):
		index := &Index{Object: operand, Key: p.parseExpression()}
		p.expect("]")
		return index
	case allowCalls && p.accept("("):
		arguments, _ := p.parseList(")", p.parseItem)
		return &Call{Callee: operand, Arguments: arguments}
	case p.at("`"):
		style := p.classifyString()
		style.isRaw = DottedName(operand) == "String.raw"
		template := p.parseString(style)
		if style.isRaw {
			return template
		}
		return &Call{Callee: operand, Arguments: []Node{template}}
	case p.skipTypeAssertion():
		return operand
	}
	return nil
}

func (p *parser) parsePrimary() Node {
	defer p.ascend(p.descend())
	start := p.token.Start
	switch {
	case p.token.kind == tokenNumber:
		return p.parseNumber()
	case p.at("("):
		return p.parseParenthesized()
	case p.accept("["):
		items, _ := p.parseList("]", p.parseArrayElement)
		return &List{Span: p.spanFrom(start), Items: items}
	case p.lexer.dialect == generic:
		return p.parseGenericPrimary()
	case p.token.kind == tokenQuote:
		return p.parseString(p.classifyString())
	case p.accept("{"):
		items, _ := p.parseList("}", p.parseProperty)
		return &Dict{Span: p.spanFrom(start), Items: items}
	case p.at("/"), p.at("/="):
		return p.parseRegexp()
	case p.token.kind != tokenName:
		return p.reportMissingExpression()
	case p.at("true"), p.at("false"), p.at("null"):
		return p.parseConstant(p.token.text)
	case p.atFunction():
		return p.parseFunction()
	case p.at("class"):
		return p.parseClass()
	case p.at("new") && p.peek().text != ".":
		return p.parseNew()
	}
	name := p.parseName()
	if name.Text == "async" && !p.token.startsLine {
		if p.at("(") {
			return p.parseAsyncArrowOrCall(name)
		}
		if p.token.kind == tokenName && p.peek().text == "=>" {
			name = p.parseName()
		}
	}
	if p.at("=>") {
		return p.parseArrow(start, []Node{name})
	}
	return name
}

func (p *parser) parseArrayElement() Node {
	if p.at(",") { // a hole
		return &Bad{Start: p.token.Start, End: p.token.Start}
	}
	return p.parseItem()
}

func (p *parser) parseNew() Node {
	start := p.token.Start
	p.advance()
	call := &Call{Callee: p.parsePostfix(false)}
	if p.accept("(") {
		call.Arguments, _ = p.parseList(")", p.parseItem)
	}
	call.Span = p.spanFrom(start)
	return call
}

// parseParenthesized parses a parenthesized expression, or an arrow function that starts with one.
func (p *parser) parseParenthesized() Node {
	start := p.token.Start
	items := p.parseParameterItems()
	if p.at("=>") && p.lexer.dialect == javaScript {
		return p.parseArrow(start, items)
	}
	if len(items) == 0 {
		return p.reportMissingExpression()
	}
	node := items[0]
	for _, item := range items[1:] {
		p.extendChain()
		if p.isTruncated {
			break
		}
		node = &Binary{Start: start, End: item.Bounds().End, Operator: ",", Left: node, Right: item}
	}
	*node.Bounds() = p.spanFrom(start)
	return node
}
