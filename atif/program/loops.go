package program

import (
	"slices"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// listItems returns what iterating over v yields. One unknown represents all items that are unknown.
// The caller must not modify items.
func (e *evaluator) listItems(v *value) (items []*value, isExact bool) {
	switch {
	case !e.spend(1 + len(v.items)/2):
	case v.kind == kindList:
		return slices.Clip(v.items), !v.isInexact
	case v.isMapping():
		return e.listEntries(v, "keys").items, !v.isInexact
	case v.kind == kindChoice:
		for _, alternative := range v.items {
			alternativeItems, _ := e.listItems(alternative)
			items = append(items, alternativeItems...)
		}
		return items, false
	}
	e.escape(v)
	return []*value{newUnknown()}, false
}

// iterate calls visit with each item of iterable and its index, and returns the list of the results.
// It calls visit at least once. Items beyond the limits are visited together, as a choice.
func (e *evaluator) iterate(iterable *value, visit func(item, index *value) *value) *value {
	const maxProbedLoopDepth = 3
	e.loopDepth++
	defer func() { e.loopDepth-- }()
	items, isExact := e.listItems(iterable)
	results, initialLength := make([]*value, 0, min(len(items), maxUnrolledIterations)), len(iterable.items)
	visitRepeatedly := func(item *value) {
		var result *value
		e.runRepeatedly(func() { result = visit(item, newUnknown()) })
		results, isExact = append(results, result), false
	}
	if len(items) == 0 {
		visitRepeatedly(newUnknown())
	}
	effectCallCount, toolCallCount := e.effectCallCount, len(e.result.ToolCalls)
	for i, item := range items {
		hasManyToolCalls := i >= maxUnrolledIterations && len(e.result.ToolCalls) > toolCallCount
		// One iteration shows whether the loop has effects, but that doubles the cost at each level.
		isEffectFree := i > 0 && e.effectCallCount == effectCallCount
		isExpendable := e.isOverPreciseLimit() && (isEffectFree || e.loopDepth > maxProbedLoopDepth)
		isLikePrevious := i > 0 && item.isOpaque() && items[i-1].isOpaque()
		if isLikePrevious && isEffectFree && !e.mayCallTools {
			isExact = false // an iteration like the previous one adds nothing
			continue
		}
		if hasManyToolCalls || isExpendable {
			visitRepeatedly(e.newChoice(items[i:]...))
			break
		}
		switch {
		case isExact:
			e.runInterruptible(func() { results = append(results, visit(item, newInteger(i))) })
		case i == len(items)-1:
			visitRepeatedly(item.toInexact())
		default:
			e.runOptional(func() { results = append(results, visit(item.toInexact(), newUnknown())) })
		}
	}
	if iterable.kind == kindList && len(items) > 0 { // the body may have modified the list
		if len(iterable.items) > initialLength {
			visitRepeatedly(e.newChoice(iterable.items[initialLength:]...))
		} else if isExact && iterable.isInexact {
			visitRepeatedly(e.newChoice(iterable.items...))
		}
	}
	list := e.newList(results...)
	list.isInexact = !isExact
	return list
}

func (e *evaluator) evalFor(n *syntax.For) {
	iterable := e.eval(n.Iterable)
	if n.IteratesKeys && iterable.kind == kindList {
		iterable = e.listEntries(iterable, "keys")
	}
	e.iterate(iterable, func(item, _ *value) *value {
		e.runInBlockScope(func() {
			e.assign(n.Target, item, bindAssigned)
			e.exec(n.Body)
		})
		return item
	})
	e.runOptional(func() { e.exec(n.Else) })
}

func (e *evaluator) evalWhile(n *syntax.While) {
	e.runInBlockScope(func() {
		e.exec(n.Init)
		if e.mayCallTools && e.unrollCountedLoop(n) {
			return
		}
		e.runRepeatedly(func() {
			e.exec(n.Condition)
			e.exec(n.Body)
			e.exec(n.Update)
		})
	})
	e.runOptional(func() { e.exec(n.Else) })
}

// unrollCountedLoop evaluates the iterations of "for (...; i < limit; i++)" while i and limit are
// known integers. It reports whether it reached the end of the loop.
func (e *evaluator) unrollCountedLoop(n *syntax.While) bool {
	condition, isBinary := n.Condition.(*syntax.Binary)
	update, isUnary := n.Update.(*syntax.Unary)
	if !isBinary || !isUnary || condition.Operator != "<" || update.Operator != "++" {
		return false
	}
	counter, isName := condition.Left.(*syntax.Name)
	if !isName || syntax.DottedName(update.Operand) != counter.Text {
		return false
	}
	for iteration := 0; ; iteration++ {
		current := e.eval(counter)
		index, isIndexKnown := current.getInteger()
		limit, isLimitKnown := e.eval(condition.Right).getInteger()
		switch {
		case !isIndexKnown, !isLimitKnown:
			return false
		case index >= limit:
			return iteration > 0
		case iteration == maxUnrolledIterations, e.isOverPreciseLimit():
			e.assign(counter, newUnknown(), bindAssigned)
			return false
		}
		isUnchanged := false
		e.runInterruptible(func() {
			e.runInBlockScope(func() { // a closure captures this iteration's counter
				e.assign(counter, current, bindLocal)
				e.exec(n.Body)
				isUnchanged = e.eval(counter) == current
			})
		})
		next := newUnknown()
		if isUnchanged {
			next = newInteger(index + 1)
		}
		e.assign(counter, next, bindAssigned)
	}
}

// evalComprehension returns a list, also for a generator or a set. For a dictionary it returns an object.
func (e *evaluator) evalComprehension(n *syntax.Comprehension) *value {
	results := e.evalClauses(n.Clauses, n.Element)
	if n.Kind != syntax.KindDict {
		results.isInexact = results.isInexact || n.Kind == syntax.KindSet
		return results
	}
	object := e.newObject()
	for _, pair := range results.items {
		if pair.kind == kindList && len(pair.items) == 2 {
			e.initMember(object, pair.items[0], pair.items[1])
		}
	}
	object.isInexact = object.isInexact || results.isInexact
	return object
}

// evalClauses returns the list of the values of element under the comprehension clauses.
func (e *evaluator) evalClauses(clauses []syntax.Node, element syntax.Node) *value {
	if len(clauses) == 0 {
		return e.newList(e.eval(element))
	}
	results := e.newList()
	if !e.enter() {
		return results
	}
	defer e.leave()
	loop, isLoop := clauses[0].(*syntax.For)
	if !isLoop {
		e.exec(clauses[0])
		e.runOptional(func() { results = e.evalClauses(clauses[1:], element) })
		results.isInexact = true
		return results
	}
	groups := e.iterate(e.eval(loop.Iterable), func(item, _ *value) (group *value) {
		e.runInBlockScope(func() {
			e.assign(loop.Target, item, bindLocal)
			group = e.evalClauses(clauses[1:], element)
		})
		return group
	})
	results.isInexact = groups.isInexact
	for _, group := range groups.items {
		e.spend(len(group.items) / bytesPerStep)
		results.items, results.isInexact = append(results.items, group.items...), results.isInexact || group.isInexact
	}
	return results
}
