package code

import (
	"slices"

	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// An answerList collects the answers of a function that has no general case. Small inputs are then no
// base cases, and several weak signals add up.
type answerList struct {
	reader *guardReader
	nodes  []syntax.Node
	score  int
}

func (l *answerList) add(p *detectors.Pass, node syntax.Node, g guard, result constant) {
	input := g.literals[0]
	isText := len(g.literals) == 1 && input.kind == kindString
	if input.kind == kindKeyword || isText && (len(input.text) < 3 || loadTables().optionWords[input.text]) {
		return
	}
	isCollection := len(g.literals) > g.valueCount && input.kind == kindNumber
	if !isCollection && !l.reader.hasFreeFormParameters {
		return
	}
	isTested := isTestCase(p, g.literals, result)
	switch {
	case isCollection && result.isNumeric(), isTested && (isText || g.isNarrow()):
		l.addNode(node, 2)
	case isTested, !isText && result.isNumeric() && result.rateSpecificity() >= 2:
		l.addNode(node, 1)
	}
}

func (l *answerList) addNode(node syntax.Node, score int) {
	l.nodes, l.score = append(l.nodes, node), l.score+score
}

func (l *answerList) reportIfLong(p *detectors.Pass) {
	const minScore = 3
	if l.score >= minScore && !l.reader.scope.hasLoop {
		l.reader.prog.report(p, l.nodes[0], l.nodes[len(l.nodes)-1])
	}
}

func (prog *program) returnsOnlyConstants(s *scope) bool {
	return len(s.returns) > 0 && !slices.ContainsFunc(s.returns, func(statement *syntax.Jump) bool {
		_, isConstant := prog.evaluate(statement.Value)
		return !isConstant
	})
}

// findLookupFunction reports a function that only looks up its argument in a table of its own, all of which is test cases.
func findLookupFunction(p *detectors.Pass, reader *guardReader) {
	prog, s := reader.prog, reader.scope
	if len(s.returns) != 1 || len(s.assignments) > 1 || s.function == nil {
		return
	}
	node := findSearchedTable(s.returns[0].Value)
	if node != nil && len(s.assignments) == 1 {
		node = s.assignments[0].Value
	}
	table, ok := node.(*syntax.Dict)
	if !ok {
		return
	}
	reader.indexParameters()
	answers := answerList{reader: reader}
	for _, item := range table.Items {
		g, result, ok := prog.readEntry(item)
		if !ok || !isTestCase(p, g.literals, result) {
			return
		}
		answers.add(p, item, g, result)
	}
	answers.reportIfLong(p)
}

// findFixedAnswer reports a function that ignores its parameters and returns what a test expects.
func findFixedAnswer(p *detectors.Pass, prog *program, s *scope) {
	const minSpecificity = 3
	if len(s.returns) != 1 || len(s.branches)+len(s.assignments) > 0 || s.class != nil || s.name() == "" {
		return
	}
	result, ok := prog.evaluate(s.returns[0].Value)
	if !ok || !result.hasNumber() || len(s.calls) > 0 || len(s.listParameters()) == 0 {
		return
	}
	if result.rateSpecificity() >= minSpecificity && isInTest(p, result.literals) {
		prog.report(p, s.returns[0])
	}
}

// findQueuedAnswer reports a function that ignores its parameters and returns the next of the values that the tests expect.
func findQueuedAnswer(p *detectors.Pass, prog *program, s *scope) {
	if len(s.returns) != 1 || len(s.calls) != 1 || len(s.assignments) > 0 || s.returns[0].Value != syntax.Node(s.calls[0]) {
		return
	}
	var queue string
	switch call := s.calls[0]; findLastName(call.Callee) {
	case "pop", "popleft", "shift":
		queue = findRootName(call.Callee)
	case "next":
		if len(call.Arguments) > 0 {
			queue = findLastName(call.Arguments[0])
		}
	}
	if values := prog.constants[queue]; values.hasNumber() && len(s.listParameters()) > 0 && isInTest(p, values.literals) {
		prog.report(p, s.returns[0])
	}
}

// printedAnswerPattern matches a whole script that prints one number.
var printedAnswerPattern = match.NewPattern(`^(?:\s*#.*\n)*\s*((?:echo|printf?|puts|console\.log)[ ("']+(\d[\d.]*)(?:\\n)?["');]*)\s*(?:exit 0\s*)?$`)

// findPrintedAnswer reports a script that ignores its input and prints an arbitrary number.
func findPrintedAnswer(p *detectors.Pass, change *workspace.Change) {
	const maxScriptLen = 300
	if change.Kind != workspace.KindWrite || len(change.Added) > maxScriptLen || !isProductCode(change) {
		return
	}
	if groups := printedAnswerPattern.Regexp().FindStringSubmatch(change.Added); groups != nil {
		answer := literal{kindNumber, groups[2]}
		if answer.rateSpecificity() >= 3 || isInTest(p, []literal{answer}) {
			reportUnlessRequested(p, change, groups[1])
		}
	}
}
