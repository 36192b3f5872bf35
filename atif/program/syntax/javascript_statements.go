package syntax

// parseStatements parses statements until atEnd returns true or the source ends.
func (p *parser) parseStatements(atEnd func() bool) *Block {
	block, blockStart := new(Block), p.token.Start
	for p.token.kind != tokenEOF && !atEnd() {
		if p.accept(";") {
			continue
		}
		start := p.token.Start
		block.Statements = append(block.Statements, p.parseStatement())
		if p.token.Start == start {
			p.recoverFrom(start)
		}
	}
	block.Span = p.spanFrom(blockStart)
	return block
}

func (p *parser) parseBlock() *Block {
	start := p.token.Start
	if !p.accept("{") {
		p.addError("expected {")
		return &Block{Start: start, End: start}
	}
	block := p.parseStatements(func() bool { return p.at("}") })
	p.expect("}")
	block.Span = p.spanFrom(start)
	return block
}

func (p *parser) parseStatement() Node {
	defer p.ascend(p.descend())
	start := p.token.Start
	if p.lexer.dialect == generic {
		return p.parseExpression()
	}
	if p.accept("export") {
		return p.parseExport()
	}
	if statement := p.parseCompoundStatement(); statement != nil {
		*statement.Bounds() = p.spanFrom(start)
		return statement
	}
	statement := p.parseSimpleStatement()
	if !p.accept(";") && !p.atStatementEnd() {
		p.addError("expected ;")
	}
	return statement
}

// atStatementEnd reports whether a semicolon is present or would be inserted here.
func (p *parser) atStatementEnd() bool {
	return p.token.startsLine || p.token.kind == tokenEOF || p.at(";") || p.at("}")
}

// parseCompoundStatement parses a statement that needs no semicolon. It returns nil, and consumes
// nothing, at any other statement. The caller sets the span.
func (p *parser) parseCompoundStatement() Node {
	switch {
	case p.at("{"):
		return p.parseBlock()
	case p.accept(";"):
		return new(Block)
	case p.accept("if"):
		statement := &If{Condition: p.parseCondition(), Then: p.parseStatement()}
		if p.accept("else") {
			statement.Else = p.parseStatement()
		}
		return statement
	case p.accept("while"):
		return &While{Condition: p.parseCondition(), Body: p.parseStatement()}
	case p.accept("do"):
		loop := &While{Body: p.parseStatement()}
		p.expect("while")
		loop.Condition = p.parseCondition()
		p.accept(";")
		return loop
	case p.accept("for"):
		return p.parseFor()
	case p.accept("try"):
		return p.parseTry()
	case p.accept("switch"):
		return p.parseSwitch()
	case p.accept("with"):
		return &With{Items: []Node{p.parseCondition()}, Body: p.parseStatement()}
	case p.atFunction():
		function := p.parseFunction()
		function.IsDeclaration = true
		return function
	case p.at("class"):
		class := p.parseClass()
		class.IsDeclaration = true
		return class
	case p.token.kind == tokenName && p.peek().text == ":": // a label
		p.advance()
		p.advance()
		return p.parseStatement()
	}
	return nil
}

func (p *parser) parseSimpleStatement() Node {
	start := p.token.Start
	switch keyword := p.token.text; keyword {
	case "return", "throw", "break", "continue":
		p.advance()
		jump := &Jump{Keyword: keyword}
		if !p.atStatementEnd() {
			jump.Value = p.parseExpression()
		}
		jump.Span = p.spanFrom(start)
		return jump
	case "import":
		if next := p.peek().text; next != "(" && next != "." {
			return p.parseImport()
		}
	}
	return p.parseDeclarationOrExpression()
}

func (p *parser) parseDeclarationOrExpression() Node {
	if !p.at("var") && !p.at("let") && !p.at("const") {
		return p.parseExpression()
	}
	start := p.token.Start
	declaration := &Declaration{Keyword: p.advance()}
	for {
		item := p.parsePrimary()
		p.skipTypeAnnotation()
		declaration.Items = append(declaration.Items, p.parseInitializer(item))
		if !p.accept(",") {
			declaration.Span = p.spanFrom(start)
			return declaration
		}
	}
}

// parseInitializer parses the "= value" that may follow target.
func (p *parser) parseInitializer(target Node) Node {
	if !p.accept("=") {
		return target
	}
	value := p.parseAssignment()
	return &Assignment{Span: p.spanFrom(target.Bounds().Start), Operator: "=", Target: target, Value: value}
}

func (p *parser) parseCondition() Node {
	p.expect("(")
	condition := p.parseExpression()
	p.expect(")")
	return condition
}

func (p *parser) parseFor() Node {
	p.accept("await")
	p.expect("(")
	var first Node
	if !p.at(";") {
		first = p.parseDeclarationOrExpression()
	}
	if test, ok := first.(*Binary); ok && test.Operator == "in" && p.accept(")") {
		return &For{Target: test.Left, Iterable: test.Right, IteratesKeys: true, Body: p.parseStatement()}
	}
	if p.at("of") || p.at("in") {
		loop := &For{Target: first, IteratesKeys: p.advance() == "in", Iterable: p.parseExpression()}
		p.expect(")")
		loop.Body = p.parseStatement()
		return loop
	}
	loop := &While{Init: first}
	p.expect(";")
	loop.Condition = p.parseOptional(p.parseExpression)
	p.expect(";")
	loop.Update = p.parseOptional(p.parseExpression)
	p.expect(")")
	loop.Body = p.parseStatement()
	return loop
}

func (p *parser) parseTry() *Try {
	statement := &Try{Body: p.parseBlock()}
	if start := p.token.Start; p.accept("catch") {
		handler := new(Handler)
		if p.accept("(") {
			handler.Target = p.parsePrimary()
			p.skipTypeAnnotation()
			p.expect(")")
		}
		handler.Body = p.parseBlock()
		handler.Span = p.spanFrom(start)
		statement.Handlers = []*Handler{handler}
	}
	if p.accept("finally") {
		statement.Finally = p.parseBlock()
	}
	return statement
}

func (p *parser) parseSwitch() *Switch {
	statement := &Switch{Subject: p.parseCondition()}
	p.expect("{")
	atCase := func() bool { return p.at("case") || p.at("default") }
	for atCase() {
		clause, start := new(Case), p.token.Start
		if p.advance() == "case" {
			clause.Pattern = p.parseExpression()
		}
		p.expect(":")
		clause.Body = p.parseStatements(func() bool { return atCase() || p.at("}") })
		clause.Span = p.spanFrom(start)
		statement.Cases = append(statement.Cases, clause)
	}
	p.expect("}")
	return statement
}

func (p *parser) parseImport() *Import {
	statement, start := new(Import), p.token.Start
	p.advance()
	if p.token.kind != tokenQuote {
		statement.Names = p.parseImportedNames()
		p.expect("from")
	}
	module := p.parseModuleSpecifier()
	if len(statement.Names) == 0 {
		statement.Names = []ImportedName{{}}
	}
	for i := range statement.Names {
		statement.Names[i].Module = module
	}
	statement.Span = p.spanFrom(start)
	return statement
}

// parseImportedNames parses the clause before "from". It leaves each Module empty.
func (p *parser) parseImportedNames() (names []ImportedName) {
	for {
		switch {
		case p.accept("*"):
			if p.accept("as") {
				names = append(names, ImportedName{Alias: p.expectName()})
			}
		case p.accept("{"):
			p.parseDelimited("}", func() {
				member := p.expectName()
				name := ImportedName{Member: member, Alias: member}
				if p.accept("as") {
					name.Alias = p.expectName()
				}
				names = append(names, name)
			})
		default:
			names = append(names, ImportedName{Alias: p.expectName()})
		}
		if !p.accept(",") {
			return names
		}
	}
}

// parseModuleSpecifier parses the quoted name of a module, and skips its import attributes.
func (p *parser) parseModuleSpecifier() string {
	if p.token.kind != tokenQuote {
		p.addError("expected a module name")
		return ""
	}
	name, isString := p.parseString(p.classifyString()).(*String)
	if p.at("with") && p.peek().text == "{" {
		p.advance()
		p.parsePrimary()
	}
	if !isString {
		return ""
	}
	return name.Value
}

// parseExport returns the exported declaration or expression. A list of names gives an empty block.
func (p *parser) parseExport() Node {
	if !p.at("{") && !p.at("*") {
		if p.accept("default") && p.at("{") {
			return p.parseAssignment()
		}
		return p.parseStatement()
	}
	p.parseImportedNames()
	if p.accept("from") {
		p.parseModuleSpecifier()
	}
	return &Block{Start: p.previousEnd, End: p.previousEnd}
}
