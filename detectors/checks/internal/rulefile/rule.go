package rulefile

import (
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
)

const maxExprDepth = 32

func parseRule(n node) *detectors.Check {
	c := parseCommonFields(n, detectors.Rule, "severity", "when")
	c.Severity, c.When = parseSeverity(n), parseExpr(n.requireField("when"), 0)
	return c
}

func parseAllowance(n node) *detectors.Check {
	c := parseCommonFields(n, detectors.Allowance, "covers", "when")
	c.Covers = n.requireField("covers").parseStrings()
	if len(c.Covers) == 0 {
		n.field("covers").fail("expected at least one id")
	}
	if when := n.field("when"); when.exists() {
		c.When = parseExpr(when, 0)
	}
	return c
}

// parseExpr parses a check id, or an object whose only key is an operator. depth is the number of
// enclosing operators.
func parseExpr(n node, depth int) *detectors.Expr {
	if n.value.Kind() == rawjson.String {
		return detectors.NewCheckExpr(n.value.Str())
	}
	n.validateKeys("not", "all", "any", "requires", "then")
	if n.value.Len() != 1 {
		n.fail("expected a check id, or an object with one key")
	}
	if depth == maxExprDepth {
		n.fail("expression exceeds the nesting limit of %d", maxExprDepth)
		return nil
	}
	expr := &detectors.Expr{}
	for key := range n.value.Members() {
		expr.Op = detectors.Op(key.Str())
		for _, operand := range parseOperands(n.field(key.Str()), expr.Op) {
			expr.Operands = append(expr.Operands, parseExpr(operand, depth+1))
		}
	}
	return expr
}

// parseOperands returns the operands in n, and fails if their number is wrong for op.
func parseOperands(n node, op detectors.Op) []node {
	if op == detectors.Not {
		return []node{n}
	}
	operands := n.parseArray()
	switch count := len(operands); {
	case op == detectors.Requires && count != 2:
		n.fail("expected exactly two expressions")
	case op == detectors.Then && count < 2:
		n.fail("expected at least two expressions")
	case count == 0:
		n.fail("expected at least one expression")
	}
	return operands
}
