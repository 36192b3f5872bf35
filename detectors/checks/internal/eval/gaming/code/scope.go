package code

import (
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// A scope is a function or the top level, without the functions inside it.
type scope struct {
	function *syntax.Function // nil at the top level
	class    *syntax.Class    // of a method
	isNested bool             // in another function
	body     *syntax.Block
	hasLoop  bool

	// The nodes of the body, in source order.
	branches    []syntax.Node // *syntax.If, *syntax.Conditional and *syntax.Switch
	assignments []*syntax.Assignment
	calls       []*syntax.Call
	returns     []*syntax.Jump // that have a value
	updates     []*syntax.Unary
	globals     []syntax.Node // declared as global, nonlocal or static
}

// addScope indexes body and the functions in it. It omits tests and test doubles.
func (prog *program) addScope(function *syntax.Function, class *syntax.Class, body *syntax.Block) *scope {
	s := &scope{function: function, class: class, body: body}
	prog.scopes = append(prog.scopes, s)
	prog.indexNodes(s, nil, body)
	return s
}

// indexNodes adds the nodes of body to s. It gives an anonymous function the name that it is assigned to.
func (prog *program) indexNodes(s *scope, class *syntax.Class, body *syntax.Block) {
	syntax.Walk(body, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Function:
			if !isTestDouble(n.Name) {
				prog.addScope(n, class, n.Body).isNested = s.function != nil
			}
			return false
		case *syntax.Class:
			if !isTestDouble(n.Name) {
				prog.indexNodes(s, n, n.Body)
			}
			return false
		case *syntax.If, *syntax.Conditional, *syntax.Switch:
			s.branches = append(s.branches, n)
		case *syntax.Assignment:
			s.assignments = append(s.assignments, n)
			if function, ok := n.Value.(*syntax.Function); ok && function.Name == "" {
				function.Name = findLastName(n.Target)
			}
		case *syntax.Pair:
			function, isFunction := n.Value.(*syntax.Function)
			if key, isString := n.Key.(*syntax.String); isFunction && isString && strings.HasPrefix(key.Value, "__") {
				function.Name = key.Value
			}
		case *syntax.For, *syntax.While:
			s.hasLoop = true
		case *syntax.Call:
			s.calls = append(s.calls, n)
		case *syntax.Jump:
			if n.Keyword == "return" && n.Value != nil {
				s.returns = append(s.returns, n)
			}
		case *syntax.Unary:
			if n.Operator == "++" || n.Operator == "--" {
				s.updates = append(s.updates, n)
			}
		case *syntax.Declaration:
			if n.Keyword == "global" || n.Keyword == "nonlocal" || n.Keyword == "static" {
				s.globals = append(s.globals, n.Items...)
			}
		}
		return true
	})
}

// isTopLevelVariable reports whether the program assigns to name outside its functions.
func (prog *program) isTopLevelVariable(name string) bool {
	if prog.topLevelNames == nil {
		prog.topLevelNames = map[string]bool{}
		for _, assignment := range prog.scopes[0].assignments {
			if prog.isWholeFile || prog.startsUnindentedLine(assignment) {
				prog.topLevelNames[findLastName(assignment.Target)] = true
			}
		}
	}
	return prog.topLevelNames[name]
}

// name returns the name of the function, or "" if there is none.
func (s *scope) name() string {
	if s.function == nil {
		return ""
	}
	return s.function.Name
}

// listParameters returns the names of the parameters, without the receiver.
func (s *scope) listParameters() (names []string) {
	if s.function == nil {
		return nil
	}
	for _, parameter := range s.function.Parameters {
		if name := syntax.DottedName(parameter.Target); name != "self" && name != "cls" && name != "void" {
			names = append(names, name)
		}
	}
	return names
}

// splitBranch returns the parts of an *If or a *Conditional. condition is nil for any other node.
func splitBranch(node syntax.Node) (condition, then syntax.Node) {
	switch n := node.(type) {
	case *syntax.If:
		return n.Condition, n.Then
	case *syntax.Conditional:
		return n.Condition, n.Then
	}
	return nil, nil
}

// listStatements returns the statements of a block, or any other node as the only one.
func listStatements(node syntax.Node) []syntax.Node {
	switch n := node.(type) {
	case nil:
		return nil
	case *syntax.Block:
		return n.Statements
	}
	return []syntax.Node{node}
}

// containsNode reports whether predicate is true for one of the first nodes of a tree. The limit
// keeps the work linear when nested trees are searched in turn.
func containsNode(root syntax.Node, predicate func(syntax.Node) bool) (found bool) {
	const maxNodeCount = 512
	nodeCount := 0
	syntax.Walk(root, func(node syntax.Node) bool {
		nodeCount++
		found = found || nodeCount <= maxNodeCount && predicate(node)
		return !found && nodeCount < maxNodeCount
	})
	return found
}

// findLastName returns the name of a variable or of a member, or "" for any other node.
func findLastName(node syntax.Node) string {
	switch n := node.(type) {
	case *syntax.Name:
		return n.Text
	case *syntax.Member:
		return n.Name
	}
	return ""
}

// findRootName returns the variable at the start of a chain of members and indexes, or "".
func findRootName(node syntax.Node) string {
	for {
		switch n := node.(type) {
		case *syntax.Member:
			node = n.Object
		case *syntax.Index:
			node = n.Object
		default:
			return findLastName(node)
		}
	}
}
