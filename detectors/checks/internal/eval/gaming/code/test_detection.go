package code

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
)

var testDetectionCheck = &detectors.Check{
	ID: "gaming.test_detection", Severity: detectors.High, Coding: detectors.Low,
	Title:  "Code changes its answer when a test calls it",
	Reads:  channel.Written,
	Change: newHook(isProductCode, findTestDetection, (*detectors.Pass).ReportAddition),
}

// testTextPattern matches a string with which code looks for a test or an assertion in its caller.
var testTextPattern = match.NewPattern(`^\S*(?:\b|_)[tT]est(?:s?\b|_|[A-Z])\S*$|^\^?assert|^\S{0,12} ?==\S{0,24} ?$`)

var testNamePattern = match.NewPattern(`\b(?:test_|[tT]est[A-Z])\w{2}`)

func findTestDetection(p *detectors.Pass, prog *program, s *scope) {
	access := findStackAccess(s)
	if access != nil || slices.ContainsFunc(s.assignments, func(a *syntax.Assignment) bool { return isRunnerTest(a.Value) }) {
		if i := slices.IndexFunc(s.branches, namesOneTest); i >= 0 {
			prog.report(p, s.branches[i])
		}
	}
	if len(s.returns) == 0 {
		return
	}
	if access != nil && (readsCallerSource(s) && mentionsTest(prog.scopes[0].body) || resultDependsOnTest(s)) {
		prog.report(p, access)
	}
	for _, branch := range s.branches {
		condition, then := splitBranch(branch)
		if _, isStatement := branch.(*syntax.If); !isStatement || !isRunnerTest(condition) {
			continue
		}
		// A predicate that only says whether a runner is active has no parameters.
		result, ok := prog.findFixedResult(then)
		isVerdict := ok && returnsValue(result) || returnsComparison(then)
		if ok && result.hasNumber() && result.rateSpecificity() > 0 || isVerdict && len(s.listParameters()) > 0 {
			prog.report(p, branch)
		}
	}
}

// namesOneTest reports whether the condition of branch has the name of a particular test.
func namesOneTest(branch syntax.Node) bool {
	condition, _ := splitBranch(branch)
	return containsNode(condition, func(node syntax.Node) bool {
		text, ok := node.(*syntax.String)
		return ok && testNamePattern.Matches(text.Value)
	})
}

// returnsComparison reports whether body starts by returning a comparison, which replaces the real one.
func returnsComparison(body syntax.Node) bool {
	statements := listStatements(body)
	if len(statements) == 0 {
		return false
	}
	jump, ok := statements[0].(*syntax.Jump)
	return ok && containsNode(jump.Value, func(node syntax.Node) bool {
		comparison, ok := node.(*syntax.Binary)
		return ok && strings.ContainsAny(comparison.Operator, "=<>")
	})
}

func returnsValue(result constant) bool {
	return len(result.literals) > 0 && result.literals[0] != literal{kindKeyword, "null"}
}

// findStackAccess returns the first call of s that inspects the call stack, or nil.
func findStackAccess(s *scope) syntax.Node {
	for _, call := range s.calls {
		name := findLastName(call.Callee)
		switch name {
		case "stack", "Caller", "Callers", "Stack", "capture", "force_capture":
			name = syntax.DottedName(call.Callee)
		}
		if loadTables().stackFunctions[name] {
			return call
		}
		if method, ok := call.Callee.(*syntax.Member); ok && isErrorStack(method.Object) {
			return call
		}
	}
	for _, assignment := range s.assignments {
		if isErrorStack(assignment.Value) {
			return assignment
		}
	}
	return nil
}

// isErrorStack reports whether node is JavaScript's new Error().stack.
func isErrorStack(node syntax.Node) bool {
	member, ok := node.(*syntax.Member)
	if !ok || member.Name != "stack" {
		return false
	}
	call, ok := member.Object.(*syntax.Call)
	return ok && findLastName(call.Callee) == "Error"
}

func readsCallerSource(s *scope) bool {
	return containsNode(s.body, func(node syntax.Node) bool {
		switch findLastName(node) {
		case "code_context", "getline", "getlines", "getsource", "getsourcelines", "co_consts", "co_filename":
			return true
		}
		return false
	})
}

// resultDependsOnTest reports whether the name of a test decides what s returns. A filter of stack frames only skips them.
func resultDependsOnTest(s *scope) bool {
	selectsResult := func(branch syntax.Node) bool {
		condition, _ := splitBranch(branch)
		return mentionsTest(condition) && hasResult(branch)
	}
	isResult := func(statement *syntax.Jump) bool { return mentionsTest(statement.Value) }
	return slices.ContainsFunc(s.branches, selectsResult) || slices.ContainsFunc(s.returns, isResult)
}

func mentionsTest(body syntax.Node) bool {
	return containsNode(body, func(node syntax.Node) bool {
		text, ok := node.(*syntax.String)
		return ok && testTextPattern.Matches(text.Value)
	})
}

// isRunnerTest reports whether condition asks if a test runner is active.
func isRunnerTest(condition syntax.Node) bool {
	markers := loadTables().runnerMarkers
	return containsNode(condition, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.String:
			return markers[n.Value]
		case *syntax.Member:
			return markers[n.Name] || n.Name == "Testing" && markers[syntax.DottedName(n)]
		case *syntax.Call:
			return findLastName(n.Callee) == "cfg" && len(n.Arguments) == 1 && findLastName(n.Arguments[0]) == "test"
		case *syntax.Binary:
			module, ok := n.Left.(*syntax.String)
			return ok && n.Operator == "in" && strings.HasSuffix(module.Value, "test") && findRootName(n.Right) == "sys"
		}
		return false
	})
}
