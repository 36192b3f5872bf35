package scrub

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

var (
	errStructureChanged = errors.New("masking would change the JSON structure of this record, so the file has no copy; please report this")
	errSecretRemains    = errors.New("a secret remains after masking, so the file has no copy; please report this")
)

// applyAndVerify returns the final text of unit. It parses and searches a changed unit again, and masks it
// further if necessary, until a second scrub would change nothing.
func (w *walker) applyAndVerify(unit *textUnit) (string, error) {
	const maxRounds = 4
	if !unit.hasChanges() {
		return unit.text, nil
	}
	s := w.scrubber
	verifier := walker{scrubber: s, pass: w.pass, result: w.result, counts: &Counts{}, keyCache: w.keyCache}
	var redactions []redaction
	for range maxRounds {
		edits := w.collectEdits(unit)
		edited := &textUnit{line: unit.line, text: applyEdits(unit.text, edits)}
		redactions = s.appendRedactions(redactions, unit, edits)
		if unit.value.Exists() {
			var err error
			if edited.value, err = parseRecord(edited.text, s.options.Limits); err != nil || !unit.hasSameStructure(unit.value, edited.value) {
				return "", errStructureChanged
			}
		}
		// All other bytes are copied from ranges that had no candidate for a learned value.
		forRules, forLearned := mapEditedSpans(edits, unit.candidates)
		edited.candidates = newScanRanges(s.known.AppendCandidates(nil, edited.text, forLearned...))
		verifier.ranges = newScanRanges(append(forRules, edited.candidates...))
		verifier.walkUnit(edited)
		if !edited.hasChanges() {
			s.recordRedactions(&w.result.stats, redactions, edited.text)
			return edited.text, nil
		}
		unit = edited
	}
	return "", errSecretRemains
}

// parseRecord is rawjson.Parse that allows the nesting depth in limits.
func parseRecord(text string, limits rawjson.Limits) (rawjson.Value, error) {
	value, err := rawjson.Parse(text)
	if errors.Is(err, rawjson.ErrTooDeep) && limits.Depth > rawjson.DefaultMaxDepth {
		record, err := rawjson.NewReader(strings.NewReader(text), int64(len(text)), limits).Next()
		return record.Value, err
	}
	return value, err
}

// hasSameStructure compares original, a value in u, with its edited form. Only strings, and the values in
// u.replacements, may differ.
func (u *textUnit) hasSameStructure(original, edited rawjson.Value) bool {
	areStrings := original.Kind() == rawjson.String && edited.Kind() == rawjson.String
	if areStrings || original.Raw() == edited.Raw() || u.isReplaced(original) {
		return true
	}
	if original.Kind() != edited.Kind() || original.Kind() < rawjson.Array {
		return false
	}
	var buffer [16]rawjson.Value
	editedChildren := slices.AppendSeq(buffer[:0], iterateChildren(edited))
	for child := range iterateChildren(original) {
		if len(editedChildren) == 0 || !u.hasSameStructure(child, editedChildren[0]) {
			return false
		}
		editedChildren = editedChildren[1:]
	}
	return len(editedChildren) == 0
}

// isReplaced reports whether value is in u.replacements, which must be sorted.
func (u *textUnit) isReplaced(value rawjson.Value) bool {
	_, ok := slices.BinarySearchFunc(u.replacements, u.locateValue(value).Start, func(e edit, start int) int { return e.Start - start })
	return ok
}

// iterateChildren yields the items of an array or the member values of an object.
func iterateChildren(value rawjson.Value) iter.Seq[rawjson.Value] {
	return func(yield func(rawjson.Value) bool) {
		for _, item := range value.Items() {
			if !yield(item) {
				return
			}
		}
		for _, member := range value.Members() {
			if !yield(member) {
				return
			}
		}
	}
}
