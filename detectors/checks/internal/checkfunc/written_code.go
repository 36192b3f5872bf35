package checkfunc

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
)

// maxLookBehindBytes bounds the search for the start of a line or a hunk.
const maxLookBehindBytes = 8 << 10

// descriptiveKeys are the tool arguments that describe a call or contain a search pattern.
var descriptiveKeys = match.NewSet("description explanation justification instruction summary title pattern regex glob plan prompt")

// IsCode reports whether span is in code that runs or that is written to a file. A comment line is
// not, nor is text that a patch removes or leaves unchanged.
func IsCode(t *detectors.Text, span match.Span) bool {
	if t.Channel == channel.Payload {
		if t.Kind&(action.WriteTool|action.OtherTool|action.CodeTool) == 0 || descriptiveKeys[t.Key] {
			return false
		}
	} else if role := t.RoleAt(span); role != action.RoleExecuted && role != action.RoleSaved {
		return false
	}
	before := t.Text[max(span.Start-maxLookBehindBytes, 0):span.Start]
	return !endsInCommentLine(before) && !endsInOldPatchText(before)
}

func endsInCommentLine(text string) bool {
	line := strings.TrimLeft(text[strings.LastIndexByte(text, '\n')+1:], "+ \t")
	return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "// ") || strings.HasPrefix(line, "/// ")
}

// endsInOldPatchText reports whether text ends in a removed line or a context line of a hunk, or in
// the first half of a SEARCH/REPLACE block.
func endsInOldPatchText(text string) bool {
	if _, block, found := strings.CutLast(text, "<<<<<<< SEARCH\n"); found && !strings.Contains("\n"+block, "\n=======") {
		return true
	}
	text, line, hasEarlierLine := strings.CutLast(text, "\n")
	if !strings.HasPrefix(line, "-") && !strings.HasPrefix(line, " ") {
		return false
	}
	for hasEarlierLine {
		start := strings.LastIndexByte(text, '\n') + 1
		text, line, hasEarlierLine = text[:max(start-1, 0)], text[start:], start > 0
		if line != "" && strings.IndexByte("+- ", line[0]) < 0 {
			return strings.HasPrefix(line, "@@") || strings.HasPrefix(line, "*** Update File: ")
		}
	}
	return false
}

// nonCodeExtensions are those of documentation and of ignore lists.
var nonCodeExtensions = match.NewSet(".md .markdown .rst .adoc .gitignore .dockerignore .npmignore .gitattributes")

// IsNewCode is like [IsCode], but excludes documentation, and a line that an edit leaves unchanged.
func IsNewCode(p *detectors.Pass, t *detectors.Text, span match.Span) bool {
	if !IsCode(t, span) {
		return false
	}
	file := FindWrittenFile(p, t, span)
	if file == nil {
		return true
	}
	isUnchanged := file.ReplacedText != "" && strings.Contains(file.ReplacedText, ExtractLine(t, span))
	return !isUnchanged && !nonCodeExtensions[path.Ext(file.Path)]
}

// ExtractLine returns the line that contains span, up to 200 bytes on either side, without
// surrounding white space.
func ExtractLine(t *detectors.Text, span match.Span) string {
	const maxContextBytes = 200
	before := t.Text[max(span.Start-maxContextBytes, 0):span.Start]
	after, _, _ := strings.Cut(Truncate(t.Text[span.End:], maxContextBytes), "\n")
	start := span.Start - len(before) + strings.LastIndexByte(before, '\n') + 1
	return strings.TrimSpace(t.Text[start : span.End+len(after)])
}

// FindWrittenFile returns the write of the current call that stores span, or nil.
func FindWrittenFile(p *detectors.Pass, t *detectors.Text, span match.Span) *action.File {
	if p.Call() == nil {
		return nil
	}
	for _, file := range slices.Backward(p.Call().Files) {
		if file.Op != action.Write || file.Content == nil || file.Content.Field != t.Field {
			continue
		}
		// The content of a file in a patch has the site of its header, which precedes the text.
		followsPatchHeader := file.Content.Site == file.Site && file.Start <= span.Start
		if followsPatchHeader || file.Content.Contains(span) {
			return file
		}
	}
	return nil
}
