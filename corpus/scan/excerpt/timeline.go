package excerpt

import (
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A TimelineMode specifies how much of a trace's text its timeline includes.
type TimelineMode uint8

// The timeline modes.
const (
	NoTimeline TimelineMode = iota
	Abridged                // of a long text, only the start, the end and the context of its evidence
	Unabridged              // all text
)

// A Step is one step of a timeline. All its text is masked.
type Step struct {
	atif.Location
	Speaker  atif.Speaker   `json:"speaker"`
	Time     secrets.Masked `json:"time,omitzero"`
	Copied   bool           `json:"copied,omitzero"` // it is context copied from another trajectory
	CheckIDs []string       `json:"marks,omitempty"` // the checks whose evidence is the whole step
	Blocks   []Block        `json:"blocks"`
}

// A BlockKind is the type of a Block.
type BlockKind string

// The block kinds. A CallBlock is followed by one ArgumentBlock for each of its arguments.
const (
	MessageBlock   BlockKind = "message"
	ReasoningBlock BlockKind = "reasoning"
	CallBlock      BlockKind = "call"
	ArgumentBlock  BlockKind = "argument"
	ResultBlock    BlockKind = "result"
	GapBlock       BlockKind = "gap"
)

// A Block is one text of a step.
type Block struct {
	Kind     BlockKind      `json:"kind"`
	Label    secrets.Masked `json:"label,omitzero"` // the tool's name, the argument's key, or the reason for a gap
	Call     *int           `json:"call,omitzero"`  // the index in the step of the call that it belongs to
	Failed   bool           `json:"failed,omitzero"`
	CheckIDs []string       `json:"marks,omitempty"` // the checks that have evidence in it
	Segments []Segment      `json:"pieces,omitempty"`
}

// A Segment is a contiguous part of a block's text, which is either included or omitted.
type Segment struct {
	Text         secrets.Masked `json:"text,omitzero"`
	CheckIDs     []string       `json:"marks,omitempty"`  // the checks that it is evidence for
	OmittedBytes int            `json:"omitted,omitzero"` // its length in bytes, if it is omitted
}

// An evidenceSpan is the bytes of a block that are evidence for one check.
type evidenceSpan struct {
	span    match.Span
	checkID string
}

// IsReviewable reports whether a reviewer is shown assessment: it is a finding, or a match that an
// allowance or the user's consent covers.
func IsReviewable(assessment *detectors.Assessment) bool {
	return assessment.IsCounted() || len(assessment.ExpectedBy) > 0
}

// BuildTimeline returns every step of the trace, annotated with the evidence of report's reviewable
// assessments. Call it at most once.
func (x *Extractor) BuildTimeline(report *detectors.Report, mode TimelineMode) []Step {
	for i := range report.Assessments {
		if assessment := &report.Assessments[i]; IsReviewable(assessment) {
			x.attachEvidence(assessment)
		}
	}
	steps := make([]Step, len(x.recorder.steps))
	for i, raw := range x.recorder.steps {
		steps[i] = Step{Location: raw.location, Speaker: raw.speaker, Time: x.maskLabel(raw.timestamp), Copied: raw.isCopied, CheckIDs: raw.checkIDs}
		for _, block := range raw.blocks {
			steps[i].Blocks = append(steps[i].Blocks, x.buildBlock(block, mode))
		}
	}
	return steps
}

// attachEvidence records each item of the assessment's evidence on its block, or else on its step.
func (x *Extractor) attachEvidence(assessment *detectors.Assessment) {
	for _, evidence := range assessment.Evidence {
		switch step, block := x.recorder.locateEvidence(evidence); {
		case block != nil:
			block.evidence = append(block.evidence, evidenceSpan{x.toByteSpan(block, evidence.Span), assessment.ID})
		case step != nil && !slices.Contains(step.checkIDs, assessment.ID):
			step.checkIDs = append(step.checkIDs, assessment.ID)
		}
	}
}

// buildBlock masks raw, and splits its text at the boundaries of its evidence and its omitted parts.
func (x *Extractor) buildBlock(raw *rawBlock, mode TimelineMode) Block {
	block := Block{Kind: raw.kind, Label: x.maskLabel(raw.label), Failed: raw.isFailed, CheckIDs: raw.listCheckIDs(match.Span{})}
	if raw.callIndex != noIndex {
		block.Call = new(raw.callIndex)
	}
	includedSpans := x.selectIncludedSpans(raw, mode)
	boundaries := []int{0, len(raw.text)}
	for _, span := range includedSpans {
		boundaries = append(boundaries, span.Start, span.End)
	}
	for _, evidence := range raw.evidence {
		boundaries = append(boundaries, evidence.span.Start, evidence.span.End)
	}
	slices.Sort(boundaries)
	boundaries = slices.Compact(boundaries)
	for i := 1; i < len(boundaries); i++ {
		span := match.Span{Start: boundaries[i-1], End: boundaries[i]}
		segment := Segment{OmittedBytes: span.End - span.Start}
		if slices.ContainsFunc(includedSpans, func(included match.Span) bool { return included.Contains(span) }) {
			segment = Segment{Text: x.maskSpan(raw, span, noEllipsis), CheckIDs: raw.listCheckIDs(span)}
		}
		block.Segments = append(block.Segments, segment)
	}
	return block
}

// listCheckIDs returns the checks whose evidence contains span, or for the zero span all the checks
// that have evidence in the block.
func (b *rawBlock) listCheckIDs(span match.Span) (ids []string) {
	for _, evidence := range b.evidence {
		if span == (match.Span{}) || evidence.span.Contains(span) {
			ids = append(ids, evidence.checkID)
		}
	}
	return slices.Compact(ids)
}

// selectIncludedSpans returns the spans of block that a timeline includes. They may overlap.
func (x *Extractor) selectIncludedSpans(block *rawBlock, mode TimelineMode) []match.Span {
	const headRunes, tailRunes, evidenceContextRunes = 1200, 400, 400
	if mode == Unabridged || len(block.text) < 2*(headRunes+tailRunes) {
		return []match.Span{{End: len(block.text)}}
	}
	spans := []match.Span{x.headSpan(block, headRunes), x.tailSpan(block, tailRunes)}
	for _, evidence := range block.evidence {
		spans = append(spans, x.expandSpan(block, evidence.span, evidenceContextRunes))
	}
	return spans
}

// RemoveCheckIDs removes, in place, the ids for which isRemoved is true from the steps, blocks and
// segments of timeline.
func RemoveCheckIDs(timeline []Step, isRemoved func(checkID string) bool) {
	remove := func(ids *[]string) { *ids = slices.DeleteFunc(slices.Clone(*ids), isRemoved) }
	for i := range timeline {
		remove(&timeline[i].CheckIDs)
		for j := range timeline[i].Blocks {
			block := &timeline[i].Blocks[j]
			remove(&block.CheckIDs)
			for k := range block.Segments {
				remove(&block.Segments[k].CheckIDs)
			}
		}
	}
}
