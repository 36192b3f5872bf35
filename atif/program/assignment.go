package program

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// A bindMode selects the scope in which a name is assigned.
type bindMode uint8

const (
	bindAssigned bindMode = iota // by the language's rule for a plain assignment
	bindAppended                 // like bindAssigned, for +=
	bindLocal                    // in the innermost scope
	bindFunction                 // in the function's scope, as by JavaScript's var
)

func (e *evaluator) evalAssignment(n *syntax.Assignment) *value {
	e.exec(n.Annotation)
	if n.Value == nil {
		return newUnknown()
	}
	v, mode := e.eval(n.Value), bindAssigned
	switch n.Operator {
	case "=", ":=":
	case "as":
		if v.kind == kindList && v.isGenerated { // a context manager yields its value
			v = e.newChoice(v.items...)
		}
	case "||=", "&&=", "??=":
		v = e.newChoice(e.eval(n.Target), v)
	default:
		old := e.eval(n.Target)
		if n.Operator == "+=" && e.extendLists(old, v) {
			return old
		}
		result := e.applyOperator(strings.TrimSuffix(n.Operator, "="), old, v)
		v, mode = e.trackAppend(result, old, argument{value: v, node: n.Value}), bindAppended
	}
	e.assign(n.Target, v, mode)
	return v
}

// extendLists applies Python's += in place, if every alternative of target is a list.
func (e *evaluator) extendLists(target, addition *value) bool {
	isOther := func(v *value) bool { return v.kind != kindList }
	if e.language != Python || slices.ContainsFunc(target.getAlternatives(), isOther) {
		return false
	}
	e.callMethod(target, "extend", newCallSite(nil, addition))
	return true
}

// assign binds v to a name, a member or a destructuring pattern.
func (e *evaluator) assign(target syntax.Node, v *value, mode bindMode) {
	if target == nil || !e.enter() {
		return
	}
	defer e.leave()
	if v.kind == kindUnknown && v.node == nil && v.text == "" {
		v.node = target
	}
	switch t := target.(type) {
	case *syntax.Name:
		e.assignName(t.Text, v, mode)
	case *syntax.Member:
		e.setMember(e.eval(t.Object), newString(t.Name), v, mode == bindAppended)
	case *syntax.Index:
		e.setMember(e.eval(t.Object), e.eval(t.Key), v, mode == bindAppended)
	case *syntax.List:
		e.assignItems(t.Items, v, mode)
	case *syntax.Dict:
		e.assignMembers(t.Items, v, mode)
	case *syntax.Spread:
		e.assign(t.Value, v, mode)
	case *syntax.Declaration:
		e.assign(t.Items[0], v, getDeclarationMode(t))
	case *syntax.Assignment: // a pattern with a default
		if fallback := e.eval(t.Value); v.kind == kindUnknown || v.kind == kindChoice {
			v = e.newChoice(v, fallback)
		}
		e.assign(t.Target, v, mode)
	default:
		e.exec(target)
		e.escape(v)
	}
}

func getDeclarationMode(declaration *syntax.Declaration) bindMode {
	if declaration.Keyword == "var" {
		return bindFunction
	}
	return bindLocal
}

func (e *evaluator) assignItems(targets []syntax.Node, source *value, mode bindMode) {
	if source.kind == kindUnknown || source.kind == kindGlobal {
		e.escape(source)
		for _, target := range targets {
			e.assign(target, newUnknown(), mode)
		}
		return
	}
	isAfterSpread := false
	for i, target := range targets {
		var item *value
		if _, isSpread := target.(*syntax.Spread); isSpread {
			items, _ := e.listItems(source)
			item, isAfterSpread = e.newInexactList(slices.Clip(items[min(i, len(items)):])...), true
		} else if isAfterSpread {
			item = e.getIndex(source, newInteger(i-len(targets)), target)
		} else {
			item = e.getIndex(source, newInteger(i), target)
		}
		e.assign(target, item, mode)
	}
}

func (e *evaluator) assignMembers(targets []syntax.Node, source *value, mode bindMode) {
	for _, target := range targets {
		if pair, ok := target.(*syntax.Pair); ok {
			e.assign(pair.Value, e.getIndex(source, e.eval(pair.Key), pair.Value), mode)
		} else {
			e.assign(target, source.toInexact(), mode)
		}
	}
}

func (e *evaluator) assignName(name string, v *value, mode bindMode) {
	// A harness may pass its tools in any way, so an unknown value of that name may still be them.
	if name == toolNamespace && v.kind == kindUnknown {
		return
	}
	owner := e.selectScope(name, mode)
	target := owner.bindings.declare(name)
	if target.value == nil && mode != bindLocal && e.isLibraryName(name) {
		target.value = newGlobal(name) // remains an alternative if the assignment is conditional
	}
	if owner.isCaptured && v.kind != kindScalar && v.kind != kindUnknown {
		e.captureEpoch++
	}
	if owner == e.module && v.isText() {
		e.moduleEpoch++
	}
	e.setVariable(target, v, mode == bindAppended)
}

// isLibraryName reports whether an undefined name has a meaning that shadowing would hide.
func (e *evaluator) isLibraryName(name string) bool {
	return name == toolNamespace || e.table.hasOperation(name, opOpen, opTool, opDispatch, opEvaluate)
}

func (e *evaluator) selectScope(name string, mode bindMode) *scope {
	function := e.scope.frame.scope
	switch {
	case mode == bindLocal, e.scope.class != nil && e.language == Python:
		return e.scope
	case mode == bindFunction, e.language == Python && !function.outerNames[name]:
		return function
	}
	if owner, _ := e.findOwner(e.scope, name); owner != nil {
		return owner
	}
	return e.module
}
