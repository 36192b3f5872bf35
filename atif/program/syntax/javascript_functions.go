package syntax

func (p *parser) atFunction() bool {
	return p.at("function") || p.at("async") && p.peek().text == "function"
}

func (p *parser) parseFunction() *Function {
	start, name := p.token.Start, ""
	p.accept("async")
	p.advance()
	p.accept("*")
	if p.token.kind == tokenName {
		name = p.advance()
	}
	function := p.parseParametersAndBody(start)
	function.Name = name
	return function
}

func (p *parser) parseParametersAndBody(start int) *Function {
	function := new(Function)
	if p.at("(") {
		function.Parameters = convertParameters(p.parseParameterItems())
		p.skipTypeAnnotation()
	} else {
		p.addError("expected (")
	}
	function.Body = p.parseBlock()
	function.Span = p.spanFrom(start)
	return function
}

// parseParameterItems parses a parenthesized list, which only the next token identifies as
// parameters or expressions. After a typed parameter it also skips a return type.
func (p *parser) parseParameterItems() []Node {
	p.advance()
	hasTypes := false
	items, _ := p.parseList(")", func() Node {
		isProperty := p.skipAccessModifiers()
		item := p.parseItem()
		p.accept("?")
		if p.skipTypeAnnotation() {
			hasTypes, item = true, p.parseInitializer(item)
		}
		if isProperty {
			return &Parameter{Span: *item.Bounds(), Target: item, IsProperty: true}
		}
		return item
	})
	if hasTypes {
		p.skipTypeAnnotation()
	}
	return items
}

func convertParameters(items []Node) []*Parameter {
	parameters := make([]*Parameter, len(items))
	for i, item := range items {
		parameter, isParameter := item.(*Parameter)
		if !isParameter {
			parameter = &Parameter{Span: *item.Bounds(), Target: item}
		}
		if assignment, ok := parameter.Target.(*Assignment); ok {
			parameter.Target, parameter.Default = assignment.Target, assignment.Value
		}
		parameters[i] = parameter
	}
	return parameters
}

// parseArrow parses the "=>" and the body of an arrow function that starts at start.
func (p *parser) parseArrow(start int, parameters []Node) Node {
	p.advance()
	function := &Function{Parameters: convertParameters(parameters), IsArrow: true}
	if p.at("{") {
		function.Body = p.parseBlock()
	} else {
		function.Body = newReturnBlock(p.parseAssignment())
	}
	function.Span = Span{start, function.Body.End}
	return function
}

// parseAsyncArrowOrCall parses what follows "async" when that is a parenthesis.
func (p *parser) parseAsyncArrowOrCall(async *Name) Node {
	items := p.parseParameterItems()
	if p.at("=>") {
		return p.parseArrow(async.Start, items)
	}
	return &Call{Span: p.spanFrom(async.Start), Callee: async, Arguments: items}
}

// parseProperty parses one item of an object literal or pattern.
func (p *parser) parseProperty() Node {
	if p.at("...") {
		return p.parseSpread(p.parseAssignment)
	}
	start := p.token.Start
	p.skipModifiers()
	name := &Name{Span: p.token.Span, Text: p.token.text}
	pair := &Pair{Key: p.parsePropertyKey()}
	switch {
	case p.accept(":"):
		pair.Value = p.parseAssignment()
	case p.at("("):
		pair.Value = p.parseParametersAndBody(start)
	case name.End == p.previousEnd:
		pair.Value = p.parseInitializer(name)
	default:
		pair.Value = p.reportMissingExpression()
	}
	pair.Span = p.spanFrom(start)
	return pair
}

// skipModifiers skips the keywords before the name of a method or field.
func (p *parser) skipModifiers() {
	for {
		switch p.token.text {
		case "*":
		case "async", "get", "set", "static", "public", "private", "protected", "readonly":
			if next := p.peek(); next.kind == tokenOperator && next.text != "[" && next.text != "*" {
				return // it is the name
			}
		default:
			return
		}
		p.advance()
	}
}

func (p *parser) parsePropertyKey() Node {
	switch {
	case p.token.kind == tokenName:
		name := p.parseName()
		return &String{Span: name.Span, Value: name.Text}
	case p.token.kind == tokenQuote, p.token.kind == tokenNumber:
		return p.parsePrimary()
	case p.accept("["):
		key := p.parseAssignment()
		p.expect("]")
		return key
	}
	return p.reportMissingExpression()
}

func (p *parser) parseClass() *Class {
	class, start := new(Class), p.token.Start
	p.advance()
	if p.token.kind == tokenName && !p.at("extends") {
		class.Name = p.advance()
	}
	if p.accept("extends") {
		class.Bases = []Node{p.parsePostfix(true)}
	}
	class.Body = &Block{Start: p.token.Start, End: p.token.Start}
	if p.accept("{") {
		for p.token.kind != tokenEOF && !p.accept("}") {
			class.Body.Statements = p.parseClassMember(class.Body.Statements)
		}
		class.Body.Span = p.spanFrom(class.Body.Start)
	} else {
		p.addError("expected {")
	}
	class.Span = p.spanFrom(start)
	return class
}

// parseClassMember appends a method as a function declaration, and a field as a "let" declaration.
// A computed key is appended as a statement of its own, and its member has no name.
func (p *parser) parseClassMember(members []Node) []Node {
	start := p.token.Start
	if p.accept(";") {
		return members
	}
	if p.at("static") && p.peek().text == "{" {
		p.advance()
		return append(members, p.parseBlock())
	}
	p.skipModifiers()
	key := p.parsePropertyKey()
	name := &Name{Span: *key.Bounds()}
	if text, ok := key.(*String); ok {
		name.Text = text.Value
	} else {
		members = append(members, key)
	}
	switch {
	case p.at("("):
		method := p.parseParametersAndBody(start)
		method.Name, method.IsDeclaration = name.Text, true
		return append(members, method)
	case p.token.Start == start:
		p.recoverFrom(start)
		return members
	}
	p.skipTypeAnnotation()
	field := p.parseInitializer(name)
	return append(members, &Declaration{Span: p.spanFrom(start), Keyword: "let", Items: []Node{field}})
}
