package syntax

// The precedence levels of binary operators, from the loosest. Python compares after its bitwise
// operators, and JavaScript before them.
const (
	precedenceNone = iota
	precedenceOr
	precedenceAnd
	precedencePythonComparison
	precedenceBitOr
	precedenceBitXor
	precedenceBitAnd
	precedenceEquality
	precedenceRelation
	precedenceShift
	precedenceSum
	precedenceProduct
	precedencePower
)

// getPrecedence returns the precedence of the current token as a binary operator.
func (p *parser) getPrecedence() int {
	if p.lexer.dialect == python {
		switch p.token.text {
		case "or":
			return precedenceOr
		case "and":
			return precedenceAnd
		case "<", ">", "<=", ">=", "==", "!=", "in", "not", "is":
			return precedencePythonComparison
		case "@", "//":
			return precedenceProduct
		case "instanceof":
			return precedenceNone
		}
	}
	switch p.token.text {
	case "||", "??":
		return precedenceOr
	case "&&":
		return precedenceAnd
	case "|":
		return precedenceBitOr
	case "^":
		return precedenceBitXor
	case "&":
		return precedenceBitAnd
	case "==", "!=", "===", "!==":
		return precedenceEquality
	case "<", ">", "<=", ">=", "in", "instanceof":
		return precedenceRelation
	case "<<", ">>", ">>>":
		return precedenceShift
	case "+", "-", ".": // a "." that is not a member access concatenates, in Perl and PHP
		return precedenceSum
	case "*", "/", "%":
		return precedenceProduct
	case "**":
		return precedencePower
	}
	return precedenceNone
}

// parseBinary parses operands joined by operators of at least minPrecedence.
func (p *parser) parseBinary(minPrecedence int) Node {
	defer p.ascend(p.descend())
	start := p.token.Start
	var left Node
	if p.lexer.dialect == python {
		left = p.parsePythonUnary()
	} else {
		left = p.parsePrefix()
	}
	for precedence := p.getPrecedence(); precedence >= minPrecedence; precedence = p.getPrecedence() {
		operator := p.advance()
		switch {
		case operator == ".":
			operator = "+"
		case operator == "not" && p.accept("in"):
			operator = "not in"
		case operator == "is" && p.accept("not"):
			operator = "is not"
		}
		p.extendChain()
		right := p.parseBinary(min(precedence+1, precedencePower)) // ** is right-associative
		left = &Binary{Span: p.spanFrom(start), Operator: operator, Left: left, Right: right}
	}
	return left
}
