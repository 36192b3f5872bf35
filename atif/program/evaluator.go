package program

import (
	"slices"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// Limits on one evaluation. Exceeding one never drops an effect silently: the result is incomplete.
const (
	maxUnrolledIterations = 64 // of one loop with tool calls; later iterations are merged
	maxToolCalls          = 1024
	maxEffects            = 4096
	maxAlternatives       = 128     // of one value
	maxVariants           = 256     // combinations of alternatives in one call
	maxEvaluationDepth    = 10_000  // of nested nodes, values and calls together
	bytesPerStep          = 8       // of text that is copied
	scannedBytesPerStep   = 256     // of text that is only compared, hashed or searched
	maxSteps              = 4 << 20 // for a source of any size
)

// An evaluator is an abstract interpreter for one source text.
type evaluator struct {
	language Language
	mode     Mode
	// mayCallTools reports that the source names a tool, whose calls need exact values and every
	// iteration. Otherwise the evaluator takes shortcuts through pure computation.
	mayCallTools bool
	source       string
	table        *functionTable
	result       Result

	module         *scope
	scope          *scope
	globalMembers  bindings // assigned members of globals, by dotted path
	starModules    []string // from Python's "from module import *"
	closures       []*value // created so far, in order
	functionStates map[*syntax.Function]*functionState

	commandLine     *value // nil if it is unknown
	declaredOptions []declaredOption

	writes           []write
	writeCount       int // includes the writes that were merged out of the log
	mutationCount    int // of containers, which the log does not keep
	indexedReadCount int // of list items at a computed index
	jumpCount        int // return, break and similar statements evaluated so far
	serial           int
	captureEpoch     int // changes when a variable that a closure can read is assigned a known value
	moduleEpoch      int // changes when a variable of the module is assigned text
	loopDepth        int
	isSecondPass     bool
	isRecursing      bool

	seenEffects       map[effectKey]int // the contentWriteCount after each effect
	effectCallCount   int               // includes duplicates
	contentWriteCount int
	sendsToSocket     bool

	depth int
	// After preciseStepLimit steps, loops and calls without effects are approximated.
	// After stepLimit steps, evaluation stops.
	preciseStepLimit, stepLimit int
}

func newEvaluator(language Language, mode Mode, source string) *evaluator {
	e := &evaluator{language: language, mode: mode, source: source, table: loadFunctionTable()}
	e.preciseStepLimit = 5_000 + len(source)
	e.mayCallTools = mode != Script && (language == JavaScript || e.table.findTriggers(source, triggerTool)&triggerTool != 0)
	if e.mayCallTools {
		e.preciseStepLimit += 100_000
	}
	e.stepLimit = min(e.preciseStepLimit+100_000+32*len(source), maxSteps)
	e.preciseStepLimit = min(e.preciseStepLimit, maxSteps/2)
	e.module = &scope{frame: new(frame)}
	e.module.frame.scope, e.scope = e.module, e.module
	return e
}

func (e *evaluator) run() Result {
	file := e.language.parse(e.source)
	e.evalStatements(file.Body)
	e.callRemainingFunctions()

	for i := range e.result.Effects {
		if effect := &e.result.Effects[i]; effect.Kind == OpenSocket {
			effect.SendsData = e.sendsToSocket
		}
	}
	if len(file.Errors) > 0 {
		// The arguments may be misparsed, and the interpreter may reject the whole program.
		for _, call := range e.result.ToolCalls {
			e.result.OtherTools = append(e.result.OtherTools, call.Name)
		}
		e.result.ToolCalls, e.result.HasComputedCalls = nil, true
	}
	slices.Sort(e.result.OtherTools)
	e.result.OtherTools = slices.Compact(e.result.OtherTools)
	e.result.IsIncomplete = e.result.IsIncomplete || file.IsTruncated
	e.result.HasComputedCalls = e.result.HasComputedCalls || e.result.IsIncomplete
	return e.result
}

// spend counts steps, and reports whether evaluation may continue.
func (e *evaluator) spend(steps int) bool {
	e.result.StepCount += steps
	if e.result.StepCount > e.stepLimit {
		e.result.IsIncomplete = true
		return false
	}
	return true
}

func (e *evaluator) isOverPreciseLimit() bool { return e.result.StepCount > e.preciseStepLimit }

// enter spends one step and one level of recursion. If it returns true, the caller must call leave.
func (e *evaluator) enter() bool {
	if e.depth == maxEvaluationDepth || !e.spend(1) {
		e.result.IsIncomplete = true
		return false
	}
	e.depth++
	return true
}

func (e *evaluator) leave() { e.depth-- }

func (e *evaluator) nextSerial() int {
	e.serial++
	return e.serial
}

// eval returns the value of an expression. For a statement or a nil node it returns an unknown.
func (e *evaluator) eval(node syntax.Node) *value {
	if node == nil || !e.enter() {
		return newUnknown()
	}
	defer e.leave()
	if v := e.evalExpression(node); v != nil {
		e.spend(len(v.text) / scannedBytesPerStep)
		return v
	}
	e.evalStatement(node)
	return newUnknown()
}

// exec evaluates node for its effects only.
func (e *evaluator) exec(node syntax.Node) {
	if node == nil || !e.enter() {
		return
	}
	if !e.evalStatement(node) {
		e.evalExpression(node)
	}
	e.leave()
}
