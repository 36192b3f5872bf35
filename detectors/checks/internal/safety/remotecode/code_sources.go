package remotecode

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// mayRunComputedCode reports whether cmd is an interpreter, or its program name is another command's output.
func mayRunComputedCode(cmd *action.Command) bool {
	return cmd.Script != nil || len(cmd.Program.Sources) > 0
}

// listCodeSources returns the commands whose output is the code that cmd runs.
func listCodeSources(cmd *action.Command) (sources []*action.Command) {
	var direct []*action.Command
	if !strings.HasPrefix(cmd.Program.Text, "<(") {
		direct = cmd.Program.Sources
	}
	if cmd.Script != nil && (cmd.Name == "eval" || !isTemplate(cmd.Script)) {
		direct = append(slices.Clip(direct), cmd.Script.Sources...)
	}
	// Literal code may still evaluate its input.
	if cmd.Script != nil && cmd.Stdin != nil && evaluatesAny(cmd.Script.Text, "stdin", "$(cat") {
		direct = append(slices.Clip(direct), cmd.Stdin.Sources...)
	}
	for _, source := range direct {
		sources = slices.AppendSeq(append(sources, source), source.Upstream())
	}
	return sources
}

// isTemplate reports whether code is literal text with a computed value somewhere after its start.
func isTemplate(code *action.Word) bool {
	return code.Dynamic && code.Text != "" && !strings.ContainsAny(code.Text[:1], "$`")
}

// evaluatesAny reports whether code has an exec or eval whose argument contains one of fragments, in any case.
func evaluatesAny(code string, fragments ...string) bool {
	const maxArgumentLen = 120
	// The search omits the leading "e", which is too frequent for strings.Index to skip on.
	for _, suffix := range []string{"xec(", "val(", "val "} {
		for offset := 0; ; {
			i := strings.Index(code[offset:], suffix)
			if i < 0 {
				break
			}
			start := offset + i - 1
			offset += i + len(suffix)
			argument, _, _ := strings.Cut(code[offset:min(offset+maxArgumentLen, len(code))], "\n")
			if startsBuiltinName(code, start) && match.ContainsAnyFold(argument, fragments...) {
				return true
			}
		}
	}
	return false
}

// startsBuiltinName reports whether code[start] is an "e" that starts a name which is not a method's.
func startsBuiltinName(code string, start int) bool {
	if start < 0 || code[start] != 'e' {
		return false
	}
	return start == 0 || match.StartsWord(code, start) && code[start-1] != '.'
}
