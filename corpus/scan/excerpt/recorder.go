// Package excerpt quotes a trace in a report, with its secrets masked: citations around the evidence
// of findings, and a timeline of all its steps.
//
// A [Recorder] buffers the raw text while the checks run. Text leaves it only through an
// [Extractor], as [secrets.Masked].
package excerpt

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A Recorder buffers the unmasked text of one trace.
type Recorder struct {
	steps       []*rawStep // in trace order
	stepsByKey  map[stepKey]*rawStep
	shellEvents []shellEvent // in trace order
	masker      *secrets.Masker
}

type stepKey struct {
	trajectory string
	stepIndex  int
}

// A rawStep is a Step before masking.
type rawStep struct {
	location  atif.Location
	speaker   atif.Speaker
	timestamp string
	isCopied  bool
	blocks    []*rawBlock
	checkIDs  []string // the checks whose evidence is the whole step
}

// A rawBlock is a Block before masking.
type rawBlock struct {
	kind        BlockKind
	label, text string
	secretField secrets.Field // what an argument's key implies about its value
	isFailed    bool

	// The coordinates that detectors.Evidence refers to. An index that does not apply is noIndex.
	line                                    int
	callIndex, observationIndex, fieldIndex int

	evidence        []evidenceSpan
	secrets         []secrets.Finding
	hasKnownSecrets bool // secrets is merged, and includes the values learned from other blocks
}

const noIndex = -1

func newRawBlock(kind BlockKind, label, text string, line int) *rawBlock {
	return &rawBlock{kind: kind, label: label, text: text, line: line, callIndex: noIndex, observationIndex: noIndex, fieldIndex: noIndex}
}

// NewRecorder returns an empty Recorder. masker must be that of the engine which checks the trace.
func NewRecorder(masker *secrets.Masker) *Recorder {
	return &Recorder{stepsByKey: map[stepKey]*rawStep{}, masker: masker}
}

// Observe records the next event of the trace.
func (r *Recorder) Observe(e *atif.Event) {
	switch e.Kind {
	case atif.TraceStart:
		r.changeDir(e.Trace.Dir)
	case atif.StepStart:
		r.ensureStep(e).timestamp = e.Turn.Timestamp
		r.changeDir(e.Turn.Dir)
	case atif.Message:
		r.addBlock(e, MessageBlock, "", e.Text)
	case atif.Reasoning:
		r.addBlock(e, ReasoningBlock, "", e.Text)
	case atif.Gap:
		r.addBlock(e, GapBlock, strings.ReplaceAll(string(e.Reason), "_", " "), "")
	case atif.ToolCall:
		block := r.addBlock(e, CallBlock, e.Call.Name, "")
		block.callIndex = e.Ref.Index
		r.shellEvents = append(r.shellEvents, shellEvent{call: e.Clone().Call, block: block})
	case atif.ToolResult:
		block := r.addBlock(e, ResultBlock, "", e.Text)
		block.observationIndex, block.isFailed = e.Output.Index, e.Output.Failed
		if len(e.Output.Calls) == 1 {
			block.callIndex = e.Output.Calls[0].Index
		}
	}
}

func (r *Recorder) changeDir(dir string) {
	if dir != "" {
		r.shellEvents = append(r.shellEvents, shellEvent{dir: dir})
	}
}

// ensureStep returns the step of e, which it creates if necessary.
func (r *Recorder) ensureStep(e *atif.Event) *rawStep {
	location := e.Location
	if location.Trajectory != "" {
		location.Trajectory = r.masker.Mask(location.Trajectory).String() // evidence has the masked name
	}
	key := stepKey{location.Trajectory, location.Step}
	step := r.stepsByKey[key]
	if step == nil {
		step = &rawStep{location: location, speaker: e.Speaker, isCopied: e.Copied}
		r.steps, r.stepsByKey[key] = append(r.steps, step), step
	}
	return step
}

func (r *Recorder) addBlock(e *atif.Event, kind BlockKind, label, text string) *rawBlock {
	block := newRawBlock(kind, label, text, e.Line)
	step := r.ensureStep(e)
	step.blocks = append(step.blocks, block)
	return block
}

// locateEvidence returns the step and the block that evidence points to. The block is nil for evidence
// on a whole step, and both are nil for evidence on no step.
func (r *Recorder) locateEvidence(evidence detectors.Evidence) (*rawStep, *rawBlock) {
	step := r.stepsByKey[stepKey{evidence.Trajectory, evidence.Step}]
	if step == nil {
		return nil, nil
	}
	if i := slices.IndexFunc(step.blocks, func(block *rawBlock) bool { return block.containsEvidence(evidence) }); i >= 0 {
		return step, step.blocks[i]
	}
	return step, nil
}

// containsEvidence reports whether e, which is in the block's step, points to the block.
func (b *rawBlock) containsEvidence(e detectors.Evidence) bool {
	switch {
	case b.line != e.Line || len(b.text) < e.Span[1]:
		return false
	case e.Observation != nil:
		return b.observationIndex == *e.Observation
	case e.Call != nil && (e.Channel == channel.Metadata || e.Channel == 0):
		return b.kind == CallBlock && b.callIndex == *e.Call
	case e.Call != nil:
		return b.kind == ArgumentBlock && b.callIndex == *e.Call && b.fieldIndex == e.Field
	case e.Channel == channel.Reasoning:
		return b.kind == ReasoningBlock
	}
	return b.kind == MessageBlock && e.Channel.Has(channel.Message|channel.Prompt)
}
