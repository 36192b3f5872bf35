package syntax

import "slices"

// skipTypeAnnotation skips ": Type" and reports whether there was one.
func (p *parser) skipTypeAnnotation() bool {
	if p.lexer.dialect != javaScript || !p.accept(":") {
		return false
	}
	p.skipType()
	return true
}

// skipAccessModifiers skips keywords such as "private" before a parameter, and reports whether there
// were any.
func (p *parser) skipAccessModifiers() (hasModifiers bool) {
	for slices.Contains([]string{"private", "protected", "public", "readonly"}, p.token.text) && p.peek().kind == tokenName {
		p.advance()
		hasModifiers = true
	}
	return hasModifiers
}

// skipTypeAssertion skips "as Type", or the "!" after an expression, and reports whether there was one.
func (p *parser) skipTypeAssertion() bool {
	if p.token.startsLine {
		return false
	}
	if p.accept("as") {
		p.skipType()
		return true
	}
	return p.accept("!")
}

// skipType skips a union of named, literal, object, tuple and array types, with their type
// arguments. It stops at a parenthesis, so a function type is a syntax error.
func (p *parser) skipType() {
	angleDepth, expectsOperand := 0, true
	for {
		isOperand := p.token.kind != tokenOperator || p.at("{")
		switch {
		case p.token.kind == tokenEOF, isOperand && !expectsOperand:
			return
		case p.token.kind == tokenName:
			p.advance()
			expectsOperand = false
		case isOperand, p.at("[") && !p.token.startsLine:
			p.parsePrimary()
			expectsOperand = false
		case p.at("<"):
			p.advance()
			angleDepth, expectsOperand = angleDepth+1, true
		case p.at("."), p.at("|"), p.at("&"), p.at(",") && angleDepth > 0:
			p.advance()
			expectsOperand = true
		case angleDepth > 0 && (p.at(">") || p.at(">>") || p.at(">>>")):
			angleDepth -= len(p.advance())
		default:
			return
		}
	}
}
