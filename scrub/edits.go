package scrub

import (
	"math"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// An edit replaces a span with text.
type edit struct {
	match.Span
	text    string
	finding secrets.Finding // set if text is a mask
}

// A redaction is one mask in a copy.
type redaction struct {
	finding secrets.Finding
	line    int
}

// collectEdits returns all changes of unit, which must have some, as sorted and disjoint edits. It also sorts
// unit.replacements.
func (w *walker) collectEdits(unit *textUnit) []edit {
	compareStarts := func(a, b edit) int { return a.Start - b.Start }
	slices.SortFunc(unit.replacements, compareStarts)
	edits := append(make([]edit, 0, len(unit.replacements)+len(unit.findings)), unit.replacements...)
	for _, f := range secrets.Merge(unit.findings) {
		if f.Class == secrets.Media {
			w.counts.MediaDropped++
			edits = append(edits, edit{Span: f.Span, text: formatMediaPlaceholder(f.Kind)})
		} else {
			edits = append(edits, edit{f.Span, w.result.stats.findOrAddValue(w.scrubber.options.Masker, f).summary.Mask, f})
		}
	}
	slices.SortStableFunc(edits, compareStarts)
	w.result.stats.hasEdits = true
	disjoint := edits[:1]
	for _, e := range edits[1:] {
		if e.Start >= disjoint[len(disjoint)-1].End { // otherwise it is inside a value that is replaced whole
			disjoint = append(disjoint, e)
		}
	}
	return disjoint
}

// applyEdits returns text with sorted, disjoint edits applied.
func applyEdits(text string, edits []edit) string {
	parts, copied := make([]string, 0, 2*len(edits)+1), 0
	for _, e := range edits {
		parts, copied = append(parts, text[copied:e.Start], e.text), e.End
	}
	return strings.Join(append(parts, text[copied:]), "")
}

// appendRedactions appends a redaction for each edit of unit that inserts a mask.
func (s *scrubber) appendRedactions(redactions []redaction, unit *textUnit, edits []edit) []redaction {
	redactions = slices.Grow(redactions, len(edits))
	counted, line := 0, unit.line
	for _, e := range edits {
		if s.options.RecordOccurrences {
			counted, line = e.Start, line+strings.Count(unit.text[counted:e.Start], "\n")
		}
		if e.finding.Class != 0 {
			redactions = append(redactions, redaction{e.finding, line})
		}
	}
	return redactions
}

// mapEditedSpans returns two sorted lists of spans in the edited text. forRules has the edits that may expose
// something new to the rules. forLearned has all edits and the remaining parts of candidates.
func mapEditedSpans(edits []edit, candidates scanRanges) (forRules, forLearned []match.Span) {
	forLearned = make([]match.Span, 0, len(edits)+len(candidates))
	mapped, shift := 0, 0
	mapCandidatesUpTo := func(end int) {
		for _, span := range candidates.sliceRelative(mapped, end-mapped) {
			forLearned = append(forLearned, match.Span{Start: mapped + shift + span.Start, End: mapped + shift + span.End})
		}
	}
	for _, e := range edits {
		mapCandidatesUpTo(e.Start)
		span := match.Span{Start: e.Start + shift, End: e.Start + shift + len(e.text)}
		forLearned = append(forLearned, span)
		// Replacing one word with another exposes nothing, but a mask inside base64 splits it in two.
		if isVerbatimUserName := e.finding.Kind == secrets.KindUser && e.End-e.Start == len(e.finding.Value); !isVerbatimUserName {
			forRules = append(forRules, span)
		}
		mapped, shift = e.End, span.End-e.End
	}
	mapCandidatesUpTo(math.MaxInt)
	return forRules, forLearned
}
