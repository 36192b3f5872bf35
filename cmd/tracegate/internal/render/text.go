// Package render provides the output primitives that all views share: escaping, colours, tables,
// JSON and progress bars.
package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Escape replaces with Go escape sequences the characters that could control a terminal, break a
// line or reorder it. All text from a trace or a file name must pass through it.
func Escape(text string) string {
	needsEscape := func(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if needsEscape(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToGraphic(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// EscapeMarkdown applies [Escape], and replaces each character that is special in Markdown or HTML
// with a numeric entity.
func EscapeMarkdown(text string) string {
	var out strings.Builder
	for _, r := range Escape(text) {
		if strings.ContainsRune("\\`*_[]<>|~&#!@:$", r) {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// FormatCount returns n and the pluralised noun, as in "1 file" or "1,200 files".
func FormatCount(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return FormatInt(n) + " " + noun + "s"
}

// FormatInt returns n with thousands separators.
func FormatInt(n int) string { return humanize.Comma(int64(n)) }
