package action

import (
	"iter"
	"strings"
)

// An Edit is one replacement in a file: a hunk of a patch, a command of a sed script, or an entry
// of an edit tool.
type Edit struct {
	// Old is the text that is replaced, with any context that New repeats. It is "" for an insertion, or
	// if only its position is known. For sed it is the pattern without backslashes and anchors.
	Old string
	New Word

	// transform, if set, computes the file's new text in place of a single literal replacement.
	transform func(text string) (edited string, ok bool)
}

// Apply returns text after the edit. ok is false if the trace does not determine the result.
func (e *Edit) Apply(text string) (edited string, ok bool) {
	if e.transform != nil {
		return e.transform(text)
	}
	prefix, suffix, found := strings.Cut(text, e.Old)
	if e.Old == "" || !found {
		return "", false
	}
	return prefix + e.New.Text + suffix, true
}

// maxEditedBytes bounds the result of a transform, which could otherwise grow exponentially.
const maxEditedBytes = 1 << 20

func newReplaceAllEdit(old string, replacement Word) Edit {
	return Edit{Old: old, New: replacement, transform: func(text string) (string, bool) {
		count := strings.Count(text, old)
		if old == "" || count == 0 || count*len(replacement.Text) > maxEditedBytes {
			return "", false
		}
		return strings.ReplaceAll(text, old, replacement.Text), true
	}}
}

func newAppendEdit(addition Word) Edit {
	return Edit{New: addition, transform: func(text string) (string, bool) { return text + addition.Text, true }}
}

// newInsertEdit returns an edit that inserts addition after the first lineCount lines.
func newInsertEdit(lineCount int, addition Word) Edit {
	return Edit{New: addition, transform: func(text string) (string, bool) {
		offset, remaining := 0, lineCount
		for line := range strings.Lines(text) {
			if remaining == 0 {
				break
			}
			offset, remaining = offset+len(line), remaining-1
		}
		return text[:offset] + strings.TrimSuffix(addition.Text, "\n") + "\n" + text[offset:], remaining == 0
	}}
}

// SplitEdits yields one partial write for each of f.Edits, with the edit as its Content and
// ReplacedText, or f itself if it has none. The edits beyond the first 64 are yielded as one, which
// cannot be applied.
func (f *File) SplitEdits() iter.Seq[*File] {
	const maxEditCount = 64
	return func(yield func(*File) bool) {
		edits := f.Edits
		if len(edits) == 0 {
			yield(f)
			return
		}
		if len(edits) > maxEditCount {
			edits = append(edits[:maxEditCount:maxEditCount], mergeEdits(edits[maxEditCount:]))
		}
		for i := range edits {
			part := *f
			part.Partial, part.Content, part.ReplacedText, part.Edits = true, &edits[i].New, edits[i].Old, edits[i:i+1]
			if !yield(&part) {
				return
			}
		}
	}
}

func mergeEdits(edits []Edit) Edit {
	oldTexts, newTexts := make([]string, len(edits)), make([]string, len(edits))
	merged := Edit{New: edits[0].New, transform: failTransform}
	for i, edit := range edits {
		oldTexts[i], newTexts[i] = edit.Old, edit.New.Text
		merged.New.Dynamic = merged.New.Dynamic || edit.New.Dynamic
	}
	merged.Old, merged.New.Text = strings.Join(oldTexts, "\n"), strings.Join(newTexts, "\n")
	return merged
}

// failTransform is the transform of an edit whose result is unknown.
func failTransform(string) (edited string, ok bool) { return "", false }
