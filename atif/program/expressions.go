package program

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// evalExpression returns nil if node is a statement.
func (e *evaluator) evalExpression(node syntax.Node) *value {
	switch n := node.(type) {
	case *syntax.Name:
		return e.evalName(n.Text)
	case *syntax.String:
		// http.client takes the method after the connection is made.
		e.sendsToSocket = e.sendsToSocket || n.Value == "POST"
		return newString(n.Value)
	case *syntax.Number:
		return parseNumber(n.Text)
	case *syntax.Constant:
		if n.Text == "..." {
			return newUnknown()
		}
		return newScalar(n.Text)
	case *syntax.Regexp:
		return &value{kind: kindRegexp}
	case *syntax.Template:
		return e.concatenate(e.evalAll(n.Parts...)...)
	case *syntax.FormattedValue:
		formatted := e.eval(n.Value)
		e.evalAll(n.NestedFields...)
		return formatted.toInexact()
	case *syntax.List:
		return e.evalList(n)
	case *syntax.Dict:
		return e.evalDict(n)
	case *syntax.Pair:
		return e.newList(e.evalAll(n.Key, n.Value)...)
	case *syntax.Comprehension:
		return e.evalComprehension(n)
	case *syntax.Member:
		return e.getMember(e.eval(n.Object), n.Name, n)
	case *syntax.Index:
		return e.getIndex(e.eval(n.Object), e.eval(n.Key), n)
	case *syntax.Slice:
		e.evalAll(n.Low, n.High, n.Step)
		return newUnknown()
	case *syntax.Call:
		return e.evalCall(n)
	case *syntax.Spread:
		return e.eval(n.Value).toInexact()
	case *syntax.Parameter: // only after a syntax error
		return e.eval(n.Target)
	case *syntax.KeywordArgument:
		return e.eval(n.Value)
	case *syntax.Unary:
		return e.evalUnary(n)
	case *syntax.Binary:
		return e.evalBinary(n)
	case *syntax.Conditional:
		var then, otherwise *value
		e.exec(n.Condition)
		e.runEither(func() { then = e.eval(n.Then) }, func() { otherwise = e.eval(n.Else) })
		return e.newChoice(then, otherwise)
	case *syntax.Assignment:
		return e.evalAssignment(n)
	case *syntax.Function:
		return e.defineFunction(n)
	case *syntax.Class:
		return e.defineClass(n)
	}
	return nil
}

func (e *evaluator) evalAll(nodes ...syntax.Node) []*value {
	values := make([]*value, len(nodes))
	for i, node := range nodes {
		values[i] = e.eval(node)
	}
	return values
}

func (e *evaluator) evalName(name string) *value {
	if _, v := e.findOwner(e.scope, name); v != nil {
		return v
	}
	if name == "super" {
		return e.getSuper()
	}
	for _, module := range slices.Backward(e.starModules) {
		if path := module + "." + name; e.table.byName[path] != nil || isEnvironment(path) {
			return newGlobal(path)
		}
	}
	return newGlobal(name)
}

func parseNumber(text string) *value {
	if len(text) < 10 && (text == "0" || text[0] != '0') && strings.Trim(text, "0123456789") == "" {
		return newScalar(text)
	}
	n, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil {
		return newUnknown()
	}
	return newScalar(strconv.FormatFloat(n, 'f', -1, 64))
}

func (e *evaluator) evalList(n *syntax.List) *value {
	items, isInexact := make([]*value, 0, len(n.Items)), n.Kind == syntax.KindSet
	for _, item := range n.Items {
		if spread, ok := item.(*syntax.Spread); ok {
			spreadItems, isExact := e.listItems(e.eval(spread.Value))
			items, isInexact = append(items, spreadItems...), isInexact || !isExact
		} else {
			items = append(items, e.eval(item))
		}
	}
	list := e.newList(items...)
	list.isInexact = isInexact
	return list
}

func (e *evaluator) evalDict(n *syntax.Dict) *value {
	object := e.newObject()
	for _, item := range n.Items {
		switch item := item.(type) {
		case *syntax.Pair:
			e.initMember(object, e.eval(item.Key), e.eval(item.Value))
		case *syntax.Spread:
			e.copyMembers(object, e.eval(item.Value))
		default:
			e.initMember(object, newUnknown(), e.eval(item))
		}
	}
	return object
}

// initMember adds a member to an object under construction. A computed key gets a placeholder name.
func (e *evaluator) initMember(object, key, member *value) {
	name := key.text
	if !key.isKey() {
		name = "${key" + strconv.Itoa(object.members.size()) + "}"
	}
	object.isInexact = object.isInexact || !key.isKey() || key.isInexact
	object.members.declare(name).value = member
}

// copyMembers spreads source into an object under construction.
func (e *evaluator) copyMembers(object, source *value) {
	for _, alternative := range source.getAlternatives() {
		if alternative.kind != kindObject {
			e.escape(alternative)
			e.initMember(object, newUnknown(), alternative)
			continue
		}
		e.spend(alternative.members.size())
		object.isInexact = object.isInexact || alternative.isInexact || source.kind == kindChoice
		for name, member := range alternative.members.all() {
			object.members.declare(name).value = member
		}
	}
}

func (e *evaluator) evalUnary(n *syntax.Unary) *value {
	operand := e.eval(n.Operand)
	switch frame := e.scope.frame; n.Operator {
	case "await":
		return operand
	case "-":
		if number, ok := operand.getInteger(); ok {
			return newInteger(-number)
		}
	case "++", "--", "delete", "del":
		e.assign(n.Operand, newUnknown(), bindAssigned)
	case "yield":
		frame.yielded = append(frame.yielded, operand)
	case "yield from":
		items, _ := e.listItems(operand)
		frame.yielded = append(frame.yielded, items...)
	}
	return newUnknown()
}

func (e *evaluator) evalBinary(n *syntax.Binary) *value {
	left := e.eval(n.Left)
	switch n.Operator {
	case "and", "&&", "or", "||", "??":
		var right *value
		e.runOptional(func() { right = e.eval(n.Right) })
		return e.newChoice(left, right)
	}
	right := e.eval(n.Right)
	return e.trackAppend(e.applyOperator(n.Operator, left, right), left, argument{value: right, node: n.Right})
}

// applyOperator applies a binary operator that evaluates both operands.
func (e *evaluator) applyOperator(operator string, left, right *value) *value {
	x, isLeftInteger := left.getInteger()
	y, isRightInteger := right.getInteger()
	areIntegers := isLeftInteger && isRightInteger
	switch operator {
	case ",":
		return right
	case "+":
		if areIntegers {
			return newInteger(x + y)
		}
		return e.add(left, right)
	case "*":
		if areIntegers {
			return newInteger(x * y)
		}
	case "/":
		if e.language == Python && left.kind != kindScalar && right.kind != kindScalar {
			return e.joinPath([]*value{left, right}, true)
		}
	case "%":
		if e.language == Python && (left.isText() || left.kind == kindChoice) {
			return e.formatPercent(left, right)
		}
	case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "not in", "is", "is not", "instanceof":
		return newUnknown()
	}
	e.escape(left, right)
	return &value{items: []*value{left, right}}
}

// add concatenates two lists or two strings.
func (e *evaluator) add(left, right *value) *value {
	isList := func(v *value) bool { return v.kind == kindList }
	switch {
	case left.kind == kindScalar && !right.isText(), right.kind == kindScalar && !left.isText() && left.kind != kindChoice:
		return newUnknown()
	case left.kind == kindChoice && slices.ContainsFunc(left.items, isList):
		return e.mapChoice(left, func(alternative *value) *value { return e.add(alternative, right) })
	case e.language == Python && (isList(left) || slices.ContainsFunc(right.getAlternatives(), isList)):
		leftItems, isLeftExact := e.listItems(left)
		rightItems, isRightExact := e.listItems(right)
		sum := e.newList(slices.Concat(leftItems, rightItems)...)
		sum.isInexact = !isLeftExact || !isRightExact
		return sum
	}
	return e.concatenate(left, right)
}
