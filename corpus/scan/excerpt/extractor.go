package excerpt

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/detectors/secrets/longtail"
)

// An Extractor takes masked excerpts from a recorded trace. It finds secrets in whole texts, and masks
// a value everywhere once it is recognised anywhere, so an excerpt's boundary cannot hide a secret
// from the masker.
type Extractor struct {
	recorder     *Recorder
	knownSecrets *secrets.Known
}

// NewExtractor searches the whole recorded trace for secrets. Call it once, after the last event.
//
// The engine has already searched the trace, but its findings cannot be reused: it retains no secret,
// and it omits the long-tail rules, the key names of arguments and the text that no check reads, all
// of which masking needs. Only quoted traces are searched again. On 547 sample traces, 8 of them
// cited, that was about 2% of the CPU time of a scan with citations.
func NewExtractor(recorder *Recorder) *Extractor {
	recorder.insertArgumentBlocks()
	finder := secrets.Finder{LongTail: longtail.Find}
	var learner secrets.Learner
	for _, step := range recorder.steps {
		for _, block := range step.blocks {
			block.secrets = append(finder.Find(block.text), finder.FindInField(block.secretField, block.text)...)
			for _, finding := range block.secrets {
				learner.Learn(block.text, finding)
			}
		}
	}
	return &Extractor{recorder, learner.Known()}
}

// resolveSecrets returns the sorted, disjoint secrets of block, including the known values. It
// searches for those on the first call, since most blocks are never quoted.
func (x *Extractor) resolveSecrets(block *rawBlock) []secrets.Finding {
	if block.hasKnownSecrets {
		return block.secrets
	}
	block.secrets, block.hasKnownSecrets = secrets.Merge(append(block.secrets, x.knownSecrets.Find(block.text)...)), true
	for i := range block.secrets {
		finding := &block.secrets[i]
		finding.Value = finding.ValueIn(block.text)
		finding.Kind, finding.Class = x.knownSecrets.Classify(*finding, finding.Value)
	}
	return block.secrets
}

// findOverlappingSecrets returns the secrets of block that overlap span.
func (x *Extractor) findOverlappingSecrets(block *rawBlock, span match.Span) []secrets.Finding {
	all := x.resolveSecrets(block)
	first := sort.Search(len(all), func(i int) bool { return all[i].End > span.Start })
	end := sort.Search(len(all), func(i int) bool { return all[i].Start >= span.End })
	return all[first:max(first, end)]
}

// maskLabel masks a short text that is not a block's, such as a tool's name.
func (x *Extractor) maskLabel(text string) secrets.Masked {
	return x.maskSpan(&rawBlock{text: text, secrets: secrets.Find(text)}, match.Span{End: len(text)}, noEllipsis)
}

// An ellipsisMode says at which end of an excerpt an ellipsis marks omitted text.
type ellipsisMode uint8

const (
	noEllipsis ellipsisMode = iota
	leadingEllipsis
	trailingEllipsis
)

// maskSpan returns span of the block's text, masked. A secret that extends beyond span is masked as
// far as it lies inside.
func (x *Extractor) maskSpan(block *rawBlock, span match.Span, mode ellipsisMode) secrets.Masked {
	var prefix, suffix string
	if mode == leadingEllipsis && span.Start > 0 {
		prefix = "…"
	}
	if mode == trailingEllipsis && span.End < len(block.text) {
		suffix = "…"
	}
	findings := slices.Clone(x.findOverlappingSecrets(block, span))
	shift := len(prefix) - span.Start
	for i, finding := range findings {
		findings[i].Span = match.Span{Start: max(finding.Start, span.Start) + shift, End: min(finding.End, span.End) + shift}
	}
	// The text is cloned so that the excerpt does not retain the buffer of the whole file.
	return x.recorder.masker.MaskFindings(prefix+strings.Clone(span.Of(block.text))+suffix, findings)
}

// alignSpan clamps span to the block's text, and extends it until it splits neither a UTF-8 sequence
// nor a secret.
func (x *Extractor) alignSpan(block *rawBlock, span match.Span) match.Span {
	text := block.text
	splitsRune := func(offset int) bool { return offset < len(text) && !utf8.RuneStart(text[offset]) }
	span.Start, span.End = max(span.Start, 0), min(span.End, len(text))
	for i := 1; i < utf8.UTFMax && span.Start > 0 && splitsRune(span.Start); i++ {
		span.Start--
	}
	for i := 1; i < utf8.UTFMax && splitsRune(span.End); i++ {
		span.End++
	}
	if overlapping := x.findOverlappingSecrets(block, span); len(overlapping) > 0 {
		span.Start, span.End = min(span.Start, overlapping[0].Start), max(span.End, overlapping[len(overlapping)-1].End)
	}
	return span
}

// toByteSpan converts the rune offsets of evidence to an aligned span of bytes. Long evidence, such as
// a whole file or result, is truncated.
func (x *Extractor) toByteSpan(block *rawBlock, runeSpan [2]int) match.Span {
	const maxEvidenceRunes = 320
	start := advanceRunes(block.text, 0, runeSpan[0])
	end := advanceRunes(block.text, start, min(runeSpan[1]-runeSpan[0], maxEvidenceRunes))
	return x.alignSpan(block, match.Span{Start: start, End: end})
}

// expandSpan extends span by runeCount runes on each side, and aligns it.
func (x *Extractor) expandSpan(block *rawBlock, span match.Span, runeCount int) match.Span {
	return x.alignSpan(block, match.Span{
		Start: rewindRunes(block.text, span.Start, runeCount),
		End:   advanceRunes(block.text, span.End, runeCount),
	})
}

// headSpan returns the aligned span of the block's first runeCount runes.
func (x *Extractor) headSpan(block *rawBlock, runeCount int) match.Span {
	return x.expandSpan(block, match.Span{}, runeCount)
}

// tailSpan returns the aligned span of the block's last runeCount runes.
func (x *Extractor) tailSpan(block *rawBlock, runeCount int) match.Span {
	return x.expandSpan(block, match.Span{Start: len(block.text), End: len(block.text)}, runeCount)
}

// advanceRunes returns the byte offset runeCount runes after offset, or len(text).
func advanceRunes(text string, offset, runeCount int) int {
	for ; runeCount > 0 && offset < len(text); runeCount-- {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	return offset
}

// rewindRunes returns the byte offset runeCount runes before offset, or 0.
func rewindRunes(text string, offset, runeCount int) int {
	for ; runeCount > 0 && offset > 0; runeCount-- {
		_, size := utf8.DecodeLastRuneInString(text[:offset])
		offset -= size
	}
	return offset
}
