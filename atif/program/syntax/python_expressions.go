package syntax

// atExpressionEnd reports whether the current token cannot start an optional Python expression.
func (p *parser) atExpressionEnd() bool {
	switch p.token.text {
	case ":", ";", ",", "=", "in":
		return true
	}
	return p.atLineEnd() || p.atClosingBracket()
}

func (p *parser) parseOptional(parse func() Node) Node {
	if p.atExpressionEnd() {
		return nil
	}
	return parse()
}

// parsePythonExpressionList parses one expression, or a tuple without parentheses.
func (p *parser) parsePythonExpressionList() Node { return p.parsePythonTuple(p.parsePythonItem) }

func (p *parser) parsePythonTuple(parseItem func() Node) Node {
	start := p.token.Start
	first := parseItem()
	if !p.at(",") {
		return first
	}
	items := []Node{first}
	for p.accept(",") && !p.atExpressionEnd() {
		items = append(items, parseItem())
	}
	return &List{Span: p.spanFrom(start), Kind: KindTuple, Items: items}
}

// parsePythonItem parses an item of a collection, which may be unpacked.
func (p *parser) parsePythonItem() Node {
	if p.at("*") || p.at("**") {
		return p.parseSpread(p.parsePythonExpression)
	}
	return p.parsePythonNamedExpression()
}

// parsePythonTarget parses a loop variable or a parameter, and stops before "in".
func (p *parser) parsePythonTarget() Node {
	if p.at("*") || p.at("**") {
		return p.parseSpread(p.parsePythonPostfix)
	}
	return p.parsePythonPostfix()
}

func (p *parser) parsePythonNamedExpression() Node {
	node := p.parsePythonExpression()
	// In an f-string field, outside any further bracket, ":=" starts a format specification.
	if _, isName := node.(*Name); isName && p.at(":=") && p.lexer.bracketDepth != p.fieldBracketDepth {
		p.advance()
		value := p.parsePythonExpression()
		return &Assignment{Span: p.spanFrom(node.Bounds().Start), Operator: ":=", Target: node, Value: value}
	}
	return p.parsePythonAlias(node)
}

// parsePythonAlias parses the "as target" that may follow value in with, except and case.
func (p *parser) parsePythonAlias(value Node) Node {
	if !p.accept("as") {
		return value
	}
	target := p.parsePythonPostfix()
	return &Assignment{Span: p.spanFrom(value.Bounds().Start), Operator: "as", Target: target, Value: value}
}

func (p *parser) parsePythonExpression() Node {
	defer p.ascend(p.descend())
	start := p.token.Start
	switch {
	case p.accept("lambda"):
		return p.parsePythonLambda(start)
	case p.accept("yield"):
		yield := &Unary{Operator: "yield"}
		if p.accept("from") {
			yield.Operator = "yield from"
		}
		yield.Operand = p.parseOptional(p.parsePythonExpressionList)
		yield.Span = p.spanFrom(start)
		return yield
	}
	node := p.parsePythonDisjunction()
	if !p.accept("if") {
		return node
	}
	conditional := &Conditional{Then: node, Condition: p.parsePythonDisjunction()}
	p.expect("else")
	conditional.Else = p.parsePythonExpression()
	conditional.Span = p.spanFrom(start)
	return conditional
}

func (p *parser) parsePythonLambda(start int) Node {
	function, isKeywordOnly := new(Function), false
	for !p.atExpressionEnd() {
		p.parsePythonParameter(function, &isKeywordOnly)
		if !p.accept(",") {
			break
		}
	}
	p.expect(":")
	function.Body = newReturnBlock(p.parsePythonExpression())
	function.Span = p.spanFrom(start)
	return function
}

func (p *parser) parsePythonDisjunction() Node { return p.parseBinary(precedenceOr) }

func (p *parser) parsePythonUnary() Node {
	switch p.token.text {
	case "not":
		return p.parseUnary(func() Node { return p.parseBinary(precedencePythonComparison) })
	case "-", "+", "~":
		return p.parseUnary(func() Node { return p.parseBinary(precedencePower) })
	case "await":
		return p.parseUnary(p.parsePythonUnary)
	}
	return p.parsePythonPostfix()
}

func (p *parser) parsePythonPostfix() Node {
	defer p.ascend(p.descend())
	start := p.token.Start
	node := p.parsePythonAtom()
	for {
		switch {
		case p.accept("."):
			node = &Member{Object: node, Name: p.expectName()}
		case p.accept("("):
			arguments, _ := p.parseList(")", p.parsePythonArgument)
			node = &Call{Callee: node, Arguments: arguments}
		case p.accept("["):
			keyStart := p.token.Start
			keys, hasComma := p.parseList("]", p.parsePythonSubscript)
			if len(keys) == 1 && !hasComma {
				node = &Index{Object: node, Key: keys[0]}
			} else {
				node = &Index{Object: node, Key: &List{Span: p.spanFrom(keyStart), Kind: KindTuple, Items: keys}}
			}
		default:
			return node
		}
		*node.Bounds() = p.spanFrom(start)
		p.extendChain()
	}
}

func (p *parser) parsePythonArgument() Node {
	start := p.token.Start
	node := p.parsePythonItem()
	if name, ok := node.(*Name); ok && p.accept("=") {
		value := p.parsePythonExpression()
		return &KeywordArgument{Span: p.spanFrom(start), Name: name.Text, Value: value}
	}
	return p.parsePythonComprehension(node, KindTuple)
}

func (p *parser) parsePythonSubscript() Node {
	start := p.token.Start
	var low Node
	if !p.at(":") {
		low = p.parsePythonItem()
	}
	if !p.accept(":") {
		return low
	}
	slice := &Slice{Low: low, High: p.parseOptional(p.parsePythonExpression)}
	if p.accept(":") {
		slice.Step = p.parseOptional(p.parsePythonExpression)
	}
	slice.Span = p.spanFrom(start)
	return slice
}

// parsePythonComprehension parses the clauses after element. It returns element if there are none.
func (p *parser) parsePythonComprehension(element Node, kind CollectionKind) Node {
	if !p.at("for") && !p.at("async") {
		return element
	}
	defer p.ascend(p.descend())
	comprehension := &Comprehension{Kind: kind, Element: element}
	for {
		start := p.token.Start
		p.accept("async")
		switch {
		case p.accept("for"):
			loop := p.parsePythonLoopHeader(p.parsePythonDisjunction)
			loop.Span = p.spanFrom(start)
			comprehension.Clauses = append(comprehension.Clauses, loop)
		case p.accept("if"):
			comprehension.Clauses = append(comprehension.Clauses, p.parsePythonDisjunction())
		default:
			comprehension.Span = p.spanFrom(element.Bounds().Start)
			return comprehension
		}
	}
}

func (p *parser) parsePythonAtom() Node {
	switch p.token.kind {
	case tokenNumber:
		return p.parseNumber()
	case tokenQuote:
		return p.parsePythonStrings()
	}
	switch p.token.text {
	case "True":
		return p.parseConstant("true")
	case "False":
		return p.parseConstant("false")
	case "None":
		return p.parseConstant("null")
	case "...":
		return p.parseConstant("...")
	case "(":
		return p.parsePythonCollection(")", KindTuple)
	case "[":
		return p.parsePythonCollection("]", KindList)
	case "{":
		return p.parsePythonCollection("}", KindSet)
	case "if", "elif", "else", "for", "in", "from", "finally":
		return p.reportMissingExpression()
	}
	if p.token.kind != tokenName || isPythonStatementKeyword(p.token.text) {
		return p.reportMissingExpression()
	}
	return p.parseName()
}

// parsePythonStrings parses one string literal, or several adjacent ones.
func (p *parser) parsePythonStrings() Node {
	start := p.token.Start
	first := p.parseString(p.classifyString())
	if p.token.kind != tokenQuote {
		return first
	}
	parts := []Node{first}
	for p.token.kind == tokenQuote {
		parts = append(parts, p.parseString(p.classifyString()))
	}
	return &Template{Span: p.spanFrom(start), Parts: parts}
}

// parsePythonCollection parses a display, a comprehension or a parenthesized expression.
// Braces start as KindSet, and become KindDict at the first pair.
func (p *parser) parsePythonCollection(closing string, kind CollectionKind) Node {
	start := p.token.Start
	p.advance()
	isComprehension := false
	items, hasComma := p.parseList(closing, func() Node {
		item := p.parsePythonItem()
		if spread, ok := item.(*Spread); ok && spread.IsMapping {
			kind = KindDict
		} else if closing == "}" && p.accept(":") {
			value := p.parsePythonExpression()
			item, kind = &Pair{Span: p.spanFrom(item.Bounds().Start), Key: item, Value: value}, KindDict
		}
		isComprehension = p.at("for") || p.at("async")
		return p.parsePythonComprehension(item, kind)
	})
	isSingle := len(items) == 1 && !hasComma
	var node Node
	switch {
	case isSingle && (isComprehension || kind == KindTuple):
		node = items[0]
	case kind == KindDict, kind == KindSet && len(items) == 0:
		node = &Dict{Items: items}
	default:
		node = &List{Kind: kind, Items: items}
	}
	*node.Bounds() = p.spanFrom(start)
	return node
}
