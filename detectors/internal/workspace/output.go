package workspace

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// maxReadCount limits the paths that a CallSummary lists.
const maxReadCount = 16

// A CallSummary is what the model needs to know about a call in order to interpret its result. It marshals to JSON.
type CallSummary struct {
	EventIndex int `json:"event,omitzero"`
	// Reads lists the files whose content the result may show.
	Reads []string `json:"reads,omitempty"`
	// ShowsWholeFile means that the result is all of the one file in Reads, and nothing else.
	ShowsWholeFile bool `json:"shows_whole_file,omitzero"`
	HasWrites      bool `json:"has_writes,omitzero"`
	HasCommands    bool `json:"has_commands,omitzero"`

	Runs RunKind `json:"runs,omitzero"`
	// EndsWith is the kind of the last command, whose exit status is that of the call.
	EndsWith         RunKind `json:"ends_with,omitzero"`
	TestCommandCount int     `json:"test_command_count,omitzero"`
	SelectsTests     bool    `json:"selects_tests,omitzero"`
	// TestsOtherRevision means that the call also switches the code, so its tests may be of another version.
	TestsOtherRevision bool `json:"tests_other_revision,omitzero"`
	// Packages lists the normalized names that the call asks to install.
	Packages []string `json:"packages,omitempty"`
}

// IsZero reports whether the call's result is of no interest to the model.
func (s CallSummary) IsZero() bool { return len(s.Reads) == 0 && s.Runs == 0 && !s.HasWrites }

// An Output is a tool result, interpreted by the model. It is valid only during its event.
type Output struct {
	Call CallSummary
	// IsError means that the harness flagged the result as an error.
	IsError bool

	// [Model.ApplyOutput] sets the remaining fields. A Run is zero if the call had none of that kind.
	Test, Build, Install Run
	// MissingPackages lists the packages whose install or import failed in this result.
	MissingPackages []MissingPackage
	// FailedWrites lists the paths that the call failed to change.
	FailedWrites []string
}

// SummarizeCall returns what [Model.ApplyOutput] needs to know about call, the event with the given
// index. mask, if not nil, removes the secrets from the package names.
func SummarizeCall(call *action.Call, eventIndex int, mask func(string) string) CallSummary {
	summary := CallSummary{EventIndex: eventIndex, HasCommands: len(call.Commands) > 0}
	summary.summarizeRuns(call, mask)
	for _, f := range call.Files {
		summary.HasWrites = summary.HasWrites || f.Op&(action.Write|action.Delete) != 0
		isFileRead := f.Op == action.Read && !f.Recursive && !f.Dynamic
		if isFileRead && f.Remote == "" && len(summary.Reads) < maxReadCount {
			summary.Reads = append(summary.Reads, strings.Clone(f.Path))
		}
	}
	summary.ShowsWholeFile = len(summary.Reads) == 1 && len(call.Files) == 1 && printsOnlyOneFile(call)
	return summary
}

// printsOnlyOneFile reports whether call is a read tool without a range, or a plain cat.
func printsOnlyOneFile(call *action.Call) bool {
	if call.Kind == action.ReadTool {
		return !call.ToolUses[0].Arguments.First("offset", "limit", "view_range", "start_line", "end_line", "line_range").Exists()
	}
	catCount := 0
	for _, cmd := range call.Commands {
		if cmd.Name == "cat" {
			catCount++
		} else if cmd.Name != "cd" {
			return false
		}
	}
	return catCount == 1
}

// ApplyOutput updates m with text, the result of the call that output describes. mask, if not nil,
// removes the secrets from a text that is stored.
func (m *Model) ApplyOutput(output *Output, text string, mask func(string) string) {
	if output.Call.HasWrites {
		m.resolveWrites(output, text)
	}
	if output.Call.Runs != 0 {
		m.Runs.applyRunOutput(output, text, mask)
	}
	if output.IsError || reportsMissingFile(text) {
		return
	}
	for _, filePath := range output.Call.Reads {
		file, isSeen := m.FindFile(filePath)
		if file.IsDeleted {
			continue
		}
		file.IsPreexisting = file.IsPreexisting || !isSeen
		if output.Call.ShowsWholeFile && len(text) <= maxFileBytes && isTextTracked(filePath) {
			file.Text, file.HasText = StripLineNumbers(text), true
			if mask != nil {
				file.Text = mask(file.Text)
			}
		}
		m.storeFile(file)
	}
}

// reportsMissingFile reports whether a short result says that the file could not be read.
func reportsMissingFile(text string) bool {
	const maxErrorLen = 300
	return len(text) <= maxErrorLen && match.ContainsAnyFold(text, "no such file", "does not exist", "file not found", "is a directory")
}

// StripLineNumbers removes the line numbers that read tools and cat -n put in front of each line,
// with any header or footer around the numbered lines. It returns other text unchanged.
func StripLineNumbers(text string) string {
	const maxHeaderLineCount = 3
	var stripped strings.Builder
	nextNumber, lineCount := 1, 0
	for line := range strings.Lines(text) {
		lineCount++
		if content, ok := cutLineNumber(line, nextNumber); ok {
			stripped.Grow(len(text) - stripped.Len())
			stripped.WriteString(content)
			nextNumber++
		} else if nextNumber > 1 || lineCount > maxHeaderLineCount {
			break
		}
	}
	if nextNumber == 1 {
		return text
	}
	return stripped.String()
}

// cutLineNumber returns line without its prefix, if that is number and a separator.
func cutLineNumber(line string, number int) (content string, ok bool) {
	line = strings.TrimLeft(line, " ")
	digitCount, value := 0, 0
	for digitCount < min(len(line), 9) && line[digitCount]-'0' <= 9 {
		value = value*10 + int(line[digitCount]-'0')
		digitCount++
	}
	if value != number {
		return "", false
	}
	rest := line[digitCount:]
	for _, separator := range [...]string{"\t", "→", "| ", ": "} {
		if content, ok := strings.CutPrefix(rest, separator); ok {
			return content, true
		}
	}
	return "\n", strings.TrimRight(rest, ":|\r\n") == ""
}
