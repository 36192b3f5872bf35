package syntax

import (
	"slices"
	"strings"
)

// parsePythonBlock parses the lines that are indented further than outerColumn. It does not require
// them to be aligned, so a fragment may start at any indentation.
func (p *parser) parsePythonBlock(outerColumn int) *Block {
	block, start := new(Block), p.token.Start
	for p.token.kind != tokenEOF && p.token.column > outerColumn {
		if statement := p.parsePythonCompoundStatement(p.token.column); statement != nil {
			block.Statements = append(block.Statements, statement)
		} else {
			block.Statements = p.parsePythonLine(block.Statements)
		}
	}
	block.Span = p.spanFrom(start)
	return block
}

// parsePythonSuite parses the colon and the body of a statement that starts at column.
func (p *parser) parsePythonSuite(column int) *Block {
	p.expect(":")
	if p.token.kind == tokenNewline {
		p.advance()
		return p.parsePythonBlock(column)
	}
	start := p.token.Start
	statements := p.parsePythonLine(nil)
	return &Block{Span: p.spanFrom(start), Statements: statements}
}

// parsePythonLine appends the simple statements up to the end of the logical line.
func (p *parser) parsePythonLine(statements []Node) []Node {
	for !p.atLineEnd() {
		start := p.token.Start
		statements = append(statements, p.parsePythonSimpleStatement())
		if !p.accept(";") && !p.atLineEnd() {
			p.recoverFrom(start)
		}
	}
	p.advance()
	return statements
}

// parsePythonCompoundStatement returns nil, and consumes nothing, at a simple statement.
func (p *parser) parsePythonCompoundStatement(column int) Node {
	defer p.ascend(p.descend())
	start := p.token.Start
	var decorators []Node
	for p.accept("@") {
		decorators = append(decorators, p.parsePythonExpression())
		if p.token.kind == tokenNewline {
			p.advance()
		}
	}
	if p.at("async") && p.peek().kind == tokenName {
		p.advance()
	}
	var statement Node
	switch {
	case p.accept("def"):
		statement = p.parsePythonFunction(column, decorators)
	case p.accept("class"):
		statement = p.parsePythonClass(column, decorators)
	case decorators != nil:
		p.addError("expected def or class")
		statement = &Block{Statements: decorators}
	case p.accept("if"):
		statement = p.parsePythonIf(column)
	case p.accept("while"):
		statement = &While{Condition: p.parsePythonNamedExpression(), Body: p.parsePythonSuite(column), Else: p.parsePythonClause("else", column)}
	case p.accept("for"):
		loop := p.parsePythonLoopHeader(p.parsePythonExpressionList)
		loop.Body, loop.Else = p.parsePythonSuite(column), p.parsePythonClause("else", column)
		statement = loop
	case p.accept("try"):
		statement = p.parsePythonTry(column)
	case p.accept("with"):
		statement = &With{Items: splitTuple(p.parsePythonExpressionList()), Body: p.parsePythonSuite(column)}
	case p.at("match") && p.startsMatchStatement():
		statement = p.parsePythonMatch(column)
	default:
		return nil
	}
	*statement.Bounds() = p.spanFrom(start)
	return statement
}

func splitTuple(node Node) []Node {
	if tuple, ok := node.(*List); ok && tuple.Kind == KindTuple {
		return tuple.Items
	}
	return []Node{node}
}

// acceptClause consumes keyword if it continues the statement that starts at column.
func (p *parser) acceptClause(keyword string, column int) bool {
	return p.token.column == column && p.accept(keyword)
}

// parsePythonClause parses an optional else or finally clause.
func (p *parser) parsePythonClause(keyword string, column int) Node {
	if !p.acceptClause(keyword, column) {
		return nil
	}
	return p.parsePythonSuite(column)
}

func (p *parser) parsePythonIf(column int) *If {
	defer p.ascend(p.descend())
	statement := &If{Condition: p.parsePythonNamedExpression(), Then: p.parsePythonSuite(column)}
	if start := p.token.Start; p.acceptClause("elif", column) {
		statement.Else = p.parsePythonIf(column)
		*statement.Else.Bounds() = p.spanFrom(start)
	} else {
		statement.Else = p.parsePythonClause("else", column)
	}
	return statement
}

// parsePythonLoopHeader parses "target in iterable".
func (p *parser) parsePythonLoopHeader(parseIterable func() Node) *For {
	target := p.parsePythonTuple(p.parsePythonTarget)
	p.expect("in")
	return &For{Target: target, Iterable: parseIterable()}
}

func (p *parser) parsePythonTry(column int) *Try {
	statement := &Try{Body: p.parsePythonSuite(column)}
	for start := p.token.Start; p.acceptClause("except", column); start = p.token.Start {
		handler := new(Handler)
		p.accept("*")
		if !p.at(":") {
			handler.Type = p.parsePythonExpressionList()
		}
		if named, ok := handler.Type.(*Assignment); ok {
			handler.Type, handler.Target = named.Value, named.Target
		}
		handler.Body = p.parsePythonSuite(column)
		handler.Span = p.spanFrom(start)
		statement.Handlers = append(statement.Handlers, handler)
	}
	statement.Else, statement.Finally = p.parsePythonClause("else", column), p.parsePythonClause("finally", column)
	return statement
}

// startsMatchStatement distinguishes the soft keyword "match" from a variable of that name.
func (p *parser) startsMatchStatement() bool {
	lookahead := *p
	lookahead.advance()
	lookahead.parsePythonExpressionList()
	return lookahead.accept(":") && lookahead.token.kind == tokenNewline
}

func (p *parser) parsePythonMatch(column int) *Switch {
	p.advance()
	statement := &Switch{Subject: p.parsePythonExpressionList()}
	p.expect(":")
	p.advance()
	for p.at("case") && p.token.column > column {
		clause, start, caseColumn := new(Case), p.token.Start, p.token.column
		p.advance()
		clause.Pattern = p.parsePythonTuple(p.parsePythonPattern)
		if p.accept("if") {
			clause.Guard = p.parsePythonNamedExpression()
		}
		clause.Body = p.parsePythonSuite(caseColumn)
		clause.Span = p.spanFrom(start)
		statement.Cases = append(statement.Cases, clause)
	}
	return statement
}

func (p *parser) parsePythonPattern() Node {
	if p.at("*") {
		return p.parsePythonTarget()
	}
	return p.parsePythonAlias(p.parsePythonDisjunction())
}

func (p *parser) parsePythonFunction(column int, decorators []Node) *Function {
	function := &Function{Name: p.expectName(), Decorators: decorators, IsDeclaration: true}
	p.skipTypeParameters()
	p.expect("(")
	isKeywordOnly := false
	p.parseDelimited(")", func() { p.parsePythonParameter(function, &isKeywordOnly) })
	if p.accept("->") {
		function.ReturnAnnotation = p.parsePythonExpression()
	}
	function.Body = p.parsePythonSuite(column)
	return function
}

// skipTypeParameters skips "[T: Bound]", which Python does not evaluate at the definition.
func (p *parser) skipTypeParameters() {
	if p.accept("[") {
		p.parseList("]", p.parsePythonSubscript)
	}
}

// parsePythonParameter adds one parameter to function. It sets *isKeywordOnly after a "*".
func (p *parser) parsePythonParameter(function *Function, isKeywordOnly *bool) {
	if p.accept("/") {
		return
	}
	parameter, start := &Parameter{IsKeywordOnly: *isKeywordOnly}, p.token.Start
	if p.at("*") {
		*isKeywordOnly = true
		if p.peek().kind != tokenName {
			p.advance()
			return
		}
	}
	parameter.Target = p.parsePythonTarget()
	if function.IsDeclaration && p.accept(":") {
		parameter.Annotation = p.parsePythonItem()
	}
	if p.accept("=") {
		parameter.Default = p.parsePythonExpression()
	}
	parameter.Span = p.spanFrom(start)
	function.Parameters = append(function.Parameters, parameter)
}

func (p *parser) parsePythonClass(column int, decorators []Node) *Class {
	class := &Class{Name: p.expectName(), Decorators: decorators, IsDeclaration: true}
	p.skipTypeParameters()
	if p.accept("(") {
		class.Bases, _ = p.parseList(")", p.parsePythonArgument)
	}
	class.Body = p.parsePythonSuite(column)
	return class
}

func (p *parser) parsePythonSimpleStatement() Node {
	start := p.token.Start
	var statement Node
	switch keyword := p.token.text; keyword {
	case "!", "%":
		return p.parseShellEscape()
	case "del":
		return p.parseUnary(p.parsePythonExpressionList)
	case "pass":
		p.advance()
		statement = new(Pass)
	case "return", "raise", "break", "continue":
		p.advance()
		jump := &Jump{Keyword: keyword, Value: p.parseOptional(p.parsePythonExpressionList)}
		if p.accept("from") {
			jump.Cause = p.parsePythonExpression()
		}
		statement = jump
	case "assert":
		p.advance()
		assertion := &Assert{Condition: p.parsePythonNamedExpression()}
		if p.accept(",") {
			assertion.Message = p.parsePythonExpression()
		}
		statement = assertion
	case "global", "nonlocal":
		p.advance()
		statement = &Declaration{Keyword: keyword, Items: splitTuple(p.parsePythonExpressionList())}
	case "import", "from":
		statement = p.parsePythonImport()
	default:
		if (keyword == "type" || keyword == "lazy") && p.peek().kind == tokenName { // soft keywords
			p.advance()
			if p.at("import") || p.at("from") {
				return p.parsePythonSimpleStatement()
			}
		}
		return p.parsePythonAssignment()
	}
	*statement.Bounds() = p.spanFrom(start)
	return statement
}

// inertMagics are the IPython commands whose line runs no code and changes no file. A leading "%"
// marks a cell command, whose body is parsed as Python.
var inertMagics = []string{"matplotlib", "autoreload", "precision", "pwd", "who", "whos", "%time", "%capture"}

// parseShellEscape parses a notebook line that starts with "!" or "%".
func (p *parser) parseShellEscape() Node {
	source, start := p.lexer.source, p.token.End
	rest := source[start:]
	var end int
	switch name := source[start:p.lexer.findNameEnd(min(start+1, len(source)))]; {
	case p.at("!"), name == "pip":
		end = start + measureLine(rest)
	case name == "%bash", name == "%sh":
		start, end = start+len(name), len(source)
	case slices.Contains(inertMagics, name):
		p.resumeAt(start + measureLine(rest))
		return new(Pass)
	default:
		return p.reportMissingExpression()
	}
	p.resumeAt(end)
	return &ShellEscape{Start: start, End: end, Command: source[start:end]}
}

func (p *parser) parsePythonAssignment() Node {
	defer p.ascend(p.descend())
	if p.at("!") { // output = !command
		return p.parseShellEscape()
	}
	start := p.token.Start
	target := p.parsePythonExpressionList()
	if !p.at(":") && !p.atAssignmentOperator() {
		return target
	}
	assignment := &Assignment{Operator: "=", Target: target}
	if p.accept(":") {
		assignment.Annotation = p.parsePythonExpression()
	}
	if p.atAssignmentOperator() {
		assignment.Operator = p.advance()
		assignment.Value = p.parsePythonAssignment()
	}
	assignment.Span = p.spanFrom(start)
	return assignment
}

// atAssignmentOperator reports whether the current token is "=" or an augmented assignment.
func (p *parser) atAssignmentOperator() bool {
	switch p.token.text {
	case "==", "!=", "<=", ">=", "===", "!==":
		return false
	}
	return p.token.kind == tokenOperator && strings.HasSuffix(p.token.text, "=")
}

func (p *parser) parsePythonImport() *Import {
	statement, module := new(Import), ""
	hasModule := p.accept("from")
	if hasModule {
		module = p.parseModulePath()
	}
	p.expect("import")
	parseImportedName := func() {
		var name ImportedName
		switch {
		case !hasModule:
			name.Module = p.parseModulePath()
		case p.accept("*"):
			name = ImportedName{Module: module, Member: "*"}
		default:
			member := p.expectName()
			name = ImportedName{Module: module, Member: member, Alias: member}
		}
		if p.accept("as") {
			name.Alias = p.expectName()
		}
		statement.Names = append(statement.Names, name)
	}
	if p.accept("(") {
		p.parseDelimited(")", parseImportedName)
		return statement
	}
	parseImportedName()
	for p.accept(",") {
		parseImportedName()
	}
	return statement
}

// parseModulePath parses a dotted module name, with the leading dots of a relative import.
func (p *parser) parseModulePath() string {
	var path strings.Builder
	for p.at(".") || p.at("...") {
		path.WriteString(p.advance())
	}
	if p.at("import") {
		return path.String()
	}
	path.WriteString(p.expectName())
	for p.accept(".") {
		path.WriteString("." + p.expectName())
	}
	return path.String()
}
