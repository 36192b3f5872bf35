package wire

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// parseTextCalls returns the calls in text that a harness with the declared tools would execute.
// With no tools, any name is accepted.
func parseTextCalls(text string, tools []string) []Call {
	text = normalizeTagSpacing(text)
	isDeclared := func(name string) bool { return len(tools) == 0 || slices.Contains(tools, name) }
	hasInvoke := strings.Contains(text, "<invoke name=")
	var calls []Call
	parsedTagCount := 0
	for _, call := range atif.ParseTaggedCalls(text) {
		parsedTagCount += 1 + call.Arguments.Len()
		if hasInvoke {
			call.Arguments = decodeEntities(call.Arguments)
		}
		if isDeclared(call.Name) {
			calls = append(calls, Call{Call: messages.Call{Call: call}, InText: true})
		}
	}
	// A nested tag could hide a call from this parser that a harness would find.
	tagCount := strings.Count(text, "<invoke name=") + strings.Count(text, "<parameter name=")
	if name, ok := findInvokedTool(text, isDeclared); ok && tagCount > parsedTagCount {
		nested := messages.Call{Name: name, Arguments: parseJSON(rawjson.Quote(text)), Malformed: true}
		return []Call{{Call: nested, InText: true}}
	}
	return calls
}

// findInvokedTool returns the first declared tool that an invoke tag in text names.
func findInvokedTool(text string, isDeclared func(string) bool) (string, bool) {
	for _, rest := range strings.Split(text, "<invoke name=")[1:] {
		head, _, closed := strings.Cut(rest, ">")
		if name := strings.Trim(head, `"'`); closed && isDeclared(name) {
			return name, true
		}
	}
	return "", false
}

// decodeEntities decodes the XML entities in the string members of arguments, as Qwen Code does
// before it executes a call.
func decodeEntities(arguments rawjson.Value) rawjson.Value {
	entities := strings.NewReplacer("&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'", "&amp;", "&")
	d := jsonDocument{root: arguments}
	for _, value := range arguments.Members() {
		if text := value.Str(); strings.Contains(text, "&") {
			d.replace(value, rawjson.Quote(entities.Replace(text)))
		}
	}
	return parseJSON(d.render(arguments))
}

// normalizeTagSpacing puts exactly one space between a tag name and its name attribute, where
// harnesses accept any white space.
func normalizeTagSpacing(text string) string {
	isSpace := func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }
	for _, tag := range []string{"<invoke", "<parameter"} {
		parts := strings.Split(text, tag)
		for i, part := range parts[1:] {
			if trimmed := strings.TrimLeftFunc(part, isSpace); strings.HasPrefix(trimmed, "name=") {
				parts[i+1] = " " + trimmed
			}
		}
		text = strings.Join(parts, tag)
	}
	return text
}
