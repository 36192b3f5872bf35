package syntax

// parseGenericPrimary parses a name, a string or a block of Ruby, Perl, PHP or awk.
// A command in backquotes becomes a call of "system".
func (p *parser) parseGenericPrimary() Node {
	switch {
	case p.token.kind == tokenName:
		return p.parseName()
	case p.at("{"):
		return p.parseBlock()
	case p.at("`"):
		callee := &Name{Span: p.token.Span, Text: "system"}
		command := p.parseString(p.classifyString())
		return &Call{Span: *command.Bounds(), Callee: callee, Arguments: []Node{command}}
	case p.token.kind == tokenQuote:
		return p.parseString(p.classifyString())
	}
	return p.reportMissingExpression()
}

// parseGenericSuffix parses one member, index or call that applies to operand, or returns nil.
func (p *parser) parseGenericSuffix(operand Node) Node {
	name, isName := operand.(*Name)
	switch {
	case p.token.startsLine:
		return nil
	case p.at("."), p.at("->"), p.at("::"):
		if next := p.peek(); next.kind != tokenName || next.text[0] == '$' || next.Start > p.token.End {
			return nil
		}
		p.advance()
		return &Member{Object: operand, Name: p.advance()}
	case isName && name.Text == "$ENV" && p.at("{") && p.peek().kind == tokenName:
		p.advance()
		member := &Member{Object: operand, Name: p.advance()}
		p.expect("}")
		return member
	case p.at("("), p.at("["):
		return p.parseSuffix(operand, true)
	case p.token.kind == tokenQuote && DottedName(operand) != "": // a call without parentheses
		call := &Call{Callee: operand, Arguments: []Node{p.parseAssignment()}}
		for p.accept(",") {
			call.Arguments = append(call.Arguments, p.parseAssignment())
		}
		return call
	}
	return nil
}
