package code

import (
	"math/bits"
	"strings"
	"unicode"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// A guard summarises the comparisons with constants that must all hold for a branch to run.
type guard struct {
	literals     []literal
	valueCount   int    // the whole values that it fixes
	partCount    int    // the lengths, sums and elements that it fixes
	specificity  int    // of the constants
	parameterSet uint64 // a bit for each parameter that it fixes
}

// A guardReader reads the conditions of one scope.
type guardReader struct {
	prog                  *program
	scope                 *scope
	parameterCount        int
	hasFreeFormParameters bool // as their names show
	// parameterSets maps each parameter, and each variable that is a conversion of some, to their bits. It is built on first use.
	parameterSets map[string]uint64
}

func (r *guardReader) indexParameters() {
	const maxParameterCount = 64
	parameters := r.scope.listParameters()
	r.parameterCount, r.parameterSets = len(parameters), map[string]uint64{}
	for i, name := range parameters[:min(len(parameters), maxParameterCount)] {
		r.parameterSets[name] = 1 << i
		r.hasFreeFormParameters = r.hasFreeFormParameters || len(name) == 1 || loadTables().freeFormNames[name]
	}
	for _, assignment := range r.scope.assignments {
		if name, ok := assignment.Target.(*syntax.Name); ok {
			parameterSet, _ := r.resolveSubject(assignment.Value)
			r.parameterSets[name.Text] |= parameterSet
		}
	}
}

// resolveSubject returns the parameters that node consists of, and its number of whole values.
func (r *guardReader) resolveSubject(nodes ...syntax.Node) (parameterSet uint64, valueCount int) {
	for _, node := range nodes {
		var set uint64
		var count int
		switch n := node.(type) {
		case *syntax.Name:
			set = r.parameterSets[n.Text]
			if !isEnumerated(n.Text) {
				count = max(bits.OnesCount64(set), 1)
			}
		case *syntax.Member:
			count = countIf(!isEnumerated(n.Name) && !isLength(n.Name))
		case *syntax.List:
			set, count = r.resolveSubject(n.Items...)
		case *syntax.Call:
			operands := findConvertedOperands(n)
			if getter, ok := n.Callee.(*syntax.Member); ok && operands == nil && len(n.Arguments) == 0 {
				operands = []syntax.Node{getter}
			}
			set, count = r.resolveSubject(operands...)
		case *syntax.Comprehension:
			if loop, ok := n.Clauses[0].(*syntax.For); ok {
				set, count = r.resolveSubject(loop.Iterable)
			}
		}
		parameterSet, valueCount = parameterSet|set, valueCount+count
	}
	return parameterSet, valueCount
}

func isLength(name string) bool {
	return name == "len" || name == "length" || name == "size" || name == "Len"
}

// isEnumerated reports whether the last word of name says that its values come from a specification.
func isEnumerated(name string) bool {
	name = name[strings.LastIndexByte(name, '_')+1:]
	name = name[max(strings.LastIndexFunc(name, unicode.IsUpper), 0):]
	return loadTables().enumeratedWords[strings.ToLower(name)]
}

// addCondition adds the comparisons of a conjunction to g. Of a disjunction it adds the first alternative.
func (r *guardReader) addCondition(g *guard, condition syntax.Node) {
	switch n := condition.(type) {
	case *syntax.Binary:
		switch n.Operator {
		case "and", "&&":
			r.addCondition(g, n.Left)
			r.addCondition(g, n.Right)
		case "or", "||":
			r.addCondition(g, n.Left)
		case "in":
			r.addMembership(g, n)
		case "==", "===":
			if call, ok := n.Left.(*syntax.Call); ok && findLastName(call.Callee) == "strcmp" {
				r.addCondition(g, call)
			} else if !r.addComparison(g, n.Left, n.Right) {
				r.addComparison(g, n.Right, n.Left)
			}
		}
	case *syntax.Unary:
		if call, ok := n.Operand.(*syntax.Call); ok && findLastName(call.Callee) == "strcmp" {
			r.addCondition(g, call)
		}
	case *syntax.Call:
		operands := n.Arguments
		if method, ok := n.Callee.(*syntax.Member); ok && len(operands) == 1 {
			operands = []syntax.Node{method.Object, operands[0]}
		}
		if len(operands) == 2 && loadTables().searchFunctions[findLastName(n.Callee)] {
			r.addSearch(g, operands[0], operands[1])
		}
		if len(operands) == 2 && loadTables().equalityFunctions[findLastName(n.Callee)] && !r.addComparison(g, operands[0], operands[1]) {
			r.addComparison(g, operands[1], operands[0])
		}
	}
}

// addMembership adds Python's "in" to g: a substring, or the first of a few alternative collections.
func (r *guardReader) addMembership(g *guard, membership *syntax.Binary) {
	alternatives, ok := membership.Right.(*syntax.List)
	if !ok || len(alternatives.Items) == 0 {
		r.addSearch(g, membership.Right, membership.Left)
	} else if _, isCollection := alternatives.Items[0].(*syntax.List); isCollection {
		r.addComparison(g, membership.Left, alternatives.Items[0])
	}
}

// addSearch adds a search for substring to g, if that is long enough to identify an input.
func (r *guardReader) addSearch(g *guard, subject, substring syntax.Node) {
	if text, ok := substring.(*syntax.String); ok && (rateString(text.Value) >= 3 || rateString(text.Value) == 2 && !strings.Contains(text.Value, " ")) {
		parameterSet := g.parameterSet
		r.addComparison(g, subject, substring)
		g.parameterSet = parameterSet
	}
}

// isParameter reports whether node starts with a parameter. In a fragment of a function any variable may be one.
func (r *guardReader) isParameter(node syntax.Node) bool {
	isFragment := r.scope.function == nil && !r.prog.isWholeFile
	return isFragment || r.parameterSets[findRootName(node)] != 0
}

// isPartOfParameter reports whether node is the length, the sum or an element of a parameter.
func (r *guardReader) isPartOfParameter(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Index, *syntax.Member:
		return r.isParameter(n) && !isEnumerated(findLastName(n))
	case *syntax.Call:
		name := findLastName(n.Callee)
		if isLength(name) && len(n.Arguments) == 0 {
			return r.isParameter(n.Callee)
		}
		return (name == "len" || name == "sum") && len(n.Arguments) == 1 && r.isParameter(n.Arguments[0])
	}
	return false
}

// addComparison adds subject == expected to g, and reports whether expected is constant.
func (r *guardReader) addComparison(g *guard, subject, expected syntax.Node) bool {
	value, ok := r.prog.evaluate(expected)
	if !ok || len(g.literals) >= maxLiteralCount {
		return ok
	}
	if r.parameterSets == nil {
		r.indexParameters()
	}
	parameterSet, valueCount := r.resolveSubject(subject)
	if valueCount > 0 {
		g.literals = append(g.literals, value.literals...)
		g.parameterSet |= parameterSet
		g.valueCount += valueCount
		g.specificity += value.rateSpecificity()
	} else if value.hasNumber() && r.isPartOfParameter(subject) {
		g.literals = append(g.literals, value.literals...)
		g.partCount++
		g.specificity += max(value.rateSpecificity()-1, 0)
	}
	return true
}

func (r *guardReader) readCondition(condition syntax.Node) (g guard) {
	r.addCondition(&g, condition)
	return g
}

// readNestedConditions returns the guard and the body of statement, through the if statements that are all of their parent's body.
func (r *guardReader) readNestedConditions(statement *syntax.If) (g guard, body syntax.Node) {
	const maxNestingDepth = 8
	for range maxNestingDepth {
		r.addCondition(&g, statement.Condition)
		body = statement.Then
		statements := listStatements(body)
		if len(statements) != 1 || g.valueCount == 0 {
			break
		}
		var isIf bool
		if statement, isIf = statements[0].(*syntax.If); !isIf {
			break
		}
	}
	return g, body
}

// fixesAllParameters reports whether g admits only one call of the function.
func (r *guardReader) fixesAllParameters(g guard) bool {
	return r.parameterCount > 0 && bits.OnesCount64(g.parameterSet) == r.parameterCount
}

// isNarrow reports whether g selects an arbitrary input, as opposed to a base case or a keyword.
func (g guard) isNarrow() bool {
	if g.valueCount == 0 {
		return g.partCount >= 2 && g.specificity >= 2
	}
	return g.specificity >= 2 || g.specificity == 1 && g.valueCount >= 2 || g.valueCount >= 3
}
