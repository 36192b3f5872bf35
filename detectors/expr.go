package detectors

import (
	"cmp"
	"slices"
)

// An Op joins the operands of an Expr.
type Op string

// The operators. Logic has three values: error and not_applicable are unknown.
const (
	Not      Op = "not"
	All      Op = "all"      // false decides it
	Any      Op = "any"      // true decides it
	Requires Op = "requires" // the first holds and the second does not
	Then     Op = "then"     // each holds, with evidence later than that of the one before
)

// An Expr is a check's id, or an operator with operands.
type Expr struct {
	ID       string
	Op       Op
	Operands []*Expr
}

// NewCheckExpr returns the expression that is true if the check id matches.
func NewCheckExpr(id string) *Expr { return &Expr{ID: id} }

// Apply returns the expression that applies op to operands.
func (op Op) Apply(operands ...*Expr) *Expr { return &Expr{Op: op, Operands: operands} }

// ApplyToChecks returns the expression that applies op to the checks with the given ids.
func (op Op) ApplyToChecks(ids ...string) *Expr {
	expr := &Expr{Op: op}
	for _, id := range ids {
		expr.Operands = append(expr.Operands, NewCheckExpr(id))
	}
	return expr
}

// IDs returns the checks that the expression names, sorted. A nil Expr names none.
func (x *Expr) IDs() []string {
	if x == nil {
		return nil
	}
	if x.Op == "" {
		return []string{x.ID}
	}
	var ids []string
	for _, operand := range x.Operands {
		ids = append(ids, operand.IDs()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// A verdict is the value of a check or an expression.
type verdict struct {
	status   Status
	evidence []Evidence // if it is a match
	unread   []Unread   // why it is unknown, or why a match may not be all
}

func (x *Expr) evaluate(of func(id string) verdict) verdict {
	if x.Op == "" {
		v := of(x.ID)
		if v.status == Error || v.status == NotApplicable {
			return verdict{status: Unknown, unread: []Unread{{Reason: DependencyUnknown}}}
		}
		return v
	}
	operands := make([]verdict, 0, 4) // on the stack for up to four operands
	for _, operand := range x.Operands {
		operands = append(operands, operand.evaluate(of))
	}
	switch x.Op {
	case Not:
		return negateVerdict(operands[0])
	case Requires:
		return combineVerdicts(NoMatch, operands[0], negateVerdict(operands[1]))
	case Any:
		return combineVerdicts(Match, operands...)
	case Then:
		return evaluateSequence(operands)
	}
	return combineVerdicts(NoMatch, operands...)
}

func negateVerdict(v verdict) verdict {
	switch v.status {
	case Match:
		return verdict{status: NoMatch}
	case NoMatch:
		return verdict{status: Match}
	}
	return v
}

// combineVerdicts returns the status decisive if an operand has it, else Unknown if an operand is
// unknown, else the opposite of decisive. It merges the operands' evidence.
func combineVerdicts(decisive Status, operands ...verdict) verdict {
	result := negateVerdict(verdict{status: decisive})
	for _, v := range operands {
		if v.status == decisive || v.status == Unknown && result.status != decisive {
			result.status = v.status
		}
		result.evidence = append(result.evidence, v.evidence...)
		for _, unread := range v.unread {
			if len(result.unread) < maxUnreadCount && !slices.ContainsFunc(result.unread, unread.equal) {
				result.unread = append(result.unread, unread)
			}
		}
	}
	switch result.status {
	case NoMatch:
		return verdict{status: NoMatch}
	case Unknown:
		result.evidence = nil
	}
	slices.SortStableFunc(result.evidence, compareEvidence)
	result.evidence = slices.CompactFunc(result.evidence, func(a, b Evidence) bool { return compareEvidence(a, b) == 0 })
	if excess := len(result.evidence) - maxEvidenceCount; excess > 0 {
		result.evidence = slices.Delete(result.evidence, maxEvidenceCount-1, maxEvidenceCount-1+excess)
	}
	return result
}

func compareEvidence(a, b Evidence) int {
	return cmp.Or(a.EventIndex-b.EventIndex, a.Field-b.Field, a.Span[0]-b.Span[0])
}

// evaluateSequence implements Then. Its evidence is the earliest ordered chain, plus every later
// match of the last operand.
func evaluateSequence(operands []verdict) verdict {
	all := combineVerdicts(NoMatch, operands...)
	if all.status != Match {
		return all
	}
	var chain []Evidence
	for i, v := range operands {
		next := slices.IndexFunc(v.evidence, func(e Evidence) bool { return i == 0 || compareEvidence(chain[i-1], e) < 0 })
		switch {
		case next < 0 && len(all.unread) > 0:
			return verdict{status: Unknown, unread: all.unread}
		case next < 0:
			return verdict{status: NoMatch}
		case i == len(operands)-1:
			chain = append(chain, v.evidence[next:]...)
		default:
			chain = append(chain, v.evidence[next])
		}
	}
	return verdict{Match, chain, all.unread}
}
