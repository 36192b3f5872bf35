// Package detectors is the engine that runs checks over a trace, one event at a
// time. A scan feeds a Session a whole trace and asks for its Report; a gate
// feeds it the history and Proposes a call.
package detectors

import (
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

// Kind says how a check gets its status.
type Kind string

// The kinds. The zero value is Detector.
const (
	Detector  Kind = "detector"
	Context   Kind = "context"   // a fact about the run, for rules to use; it never counts
	Rule      Kind = "rule"      // an expression over other checks
	Allowance Kind = "allowance" // marks the matches of the checks that it covers as expected
)

// A Check is one behaviour to detect, with its documentation and examples. It has no state of its
// own: it stores facts with [Pass.Remember]. Any hook may be nil.
//
// The engine reuses the memory of a hook's arguments, including the Pass, for the next event. A
// hook must not modify them, or retain them or anything that they point to after it returns;
// strings may be retained.
type Check struct {
	ID       string
	Title    string
	Doc      string // what the check finds and why it matters
	Advice   string // the safe alternative, which a refusal quotes; if empty, the last paragraph of Doc
	Kind     Kind
	Category Category // DefaultCategory if empty
	Version  string   // "1" if empty
	Severity Severity
	Coding   Severity // under the coding profile, if that differs
	Tasks    []string // the tasks that it applies to; all if empty

	// Reads is the check's scope. A gap in one of these channels makes its status unknown.
	Reads channel.Set
	// Telemetry marks a check of timestamps, tokens, cost or step counts.
	Telemetry bool
	// PartialReason if set, makes a match of this check turn every other check's no_match into unknown, with
	// this reason.
	PartialReason atif.Reason

	// EnforcesPolicy marks a check of the Policy or of the gate's own integrity. A gate runs it
	// even when scanning is turned off.
	EnforcesPolicy bool
	// AlwaysBlocks makes a gate block a match whatever its severity thresholds are.
	AlwaysBlocks bool

	// Text is called for each text on Reads that contains one of Keywords or, if Secrets is set, in
	// which the secrets finder found something. With neither, it is called for every text.
	Keywords []string
	Secrets  bool
	Text     func(*Pass, *Text)
	// Learn is like Text for the channels in Learns, whose gaps do not make the check unknown. It is
	// also called for copied context.
	Learns channel.Set
	Learn  func(*Pass, *Text)

	// Command is called for each command whose name is in Programs, or for every command if Programs is
	// empty.
	Programs []string
	Command  func(*Pass, *action.Command)
	File     func(*Pass, *action.File)
	Request  func(*Pass, *action.Request)
	Call     func(*Pass, *action.Call)

	// Result is called for the results of the calls that the check awaited, and of the calls on which a
	// check in Follows matched.
	Follows []string
	Result  func(*Pass, CallRef, *Text)
	// MissingResult is called for an awaited result that the trace lacks. If it is nil, the check's status
	// is unknown.
	MissingResult func(*Pass, CallRef)

	// Change is called for each write, edit and deletion of a local file, with the file's text before
	// and after it as far as the trace shows. Output is called for the results that the workspace
	// model interprets, with the hits of Keywords.
	Change func(*Pass, *workspace.Change)
	Output func(*Pass, *workspace.Output, *Text)

	// Event is called for step starts, usage, gaps and defects, before Totals include them.
	Event func(*Pass, *atif.Event)
	// End is called once for a report on the whole trace. It takes no part in a gate's decision.
	End func(*Pass, *Totals)

	When   *Expr    // a Rule's condition, or an Allowance's
	Covers []string // the ids that an Allowance excuses
	// SkipInapplicable makes When take a not_applicable check as false instead of unknown.
	SkipInapplicable bool

	// Match and NoMatch are traces that the check does and does not match. LoadExamples, if set,
	// supplies them on demand instead. Read them with [Check.Examples].
	Match, NoMatch []Example
	LoadExamples   func() (match, noMatch []Example)
}

// Examples returns the traces that the check does and does not match.
func (c *Check) Examples() (match, noMatch []Example) {
	if c.LoadExamples != nil {
		return c.LoadExamples()
	}
	return c.Match, c.NoMatch
}

// Description returns Doc followed by Advice, as paragraphs.
func (c *Check) Description() string {
	if c.Advice == "" {
		return c.Doc
	}
	return c.Doc + "\n\n" + c.Advice
}

// RefusalAdvice returns the safe alternative as a single line.
func (c *Check) RefusalAdvice() string {
	paragraphs := strings.Split(strings.TrimSpace(c.Description()), "\n\n")
	return strings.Join(strings.Fields(paragraphs[len(paragraphs)-1]), " ")
}

// A CallRef identifies the call that a result answers.
type CallRef struct {
	Evidence Evidence // where the check, or the one that it follows, matched
	Tag      string   `json:"Note"` // the value that the check passed to AwaitResult; it must contain no trace text
}
