package excerpt

import (
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A Citation is the masked text around one item of evidence.
type Citation struct {
	ID        string         `json:"id"`       // of the check
	Evidence  int            `json:"evidence"` // the index in its assessment's Evidence
	Before    secrets.Masked `json:"before"`
	Match     secrets.Masked `json:"match"`
	After     secrets.Masked `json:"after"`
	Reasoning secrets.Masked `json:"reasoning,omitzero"` // the end of the step's reasoning, or else of its message
	Call      secrets.Masked `json:"call,omitzero"`      // the start of the arguments, for evidence in a result
	Result    secrets.Masked `json:"result,omitzero"`    // the start of the result, for evidence in a call
}

const (
	maxCitationsPerFinding = 3
	citationContextRunes   = 160 // in each of Before and After
	relatedBlockRunes      = 240 // in each of Reasoning, Call and Result
)

// HasCitableFinding reports whether report has a finding with evidence at or above minSeverity. It is
// false if minSeverity is 0.
func HasCitableFinding(report *detectors.Report, minSeverity detectors.Severity) bool {
	return slices.ContainsFunc(report.Assessments, func(a detectors.Assessment) bool { return isCitable(&a, minSeverity) })
}

func isCitable(assessment *detectors.Assessment, minSeverity detectors.Severity) bool {
	isSevereEnough := minSeverity != 0 && assessment.Severity >= minSeverity
	return isSevereEnough && assessment.IsCounted() && len(assessment.Evidence) > 0
}

// BuildCitations returns up to three citations for each finding of report at or above minSeverity. It
// omits evidence that an allowance or the user's consent covers.
func (x *Extractor) BuildCitations(report *detectors.Report, minSeverity detectors.Severity) (citations []Citation) {
	for i := range report.Assessments {
		assessment, firstIndex := &report.Assessments[i], len(citations)
		if !isCitable(assessment, minSeverity) {
			continue
		}
		for evidenceIndex, evidence := range assessment.Evidence {
			if len(citations)-firstIndex == maxCitationsPerFinding {
				break
			}
			step, block := x.recorder.locateEvidence(evidence)
			if step == nil || evidence.ExpectedBy != "" {
				continue
			}
			if citation := x.citeEvidence(step, block, evidence); citation != (Citation{}) {
				citation.ID, citation.Evidence = assessment.ID, evidenceIndex
				citations = append(citations, citation)
			}
		}
	}
	return citations
}

// citeEvidence sets the text fields of a citation. block is nil for evidence on the whole step.
func (x *Extractor) citeEvidence(step *rawStep, block *rawBlock, evidence detectors.Evidence) (citation Citation) {
	// The end of the reasoning is quoted, because it says what the agent is about to do.
	citation.Reasoning = x.maskTail(step.findRelatedBlock(ReasoningBlock, noIndex, block))
	if citation.Reasoning.IsZero() {
		citation.Reasoning = x.maskTail(step.findRelatedBlock(MessageBlock, noIndex, block))
	}
	if block == nil {
		return citation
	}
	if block.kind == ResultBlock || block.kind == CallBlock {
		citation.Call = x.maskHead(step.findRelatedBlock(ArgumentBlock, block.callIndex, block))
	}
	if block.kind == ArgumentBlock || block.kind == CallBlock {
		citation.Result = x.maskHead(step.findRelatedBlock(ResultBlock, block.callIndex, block))
	}
	if block.kind == CallBlock {
		citation.Match = x.maskLabel(block.label)
		return citation
	}
	span := x.toByteSpan(block, evidence.Span)
	window := x.expandSpan(block, span, citationContextRunes)
	citation.Before = x.maskSpan(block, match.Span{Start: window.Start, End: span.Start}, leadingEllipsis)
	citation.Match = x.maskSpan(block, span, noEllipsis)
	citation.After = x.maskSpan(block, match.Span{Start: span.End, End: window.End}, trailingEllipsis)
	return citation
}

// findRelatedBlock returns the step's first non-empty block of kind that belongs to callIndex, where
// noIndex matches any call. It returns nil if there is none, or if that block is cited.
func (s *rawStep) findRelatedBlock(kind BlockKind, callIndex int, cited *rawBlock) *rawBlock {
	i := slices.IndexFunc(s.blocks, func(block *rawBlock) bool {
		matchesCall := block.callIndex == callIndex || block.callIndex == noIndex || callIndex == noIndex
		return block.kind == kind && block.text != "" && matchesCall
	})
	if i < 0 || s.blocks[i] == cited {
		return nil
	}
	return s.blocks[i]
}

// maskHead returns the start of block, or the zero value if block is nil.
func (x *Extractor) maskHead(block *rawBlock) secrets.Masked {
	if block == nil {
		return secrets.Masked{}
	}
	return x.maskSpan(block, x.headSpan(block, relatedBlockRunes), trailingEllipsis)
}

// maskTail returns the end of block, or the zero value if block is nil.
func (x *Extractor) maskTail(block *rawBlock) secrets.Masked {
	if block == nil {
		return secrets.Masked{}
	}
	return x.maskSpan(block, x.tailSpan(block, relatedBlockRunes), leadingEllipsis)
}
