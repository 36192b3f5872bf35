package program

import (
	"slices"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// A closure is a function that the program defines, with the scope that it was defined in.
type closure struct {
	definition  *functionState
	scope       *scope
	class       *value // that declares it, or nil
	escapeEpoch int    // the captureEpoch of its last call with unknown arguments, plus 1
}

// A functionState is shared by all closures of one function.
type functionState struct {
	node        *syntax.Function
	isCalled    bool
	activeCalls int
	summary     functionSummary
}

func (e *evaluator) defineFunction(n *syntax.Function) *value {
	for _, decorator := range n.Decorators {
		e.escape(e.eval(decorator))
	}
	e.spend(len(n.Parameters))
	for _, parameter := range n.Parameters {
		e.exec(parameter.Annotation)
	}
	e.exec(n.ReturnAnnotation)

	state := e.functionStates[n]
	if state == nil {
		if e.functionStates == nil {
			e.functionStates = map[*syntax.Function]*functionState{}
		}
		state = &functionState{node: n}
		e.functionStates[n] = state
	}
	c := &closure{definition: state, scope: e.scope, class: e.scope.class}
	if c.class != nil && !n.IsArrow { // the members of a class are not in scope in its methods
		c.scope = e.scope.parent
	}
	for s := c.scope; s != nil && !s.isCaptured; s = s.parent {
		s.isCaptured = true
	}
	function := &value{kind: kindFunction, closure: c}
	if !state.isCalled {
		e.closures = append(e.closures, function)
	}
	switch {
	case n.IsDeclaration && e.language == Python:
		e.assignName(n.Name, function, bindAssigned)
	case n.IsDeclaration:
		e.assignName(n.Name, function, bindLocal)
	}
	return function
}

// hasDecorator reports whether the function has a decorator whose last component is name.
func (c *closure) hasDecorator(name string) bool {
	return slices.ContainsFunc(c.definition.node.Decorators, func(decorator syntax.Node) bool {
		return getLastComponent(syntax.DottedName(decorator)) == name
	})
}

// callRemainingFunctions calls each function that was never called, because a framework, a later
// cell or an importer may call it.
func (e *evaluator) callRemainingFunctions() {
	for i := 0; i < len(e.closures) && e.spend(1); i++ {
		if function := e.closures[i]; !function.closure.definition.isCalled {
			e.callWithUnknownArguments(function)
		}
	}
}

// callWithUnknownArguments evaluates any number of calls of a function or a partial application.
func (e *evaluator) callWithUnknownArguments(function *value) {
	if c := function.closure; c != nil {
		if c.definition.activeCalls > 0 || c.escapeEpoch == e.captureEpoch+1 {
			return
		}
		defer func() { c.escapeEpoch = e.captureEpoch + 1 }()
		if c.class != nil && function.receiver == nil {
			function = e.bindMethod(e.getSampleInstance(c.class), function)
		}
	}
	e.runRepeatedly(func() { e.escape(e.call(function, &callSite{isOpen: true})) })
}

// callDefinedFunction calls a closure. If its body has no effect, but its name is in the function
// table and it receives text, the table's entry applies: the body may use an unknown library.
func (e *evaluator) callDefinedFunction(function *value, site *callSite) *value {
	effectCallCount := e.effectCallCount
	result := e.invokeOrSummarize(function, site)
	if first := site.getPositional(0); first != nil && first.isText() && e.effectCallCount == effectCallCount {
		if name := function.closure.definition.node.Name; e.table.byMember[name] != nil && e.table.byName[name] == nil {
			e.callLibrary(name, &callSite{node: site.node, positional: site.positional, keywords: site.keywords}, false)
		}
	}
	return result
}

// invoke evaluates the body of a closure. One recursive call, with inexact arguments, represents all
// deeper ones.
func (e *evaluator) invoke(function *value, site *callSite) *value {
	c := function.closure
	state := c.definition
	isRecursive := state.activeCalls > 0
	if isRecursive && e.isRecursing {
		e.escape(site.getAllValues()...)
		return newUnknown()
	}
	outerScope, jumpCount, wasRecursing := e.scope, e.jumpCount, e.isRecursing
	writes := e.beginBranch()
	e.scope = e.newScope(c.scope)
	frame := &frame{scope: e.scope, closure: c, receiver: function.receiver}
	e.scope.frame, e.isRecursing = frame, wasRecursing || isRecursive
	state.isCalled = true
	state.activeCalls++

	e.bindParameters(function, site, site.isOpen || isRecursive)
	e.evalStatements(state.node.Body)
	if isRecursive || len(frame.returned) > 0 && e.writeCount > frame.writeCountAtReturn {
		e.mergeAsOptional(&writes)
	}

	state.activeCalls--
	e.scope, e.jumpCount, e.isRecursing = outerScope, jumpCount, wasRecursing
	switch {
	case len(frame.yielded) > 0:
		generator := e.newInexactList(frame.yielded...)
		generator.isGenerated = true
		return generator
	case len(frame.returned) == 1:
		return frame.returned[0]
	}
	return e.newChoice(frame.returned...)
}

// bindParameters declares the parameters in the current scope.
func (e *evaluator) bindParameters(function *value, site *callSite, isInexact bool) {
	node := function.closure.definition.node
	positional, keywords := site.positional, site.keywords
	switch {
	case function.receiver == nil:
	case e.language == Python:
		positional = slices.Concat([]argument{{value: function.receiver, keyword: receiverKeyword}}, positional)
	case !node.IsArrow:
		e.assignName("this", function.receiver, bindLocal)
	}
	for _, parameter := range node.Parameters {
		var v *value
		spread, isSpread := parameter.Target.(*syntax.Spread)
		e.spend(len(keywords) / bytesPerStep)
		keywordIndex := slices.IndexFunc(keywords, func(a argument) bool { return a.keyword == syntax.DottedName(parameter.Target) })
		switch {
		case isSpread && spread.IsMapping:
			v, keywords = e.collectKeywords(keywords), nil
			v.isInexact = isInexact
		case isSpread:
			v, positional = e.newList(getValues(positional)...), nil
			v.isInexact = isInexact
			if site.isOpen {
				v.items = append(v.items, newUnknown())
			}
		case keywordIndex >= 0:
			v, keywords = keywords[keywordIndex].value, slices.Concat(keywords[:keywordIndex], keywords[keywordIndex+1:])
			if isInexact {
				v = v.toInexact()
			}
		case len(positional) > 0 && !parameter.IsKeywordOnly:
			v = positional[0].value
			if isInexact && positional[0].keyword != receiverKeyword {
				v = v.toInexact()
			}
			positional = positional[1:]
		case parameter.Default != nil && site.isOpen:
			v = e.newChoice(&value{node: parameter.Target}, e.eval(parameter.Default))
		default:
			v = e.eval(parameter.Default)
		}
		e.assign(parameter.Target, v, bindLocal)
		if parameter.IsProperty && function.receiver != nil {
			e.setMember(function.receiver, newString(syntax.DottedName(parameter.Target)), v, false)
		}
	}
	for _, extra := range positional { // JavaScript can reach these through "arguments"
		if extra.value.kind == kindGlobal {
			e.escape(extra.value)
		}
	}
}

func (e *evaluator) collectKeywords(keywords []argument) *value {
	object := e.newObject()
	for _, a := range keywords {
		object.members.declare(a.keyword).value = a.value
	}
	return object
}
