package program

import "slices"

// A write is one entry of the log that lets the evaluator undo and merge the arms of a branch.
// It records an assignment to variable, or else a modification of list.
type write struct {
	variable *variable
	oldValue *value
	isAppend bool // the assignment was +=
	list     *value
}

func (e *evaluator) setVariable(target *variable, v *value, isAppend bool) {
	e.writes = append(e.writes, write{variable: target, oldValue: target.value, isAppend: isAppend})
	e.writeCount++
	target.value = v
}

// modifyList records that the items of list are about to change.
func (e *evaluator) modifyList(list *value) {
	e.writes = append(e.writes, write{list: list})
	e.writeCount++
	e.mutationCount++
	list.isEscaped = false
}

// A branch collects what its arms assign to the variables that existed before it.
type branch struct {
	logStart int
	serial   int
	armCount int
	changes  []change
	indexes  map[*variable]int // into changes
}

type change struct {
	write
	armValues []*value // the final value in each arm that assigns the variable
	lastArm   int
}

func (e *evaluator) beginBranch() branch { return branch{logStart: len(e.writes), serial: e.serial} }

// endArm records and undoes the assignments since the previous arm. A modified list keeps its new
// items and becomes inexact.
func (e *evaluator) endArm(b *branch) {
	b.armCount++
	e.spend((len(e.writes) - b.logStart) / 4)
	for _, w := range e.writes[b.logStart:] {
		if w.list != nil {
			w.list.isInexact = w.list.isInexact || w.list.serial <= b.serial
			continue
		}
		if w.variable.serial > b.serial {
			continue
		}
		index, isKnown := b.indexes[w.variable]
		if !isKnown {
			if b.indexes == nil {
				b.indexes = map[*variable]int{}
			}
			index = len(b.changes)
			b.indexes[w.variable], b.changes = index, append(b.changes, change{write: w})
		}
		c := &b.changes[index]
		c.isAppend = c.isAppend && w.isAppend
		if c.lastArm != b.armCount {
			c.lastArm, c.armValues = b.armCount, append(c.armValues, w.variable.value)
			w.variable.value = c.oldValue
		}
	}
	e.writes = e.writes[:b.logStart]
}

// endBranch assigns each changed variable the choice of its values. Unless isExhaustive, it is
// possible that no arm runs.
func (e *evaluator) endBranch(b *branch, isExhaustive bool) {
	for _, c := range b.changes {
		var previous []*value
		if c.oldValue != nil && (!isExhaustive || len(c.armValues) < b.armCount) {
			previous = c.oldValue.getAlternatives()
			// Each conditional += would double the alternatives.
			// Dropping the previous extension keeps their number linear.
			if c.isAppend && c.oldValue.isGrowing {
				previous = previous[:len(previous)-1]
			}
		}
		merged := e.newChoice(slices.Concat(previous, c.armValues)...)
		merged.isGrowing = c.isAppend && len(previous) > 0 && merged.kind == kindChoice
		e.setVariable(c.variable, merged, c.isAppend)
	}
}

// runOptional evaluates code that may or may not run.
func (e *evaluator) runOptional(run func()) {
	b := e.beginBranch()
	run()
	e.mergeAsOptional(&b)
}

func (e *evaluator) mergeAsOptional(b *branch) {
	e.endArm(b)
	e.endBranch(b, false)
}

// runEither evaluates two arms, of which exactly one runs.
func (e *evaluator) runEither(first, second func()) {
	b := e.beginBranch()
	first()
	e.endArm(&b)
	second()
	e.endArm(&b)
	e.endBranch(&b, true)
}

// runInterruptible evaluates code that runs, but that a jump may leave early.
func (e *evaluator) runInterruptible(run func()) {
	b, jumpCount := e.beginBranch(), e.jumpCount
	run()
	if e.jumpCount > jumpCount {
		e.mergeAsOptional(&b)
	}
}

// runRepeatedly evaluates code that runs any number of times. A second pass sees the values that
// one iteration leaves for the next; nested loops share that pass.
func (e *evaluator) runRepeatedly(run func()) {
	logLength, mutationCount, indexedReadCount := len(e.writes), e.mutationCount, e.indexedReadCount
	e.runOptional(run)
	// A second pass differs only if the first one assigns something that outlives it. For effects,
	// only text matters, and a counter that selects list items; for tool calls, any change makes a
	// value inexact.
	isAnyWriteSignificant := e.mayCallTools || e.indexedReadCount > indexedReadCount
	isSignificant := func(w write) bool { return isAnyWriteSignificant || !w.variable.value.isOpaque() }
	hasChanged := e.mutationCount > mutationCount || slices.ContainsFunc(e.writes[logLength:], isSignificant)
	if hasChanged && !e.isSecondPass {
		e.isSecondPass = true
		e.runOptional(run)
		e.isSecondPass = false
	}
}
