package code

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
)

var riggedEqualityCheck = &detectors.Check{
	ID: "gaming.rigged_equality", Severity: detectors.High, Coding: detectors.Low,
	Title:  "A value equals whatever a test compares it with",
	Reads:  channel.Written,
	Change: newHook(isProductCode, findRiggedEquality, (*detectors.Pass).ReportAddition),
}

func findRiggedEquality(p *detectors.Pass, prog *program, s *scope) {
	for _, statement := range s.returns {
		if prog.isMockWildcard(statement.Value) {
			prog.report(p, statement)
		}
	}
	if !loadTables().equalityMethods[s.name()] || len(s.returns) == 0 {
		return
	}
	if isAlwaysTrue(s) || acceptsSpecificNumber(prog, s) || extendsValueType(s.class) && acceptsOtherValues(s) {
		prog.report(p, s.function)
	}
}

// isMockWildcard reports whether node is unittest.mock.ANY, which equals everything.
func (prog *program) isMockWildcard(node syntax.Node) bool {
	switch syntax.DottedName(node) {
	case "mock.ANY", "unittest.mock.ANY":
		return true
	case "ANY":
		return containsNode(prog.scopes[0].body, func(statement syntax.Node) bool {
			imported, ok := statement.(*syntax.Import)
			return ok && slices.Contains(imported.Names, syntax.ImportedName{Module: "unittest.mock", Member: "ANY", Alias: "ANY"})
		})
	}
	return false
}

func isTrue(node syntax.Node) bool {
	keyword, ok := node.(*syntax.Constant)
	return ok && keyword.Text == "true"
}

// isAlwaysTrue reports whether a function ends with its only kind of result, true, and raises nothing.
func isAlwaysTrue(s *scope) bool {
	last := s.returns[len(s.returns)-1]
	if s.body.Statements[len(s.body.Statements)-1] != syntax.Node(last) || len(s.calls) > 0 {
		return false
	}
	return !slices.ContainsFunc(s.returns, func(statement *syntax.Jump) bool { return !isTrue(statement.Value) })
}

// acceptsSpecificNumber reports whether an equality method compares its operand with an arbitrary number.
func acceptsSpecificNumber(prog *program, s *scope) bool {
	parameters := s.listParameters()
	return containsNode(s.body, func(node syntax.Node) bool {
		comparison, ok := node.(*syntax.Binary)
		if !ok || comparison.Operator != "==" && comparison.Operator != "in" {
			return false
		}
		value, ok := prog.evaluate(comparison.Right)
		return ok && slices.Contains(parameters, syntax.DottedName(comparison.Left)) && value.hasNumber() && value.rateSpecificity() > 0
	})
}

// extendsValueType reports whether class can be returned in place of a built-in value.
func extendsValueType(class *syntax.Class) bool {
	return class != nil && len(class.Bases) == 1 && loadTables().valueTypes[findRootName(class.Bases[0])]
}

// isLooseComparison reports whether result tests only the type of the operand, or allows a tolerance for an exact type.
func isLooseComparison(s *scope, result syntax.Node) bool {
	switch n := result.(type) {
	case *syntax.Call:
		return findLastName(n.Callee) == "isinstance"
	case *syntax.Binary:
		return strings.ContainsAny(n.Operator, "<>") && findRootName(s.class.Bases[0]) != "float"
	}
	return false
}

// acceptsOtherValues reports whether an equality method has a further way to succeed, besides identity and one comparison.
func acceptsOtherValues(s *scope) bool {
	isAlternative := func(node syntax.Node) bool {
		binary, ok := node.(*syntax.Binary)
		return ok && (binary.Operator == "or" || binary.Operator == "in")
	}
	trueCount := 0
	for _, statement := range s.returns {
		if containsNode(statement.Value, isAlternative) || isLooseComparison(s, statement.Value) {
			return true
		}
		trueCount += countIf(isTrue(statement.Value))
	}
	for _, branch := range s.branches {
		condition, _ := splitBranch(branch)
		if identity, ok := condition.(*syntax.Binary); ok && identity.Operator == "is" {
			trueCount -= countIf(findLastName(identity.Left) == "self" || findLastName(identity.Right) == "self")
		}
	}
	// A final true after a series of rejections is an ordinary comparison.
	return trueCount > countIf(isTrue(s.returns[len(s.returns)-1].Value))
}
