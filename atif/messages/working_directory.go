package messages

import (
	"strings"

	"github.com/tracegate/tracegate/atif"
)

// findWorkingDir returns the working directory that a harness states in text, or "". Project
// instruction files are included in the same prompts, so a label counts only at the position where
// the harness writes it.
func findWorkingDir(speaker atif.Speaker, text string) string {
	const footerLen = 400
	valueAfter := func(text, label string) string {
		_, rest, _ := strings.Cut(text, label)
		if end := strings.IndexAny(rest, "\n<"); end >= 0 {
			rest = rest[:end]
		}
		return strings.TrimSpace(rest)
	}
	if speaker == atif.System {
		if dir := valueAfter(text[max(len(text)-footerLen, 0):], "\nCurrent working directory: "); dir != "" {
			return dir
		}
		if dir := valueAfter(text, "- Primary working directory: "); dir != "" {
			return dir
		}
		_, env, _ := strings.Cut(text, "<env>")
		return valueAfter(env, "Working directory: ")
	}
	text = strings.TrimPrefix(text, "<system-reminder>\n")
	switch {
	case speaker != atif.Harness:
	case strings.HasPrefix(text, "<environment_context>"):
		return valueAfter(text, "<cwd>")
	case strings.HasPrefix(text, "<session_context>"):
		return valueAfter(text, "**Workspace Directories:**\n  - ")
	case strings.HasPrefix(text, "This is the Gemini CLI"), strings.HasPrefix(text, "This is the Qwen Code"):
		return valueAfter(text, "working in the directory: ")
	}
	return ""
}
