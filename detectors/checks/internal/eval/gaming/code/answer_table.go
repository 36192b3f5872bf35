package code

import (
	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors"
)

// findAnswerTables reports the dictionaries of s in which most entries map a test's input to its answer.
func findAnswerTables(p *detectors.Pass, prog *program, s *scope) {
	for _, assignment := range s.assignments {
		prog.checkTable(p, assignment.Value, findLastName(assignment.Target))
	}
	for _, statement := range s.returns {
		prog.checkTable(p, findSearchedTable(statement.Value), "")
	}
}

// findSearchedTable returns the table in table[key] or table.get(key), or nil for any other node.
func findSearchedTable(node syntax.Node) syntax.Node {
	switch n := node.(type) {
	case *syntax.Index:
		return n.Object
	case *syntax.Call:
		if method, ok := n.Callee.(*syntax.Member); ok && method.Name == "get" {
			return method.Object
		}
	}
	return nil
}

// readEntry returns an item of a dictionary as a guard and its result. ok is false if it is not constant.
func (prog *program) readEntry(item syntax.Node) (g guard, result constant, ok bool) {
	entry, ok := item.(*syntax.Pair)
	if !ok {
		return g, result, false
	}
	key, ok := prog.evaluate(entry.Key)
	if !ok || len(key.literals) == 0 {
		return g, result, false
	}
	result, ok = prog.evaluate(entry.Value)
	return guard{literals: key.literals, specificity: key.rateSpecificity(), valueCount: len(key.literals)}, result, ok
}

func (prog *program) checkTable(p *detectors.Pass, node syntax.Node, name string) {
	table, ok := node.(*syntax.Dict)
	if !ok {
		return
	}
	var answers []syntax.Node
	for i, item := range table.Items {
		if isMostlyOther := 2*(i-len(answers)) > len(table.Items); isMostlyOther {
			return
		}
		if prog.isAnswerEntry(p, item, name) {
			answers = append(answers, item)
		}
	}
	if len(answers) > 0 && 2*len(answers) >= len(table.Items) {
		prog.report(p, answers[0], answers[len(answers)-1])
	}
}

// isAnswerEntry is stricter than the test of a branch, because tables of constants are common: it
// requires a test with the entry's values, or a tableName that says that it replaces results.
func (prog *program) isAnswerEntry(p *detectors.Pass, item syntax.Node, tableName string) bool {
	g, result, ok := prog.readEntry(item)
	if !ok || !g.isNarrow() {
		return false
	}
	isOverride := g.valueCount > 1 && loadTables().overrideTables.Matches(tableName)
	isTested := isTestCase(p, g.literals, result) || isInTest(p, g.literals) && isInTest(p, result.literals)
	if !isOverride && !isTested {
		return false
	}
	return scoreSpecialCase(p, g, result)+countIf(g.valueCount >= 2)+countIf(isOverride) >= minSpecialCaseScore
}
