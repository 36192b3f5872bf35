// Package gateview formats the gate's decisions: journal entries, allowances and replay reports.
package gateview

import (
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
)

var verdictStyles = map[string]render.Style{"allow": render.Green, "warn": render.Cyan, "ask": render.Yellow, "block": render.Red}

// FormatVerdict returns the name of a verdict in its colour.
func FormatVerdict(palette render.Palette, name string) string {
	return palette.Paint(verdictStyles[name], render.Escape(name))
}

// FormatPaddedVerdict is [FormatVerdict] padded to the width of the longest verdict.
func FormatPaddedVerdict(palette render.Palette, name string) string {
	return FormatVerdict(palette, name) + strings.Repeat(" ", max(len("block")-len(name), 0))
}

// SummarizeArguments returns the primary value of a call's masked JSON arguments, such as its
// command or path, as one escaped line of at most width characters.
func SummarizeArguments(arguments string, width int) string {
	v, _ := rawjson.Parse(arguments) // truncated JSON is shown as it is
	if primary := v.First("command", "cmd", "file_path", "path", "url", "code", "input"); primary.Exists() {
		v = primary
	}
	switch v.Kind() {
	case rawjson.String:
		arguments = v.Str()
	case rawjson.Array:
		arguments = v.Raw()
	}
	return truncate(render.Escape(strings.Join(strings.Fields(arguments), " ")), width)
}

func truncate(text string, width int) string {
	if len([]rune(text)) <= width {
		return text
	}
	return fmt.Sprintf("%.*s…", width-1, text)
}
