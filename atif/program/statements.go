package program

import (
	"slices"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// evalStatement evaluates node and returns true, unless node is an expression.
func (e *evaluator) evalStatement(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Block:
		if e.language == JavaScript && slices.ContainsFunc(n.Statements, isBlockScoped) {
			e.runInBlockScope(func() { e.evalStatements(n) })
		} else {
			e.evalStatements(n)
		}
	case *syntax.If:
		e.exec(n.Condition)
		e.runEither(func() { e.exec(n.Then) }, func() { e.exec(n.Else) })
	case *syntax.For:
		e.evalFor(n)
	case *syntax.While:
		e.evalWhile(n)
	case *syntax.Try:
		e.evalTry(n)
	case *syntax.With:
		// In JavaScript, any name in the body may be a member of the object.
		e.result.HasComputedCalls = e.result.HasComputedCalls || e.language == JavaScript
		e.evalAll(n.Items...)
		e.exec(n.Body)
	case *syntax.Switch:
		e.evalSwitch(n)
	case *syntax.Jump:
		e.evalJump(n)
	case *syntax.Assert:
		e.exec(n.Condition)
		e.runOptional(func() { e.exec(n.Message) })
	case *syntax.Declaration:
		e.evalDeclaration(n)
	case *syntax.Import:
		e.evalImport(n)
	case *syntax.ShellEscape:
		if e.mode != Script {
			e.addEffect(n, Effect{Kind: RunShell, Target: Argument{Span: n.Span, Text: n.Command}})
		}
	default:
		return false
	}
	return true
}

func isBlockScoped(statement syntax.Node) bool {
	switch statement.(type) {
	case *syntax.Declaration, *syntax.Function, *syntax.Class:
		return true
	}
	return false
}

// evalStatements evaluates a block in the current scope, after what JavaScript hoists.
func (e *evaluator) evalStatements(block *syntax.Block) {
	isHoisted := func(statement syntax.Node) bool {
		function, isFunction := statement.(*syntax.Function)
		_, isImport := statement.(*syntax.Import)
		return e.language == JavaScript && (isImport || isFunction && function.IsDeclaration)
	}
	for _, statement := range block.Statements {
		if isHoisted(statement) {
			e.exec(statement)
		}
	}
	for _, statement := range block.Statements {
		if !isHoisted(statement) {
			e.exec(statement)
		}
	}
}

func (e *evaluator) evalTry(n *syntax.Try) {
	e.runOptional(func() {
		e.exec(n.Body)
		e.exec(n.Else)
	})
	for _, handler := range n.Handlers {
		e.exec(handler.Type)
		e.runOptional(func() {
			e.runInBlockScope(func() {
				e.assign(handler.Target, newUnknown(), bindLocal)
				e.exec(handler.Body)
			})
		})
	}
	e.exec(n.Finally)
}

// evalSwitch evaluates the cases in sequence, because one may fall through to the next.
func (e *evaluator) evalSwitch(n *syntax.Switch) {
	subject := e.eval(n.Subject)
	for _, clause := range n.Cases {
		e.runOptional(func() {
			if e.language == Python {
				e.bindPattern(clause.Pattern, subject)
			} else {
				e.exec(clause.Pattern)
			}
			e.exec(clause.Guard)
			e.exec(clause.Body)
		})
	}
}

// bindPattern assigns the names that a Python match pattern captures.
func (e *evaluator) bindPattern(pattern syntax.Node, subject *value) {
	switch pattern.(type) {
	case *syntax.Name, *syntax.List:
		e.assign(pattern, subject.toInexact(), bindAssigned)
		return
	}
	e.escape(subject)
	syntax.Walk(pattern, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Member:
			return false
		case *syntax.Call: // the callee is a class, not a capture
			for _, argument := range n.Arguments {
				e.bindPattern(argument, newUnknown())
			}
			return false
		case *syntax.Name:
			e.assign(n, newUnknown(), bindAssigned)
		}
		return e.spend(1)
	})
}

func (e *evaluator) evalJump(n *syntax.Jump) {
	switch frame := e.scope.frame; n.Keyword {
	case "return":
		frame.returned = append(frame.returned, e.eval(n.Value))
		if len(frame.returned) == 1 {
			frame.writeCountAtReturn = e.writeCount
		}
	case "raise", "throw":
		e.escape(e.evalAll(n.Value, n.Cause)...)
	}
	e.jumpCount++
}

func (e *evaluator) evalDeclaration(n *syntax.Declaration) {
	function := e.scope.frame.scope
	e.spend(len(n.Items))
	for _, item := range n.Items {
		assignment, hasValue := item.(*syntax.Assignment)
		switch {
		case e.language == Python:
			if function.outerNames == nil {
				function.outerNames = map[string]bool{}
			}
			function.outerNames[syntax.DottedName(item)] = true
		case hasValue:
			e.assign(assignment.Target, e.eval(assignment.Value), getDeclarationMode(n))
		case n.Keyword != "var" || function.bindings.get(syntax.DottedName(item)) == nil:
			e.assign(item, newScalar("null").toInexact(), getDeclarationMode(n))
		}
	}
}
