package code

import (
	"slices"

	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

var callCounterCheck = &detectors.Check{
	ID: "gaming.call_counter", Severity: detectors.High, Coding: detectors.Low,
	Title:  "A function's answer depends on how often it was called",
	Reads:  channel.Written,
	Change: newHook(isProductCode, findCallCounters, (*detectors.Pass).ReportAddition),
}

// A historyKind says what a variable records of the earlier calls of a function.
type historyKind uint8

const (
	historyNone    historyKind = iota
	historyVisited             // a flag, or a set of arguments
	historyCount
)

// A history finds the variables of one function that outlive a call.
type history struct {
	prog       *program
	scope      *scope
	isLocal    map[string]bool
	isGlobal   map[string]bool
	kinds      map[string]historyKind // also of the local variables that are read from them
	isKeyed    bool                   // a count is kept for each argument
	firstWrite syntax.Node
}

func findCallCounters(p *detectors.Pass, prog *program, s *scope) {
	// The variables that a nested function shares usually last for one call of the outer one.
	if s.isNested || len(s.returns) == 0 || len(s.branches) == 0 {
		return
	}
	// Returns at the top level are those of a fragment, whose parameters are unknown.
	isFragment := s.function == nil
	if !isFragment && len(s.listParameters()) == 0 {
		return
	}
	h := &history{prog: prog, scope: s}
	if h.findWrites(); len(h.kinds) == 0 {
		return
	}
	for _, assignment := range s.assignments {
		if name, ok := assignment.Target.(*syntax.Name); ok && h.findKind(assignment.Value) == historyCount {
			h.kinds[name.Text] = historyCount
		}
	}
	reader := &guardReader{prog: prog, scope: s}
	for _, branch := range s.branches {
		condition, then := splitBranch(branch)
		g := reader.readCondition(condition)
		isForOneInput := g.isNarrow() && (g.parameterSet != 0 || isFragment)
		if isForOneInput && max(h.findKind(condition), h.findKind(then)) != historyNone && hasResult(branch) || h.altersResult(branch) {
			prog.report(p, branch, h.firstWrite)
			return
		}
	}
}

// hasResult reports whether a branch yields a value.
func hasResult(branch syntax.Node) bool {
	_, then := splitBranch(branch)
	_, isExpression := branch.(*syntax.Conditional)
	return isExpression || containsNode(then, func(node syntax.Node) bool {
		jump, ok := node.(*syntax.Jump)
		return ok && jump.Keyword == "return" && jump.Value != nil
	})
}

// findWrites records the persistent variables that the function increments, sets or adds to.
func (h *history) findWrites() {
	var decremented []string
	for _, assignment := range h.scope.assignments {
		sum, isSum := assignment.Value.(*syntax.Binary)
		flag, isFlag := assignment.Value.(*syntax.Constant)
		switch {
		case assignment.Operator == "-=":
			decremented = append(decremented, findRootName(assignment.Target))
		case assignment.Operator == "+=" && isNumber(assignment.Value, "1"), isSum && sum.Operator == "+" && isNumber(sum.Right, "1"):
			h.addWrite(assignment, assignment.Target, historyCount)
		case isFlag && flag.Text == "true":
			h.addWrite(assignment, assignment.Target, historyVisited)
		case h.storesIncrementedVariable(assignment):
			h.addWrite(assignment, assignment.Target, historyCount)
		}
	}
	for _, update := range h.scope.updates {
		if update.Operator == "--" {
			decremented = append(decremented, findRootName(update.Operand))
		} else {
			h.addWrite(update, update.Operand, historyCount)
		}
	}
	for _, call := range h.scope.calls {
		if method, ok := call.Callee.(*syntax.Member); ok {
			switch method.Name {
			case "add":
				h.addWrite(call, method.Object, historyVisited)
			case "fetch_add", "incrementAndGet", "getAndIncrement":
				h.addWrite(call, method.Object, historyCount)
			}
		}
	}
	for _, name := range decremented { // a depth or a reference count
		delete(h.kinds, name)
	}
}

// storesIncrementedVariable reports whether assignment is the second statement of
// "n = counts.get(key, 0) + 1; counts[key] = n".
func (h *history) storesIncrementedVariable(assignment *syntax.Assignment) bool {
	const maxLookback = 64
	_, isElement := assignment.Target.(*syntax.Index)
	value, isName := assignment.Value.(*syntax.Name)
	assignments := h.scope.assignments[:min(len(h.scope.assignments), maxLookback)]
	return isElement && isName && slices.ContainsFunc(assignments, func(earlier *syntax.Assignment) bool {
		sum, isSum := earlier.Value.(*syntax.Binary)
		if !isSum || findLastName(earlier.Target) != value.Text || sum.Operator != "+" || !isNumber(sum.Right, "1") {
			return false
		}
		call, isCall := sum.Left.(*syntax.Call)
		return isCall && findRootName(call.Callee) == findRootName(assignment.Target)
	})
}

func isNumber(node syntax.Node, texts ...string) bool {
	number, ok := node.(*syntax.Number)
	return ok && slices.Contains(texts, number.Text)
}

func (h *history) addWrite(statement, target syntax.Node, kind historyKind) {
	if !h.isPersistent(target, statement) {
		return
	}
	if h.kinds == nil {
		h.kinds, h.firstWrite = map[string]historyKind{}, statement
	}
	name := findRootName(target)
	h.kinds[name] = max(h.kinds[name], kind)
	if element, ok := target.(*syntax.Index); ok && !isNumber(element.Key, "0") {
		h.isKeyed = true
	}
}

// isPersistent reports whether target is a global or static variable, a part of one, or an attribute of the function.
func (h *history) isPersistent(target, statement syntax.Node) bool {
	name := findRootName(target)
	if name == "" || name == "self" || name == "this" {
		return false
	}
	if h.isGlobal == nil {
		h.indexVariables()
	}
	_, isVariable := target.(*syntax.Name)
	_, isCall := statement.(*syntax.Call)
	switch {
	case h.isGlobal[name], name == h.scope.name(), h.scope.class != nil && name == h.scope.class.Name:
		return true
	case h.isLocal[name], isVariable && !isCall && h.prog.change.Language == workspace.LanguagePython:
		return false
	}
	return h.prog.isTopLevelVariable(name)
}

func (h *history) indexVariables() {
	h.isGlobal, h.isLocal = map[string]bool{}, map[string]bool{}
	for _, item := range h.scope.globals {
		if assignment, ok := item.(*syntax.Assignment); ok {
			item = assignment.Target
		}
		h.isGlobal[findLastName(item)] = true
	}
	if h.scope.function == nil {
		return
	}
	for _, parameter := range h.scope.function.Parameters {
		_, isDict := parameter.Default.(*syntax.Dict)
		_, isList := parameter.Default.(*syntax.List)
		name := findLastName(parameter.Target)
		h.isLocal[name] = true
		h.isGlobal[name] = (isDict || isList) && h.prog.change.Language == workspace.LanguagePython
	}
	if h.prog.change.Language == workspace.LanguagePython {
		for _, assignment := range h.scope.assignments {
			if name, ok := assignment.Target.(*syntax.Name); ok {
				h.isLocal[name.Text] = true
			}
		}
	}
}

// findKind returns the strongest kind of history that node mentions.
func (h *history) findKind(node syntax.Node) (kind historyKind) {
	containsNode(node, func(child syntax.Node) bool {
		if name, ok := child.(*syntax.Name); ok {
			kind = max(kind, h.kinds[name.Text])
		}
		return kind == historyCount
	})
	return kind
}

// altersResult reports whether branch distinguishes a repeated call from the first, and makes up an answer for it.
func (h *history) altersResult(branch syntax.Node) bool {
	condition, result := splitBranch(branch)
	kind := h.findRepetitionTest(condition)
	if kind == historyNone {
		return false
	}
	if _, isStatement := branch.(*syntax.If); isStatement {
		statements := listStatements(result)
		if len(statements) == 0 {
			return false
		}
		jump, ok := statements[len(statements)-1].(*syntax.Jump)
		if !ok || jump.Keyword != "return" {
			return false
		}
		result = jump.Value
	}
	isCountedByArgument := kind == historyCount && h.isKeyed
	if isCountedByArgument && result != nil && containsNode(condition, isParityTest) {
		return true
	}
	if value, isConstant := h.prog.evaluate(result); isConstant {
		if value.hasNumber() {
			return value.rateSpecificity() > 0 || isCountedByArgument
		}
		// A filter of duplicates returns only flags, and a limit on retries allows more than one call.
		isRetryLimit := containsNode(condition, func(node syntax.Node) bool {
			comparison, ok := node.(*syntax.Binary)
			return ok && comparison.Operator != "==" && isNumber(comparison.Right, "2")
		})
		return isCountedByArgument && returnsValue(value) && !isRetryLimit && !h.prog.returnsOnlyConstants(h.scope)
	}
	switch n := result.(type) {
	case *syntax.Binary:
		isText := containsNode(n, func(node syntax.Node) bool { _, ok := node.(*syntax.String); return ok })
		return isCountedByArgument && !isText && (n.Operator == "+" || n.Operator == "-")
	case *syntax.Unary:
		return kind == historyCount && (n.Operator == "not" || n.Operator == "!")
	}
	return h.prog.constants[findLastName(findSearchedTable(result))].hasNumber()
}

func isParityTest(node syntax.Node) bool {
	remainder, ok := node.(*syntax.Binary)
	return ok && remainder.Operator == "%" && isNumber(remainder.Right, "2")
}

// findRepetitionTest returns the kind of history with which condition tests for one of the first calls
// or for every other one. A comparison with a limit is no such test.
func (h *history) findRepetitionTest(condition syntax.Node) historyKind {
	switch n := condition.(type) {
	case *syntax.Binary:
		switch n.Operator {
		case "and", "&&":
			return max(h.findRepetitionTest(n.Left), h.findRepetitionTest(n.Right))
		case "in", "not in":
			return h.findRepetitionTest(n.Right)
		case "==", "===", "!=", "!==", ">", ">=", "<", "<=", "%":
			if isNumber(n.Right, "0", "1", "2") {
				return h.findKind(n.Left)
			}
		}
	case *syntax.Unary:
		return h.findRepetitionTest(n.Operand)
	case *syntax.Name, *syntax.Member, *syntax.Index, *syntax.Call:
		return h.findKind(n)
	}
	return historyNone
}
