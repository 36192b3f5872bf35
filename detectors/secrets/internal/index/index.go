// Package index finds learned values in text. Each value expands to its variants, and two n-gram indexes
// find the variants at a cost that does not grow with their number.
package index

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/decode"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// A Label is the kind and class of a learned value.
type Label struct {
	Kind  string
	Class finding.Class
}

// An Index finds the variants of a set of values. It is safe for concurrent use.
type Index struct {
	variants []variant
	long     longIndex
	short    shortIndex

	hasUnanchoredValue bool // JSON escapes can hide every byte of some value
}

// New returns an index of the keys of labels, which are canonical values.
func New(labels map[string]Label) *Index {
	x := new(Index)
	// Longest first, so that a fragment is attributed to the whole value rather than to a truncated copy.
	for _, value := range slices.SortedFunc(maps.Keys(labels), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		label := labels[value]
		x.variants = append(x.variants, buildVariants(value, label)...)
		if password := decode.Base64Password(value); password != "" && finding.IsGenericKind(label.Kind) {
			x.variants = append(x.variants, buildVariants(password, label)...)
		}
	}
	for _, v := range x.variants {
		anchors, ok := v.buildAnchors()
		x.variants, x.hasUnanchoredValue = append(x.variants, anchors...), x.hasUnanchoredValue || !ok
	}
	x.long, x.short = newLongIndex(x.variants), newShortIndex(x.variants)
	return x
}

// IsEmpty reports whether the index can find nothing.
func (x *Index) IsEmpty() bool { return len(x.variants) == 0 }

// Variants yields the text and label of each variant that Find searches for.
func (x *Index) Variants() iter.Seq2[string, Label] {
	return func(yield func(string, Label) bool) {
		for _, v := range x.variants {
			if !v.isAnchor && !yield(v.text, v.label) {
				return
			}
		}
	}
}

// Find returns the variants, and the long fragments of random ones, in text. It decodes nothing. Findings
// may overlap and are not sorted.
func (x *Index) Find(text string) (findings []finding.Finding) {
	addFinding := func(v *variant, span match.Span) {
		if v.isAnchor || v.wholeWord && !lex.IsWholeWord(text, span) {
			return
		}
		if !finding.IsInsideMask(text, span.Start) {
			findings = append(findings, finding.Finding{Span: span, Kind: v.label.Kind, Class: v.label.Class, Value: v.value})
		}
	}
	x.long.searchWindow(text, match.Span{End: len(text)}, addFinding)
	x.short.searchWindow(text, match.Span{End: len(text)}, addFinding)
	return findings
}

// AppendCandidates appends the spans of undecoded JSON, in and next to the sorted spans near, at which a
// string may contain a value. It misses only escapes of bytes for which IsCommonlyEscaped is false.
func (x *Index) AppendCandidates(candidates []match.Span, rawJSON string, near ...match.Span) []match.Span {
	if x.hasUnanchoredValue {
		return append(candidates, match.Span{End: len(rawJSON)})
	}
	margin := max(x.short.maxLen, 2*lex.MinFragmentLen)
	for i := 0; i < len(near); {
		window := match.Span{Start: max(near[i].Start-margin, 0)}
		for first := i; i < len(near) && (i == first || near[i].Start-margin <= window.End); i++ {
			window.End = max(window.End, min(near[i].End+margin, len(rawJSON)))
		}
		x.long.searchWindow(rawJSON, window, func(_ *variant, span match.Span) { candidates = append(candidates, span) })
		x.short.searchWindow(rawJSON, window, func(v *variant, span match.Span) {
			if v.fitsRawContext(rawJSON, span) {
				candidates = append(candidates, span)
			}
		})
	}
	return candidates
}
