package program

import (
	"slices"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

const maxReplacementCount = 64

// A fileOrigin marks an unknown value as an open file, or as the text of a file after some replacements.
type fileOrigin struct {
	path string
	// isHandle means that the value is the open file. If it is open for writing, effectIndex is the
	// index of that effect, and otherwise -1.
	isHandle     bool
	effectIndex  int
	replacements []Replacement
}

// newFileOrigin returns the origin of the result of the call that had effect, or nil if that is
// neither a file nor its text. effectIndex is -1 if the effect was dropped as a repetition.
func newFileOrigin(effect *Effect, isHandle bool, effectIndex int) *fileOrigin {
	switch {
	case effect.Kind == ReadFile:
		return &fileOrigin{path: effect.Target.Text, isHandle: isHandle, effectIndex: -1}
	case effect.Kind == WriteFile && isHandle:
		return &fileOrigin{path: effect.Target.Text, isHandle: true, effectIndex: effectIndex}
	}
	return nil
}

// callFileMethod models the methods of an open file and of its text. It returns nil for any other method.
func (e *evaluator) callFileMethod(receiver *value, name string, site *callSite) *value {
	origin := receiver.origin
	switch {
	case origin.isHandle && name == "read", !origin.isHandle && (name == "toString" || name == "rstrip" || name == "trimEnd"):
		result := e.callUnknown(site)
		result.origin = &fileOrigin{path: origin.path, replacements: origin.replacements}
		return result
	case origin.isHandle && name == "write" && len(site.positional) == 1:
		e.recordWrite(origin, site)
		return e.callUnknown(site)
	case origin.isHandle && (name == "close" || name == "flush"):
		return e.callUnknown(site)
	case !origin.isHandle && (name == "replace" || name == "replaceAll") && len(site.positional) >= 2:
		replacesAll := name == "replaceAll" || e.language == Python && site.countArguments() == 2
		return e.replaceInFileText(origin, site, Replacement{ReplacesAll: replacesAll})
	}
	return nil
}

// callSubstitution models re.sub on the text of a file. It returns nil for any other call.
func (e *evaluator) callSubstitution(path string, site *callSite) *value {
	if text := site.getPositional(2); path == "re.sub" && text != nil && text.origin != nil {
		return e.replaceInFileText(text.origin, site, Replacement{IsPattern: true})
	}
	return nil
}

// replaceInFileText returns the result of a call whose first two arguments are the old and the new text.
func (e *evaluator) replaceInFileText(origin *fileOrigin, site *callSite, replacement Replacement) *value {
	result := e.callUnknown(site)
	if len(origin.replacements) == maxReplacementCount {
		return result
	}
	replacement.Old, replacement.New = e.renderText(site, site.positional[0]), e.renderText(site, site.positional[1])
	result.origin = &fileOrigin{path: origin.path, replacements: append(slices.Clip(origin.replacements), replacement)}
	return result
}

// trackAppend returns result, the value of an operation on left and right. If that appends text to the
// text of a file, the value has the file as its origin.
func (e *evaluator) trackAppend(result, left *value, right argument) *value {
	origin := left.origin
	if origin == nil || origin.isHandle || result.kind != kindConcat || !right.value.isText() || len(origin.replacements) == maxReplacementCount {
		return result
	}
	appended := Replacement{New: e.renderText(&callSite{}, right), IsAppend: true}
	tracked := *result
	tracked.origin = &fileOrigin{path: origin.path, replacements: append(slices.Clip(origin.replacements), appended)}
	return &tracked
}

// renderText returns the text of a string argument. For any other value it is empty and dynamic.
func (e *evaluator) renderText(site *callSite, a argument) Argument {
	rendered := Argument{IsDynamic: true}
	if a.value.isText() {
		rendered = (&renderer{evaluator: e}).renderPayload(a.value)
	}
	rendered.Span = e.locate(site, a.node)
	return rendered
}

// recordWrite adds the argument of handle.write to the effect that opened the file.
func (e *evaluator) recordWrite(handle *fileOrigin, site *callSite) {
	if handle.effectIndex < 0 {
		return
	}
	effect, written := &e.result.Effects[handle.effectIndex], site.positional[0]
	if effect.Replacements = listReplacements(written.value, handle.path); effect.Replacements != nil && !written.value.isText() {
		return
	}
	text, content := e.renderText(site, written), &effect.Content
	if content.Span == (syntax.Span{}) {
		content.Span = text.Span
	}
	content.IsDynamic = content.IsDynamic || text.IsDynamic || e.isSecondPass
	if e.spend(len(content.Text) / bytesPerStep) {
		content.Text += text.Text
	}
	e.contentWriteCount++
}

// escapeHandle records that code which the evaluator cannot follow may write to an open file.
func (e *evaluator) escapeHandle(origin *fileOrigin) {
	if origin != nil && origin.isHandle && origin.effectIndex >= 0 {
		e.result.Effects[origin.effectIndex].Content.IsDynamic = true
	}
}

// listReplacements returns the replacements that lead from the text of the file at path to
// content, or nil if content has another origin.
func listReplacements(content *value, path string) []Replacement {
	if content == nil {
		return nil
	}
	for _, alternative := range slices.Backward(content.getAlternatives()) {
		if origin := alternative.origin; origin != nil && origin.path == path {
			return origin.replacements
		}
	}
	return nil
}
