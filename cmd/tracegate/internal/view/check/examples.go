package checkview

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/detectors"
)

type exampleGroup struct {
	heading string
	lines   []string
}

// groupExamples returns the first few matching and non-matching examples of c. The others exist for
// the tests.
func groupExamples(c *detectors.Check) []exampleGroup {
	const maxExamples = 3
	match, noMatch := c.Examples()
	groups := []exampleGroup{
		{"Matches", formatExamples(match[:min(len(match), maxExamples)])},
		{"Does not match", formatExamples(noMatch[:min(len(noMatch), maxExamples)])},
	}
	return slices.DeleteFunc(groups, func(g exampleGroup) bool { return len(g.lines) == 0 })
}

func formatExamples(examples []detectors.Example) []string {
	var lines []string
	for _, example := range examples {
		lines = append(lines, formatExample(example))
	}
	return lines
}

// formatExample returns example on one line, with each text truncated.
func formatExample(example detectors.Example) string {
	const maxRunes = 110
	var parts []string
	addPart := func(label, text string) {
		if runes := []rune(text); len(runes) > maxRunes {
			text = string(runes[:maxRunes]) + "…"
		}
		if text != "" {
			parts = append(parts, label+": "+render.Escape(text))
		}
	}
	addPart("task", example.Task)
	addPart("user", example.Prompt)
	addPart("trace", example.About)
	for _, step := range example.Steps {
		addPart("agent", step.Message)
		var values []string
		for i := 1; i < len(step.Arguments); i += 2 {
			values = append(values, step.Arguments[i])
		}
		addPart(step.Tool, strings.Join(values, " "))
		addPart("result", step.Result)
	}
	return strings.Join(parts, " → ")
}
