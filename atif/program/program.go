// Package program finds what Python or JavaScript code does, without running it: the processes that
// it starts, the files and hosts that it accesses, and the agent's tools that it calls.
//
// An abstract interpreter propagates constants through imports, variables, functions, classes and
// loops over fixed lists. Every branch counts as taken and every function as called, and a syntax
// error hides nothing after it. The library functions that it knows are listed in functions.txt.
// Time and memory are linear in the size of the source.
package program

import (
	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/program/syntax"
)

// A Language selects the parser and the scoping rules.
type Language uint8

// The supported languages.
const (
	JavaScript Language = iota + 1 // includes most TypeScript
	Python
	Generic // Ruby, Perl, PHP or awk: only calls, assignments and strings are recognized
)

func (l Language) parse(source string) *syntax.File {
	switch l {
	case Python:
		return syntax.ParsePython(source)
	case JavaScript:
		return syntax.ParseJavaScript(source)
	}
	return syntax.ParseGeneric(source)
}

// A Mode is the context in which source runs.
type Mode uint8

// The modes. Each one recognizes everything that the previous one does.
const (
	// Script is code given to an interpreter on the command line, which cannot call tools.
	Script Mode = iota
	// Cell is the input of a notebook or REPL tool, which may have shell escapes and tool calls.
	Cell
	// ToolProgram is code whose purpose is to call tools. It is evaluated even if it names no known
	// function, so that HasComputedCalls is reliable.
	ToolProgram
)

// Prefix starts the name of each tool call that a program makes.
const Prefix = "exec>"

// A Result is what [Analyze] found.
type Result struct {
	// Effects is in execution order. An effect that a loop or a function repeats is listed once.
	Effects []Effect

	// ToolCalls has the calls with at least one known argument, or with none at all, in execution
	// order. tools.NAME(...) is named Prefix+NAME. Arguments is an object without the computed
	// members, or a string for a tool that takes raw text.
	ToolCalls []atif.Call
	// OtherTools names, with Prefix, the tools of the calls that ToolCalls omits: those whose
	// arguments are all computed, and all of them if the source has a syntax error.
	OtherTools []string
	// HasComputedCalls reports that a tool, a tool's argument or a process's command is chosen at run
	// time, or might be: the source has a syntax error, uses reflection, or exceeds a limit.
	HasComputedCalls bool
	// HasComputedToolName reports the narrower case of a call such as tools[name](), or of
	// JavaScript that evaluates unknown source or reads a global by a computed name.
	HasComputedToolName bool

	// IsIncomplete reports that a limit was exceeded, so effects may be missing.
	IsIncomplete bool
	// StepCount measures the work done, for callers that share a budget between sources.
	StepCount int
}

// Analyze returns the effects and tool calls of source. It accepts any input.
// argv is the value of sys.argv or process.argv; without it, that is unknown.
func Analyze(language Language, mode Mode, source string, argv ...Argument) Result {
	if mode != ToolProgram && !mayHaveEffects(language, mode, source) {
		return Result{}
	}
	e := newEvaluator(language, mode, source)
	e.commandLine = e.newCommandLine(argv)
	return e.run()
}

// Calls returns the ToolCalls and HasComputedCalls of a tool program.
func Calls(language Language, source string) (calls []atif.Call, hasComputedCalls bool) {
	result := Analyze(language, ToolProgram, source)
	return result.ToolCalls, result.HasComputedCalls
}
