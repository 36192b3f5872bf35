package atif

import (
	"iter"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// ParseTaggedCalls parses the tool calls that a model wrote in its reply text: Terminus' JSON and XML,
// and <function=NAME>, <invoke> and <tool_call> elements.
func ParseTaggedCalls(text string) []Call {
	calls := parseTerminusCalls(text)
	if strings.IndexByte(text, '<') < 0 {
		return calls
	}
	for head, body := range scanElements(text, "<function=", "</function>") {
		var pairs []string
		for key, value := range scanElements(body, "<parameter=", "</parameter>") {
			pairs = append(pairs, key, strings.Trim(value, "\n"))
		}
		calls = append(calls, Call{Name: head, Arguments: rawjson.StringObject(pairs...)})
	}
	for head, body := range scanElements(text, "<invoke name=", "</invoke>") {
		var pairs []string
		for key, value := range scanElements(body, "<parameter name=", "</parameter>") {
			pairs = append(pairs, strings.Trim(key, `"' `), strings.Trim(value, "\n"))
		}
		calls = append(calls, Call{Name: strings.Trim(head, `"' `), Arguments: rawjson.StringObject(pairs...)})
	}
	for _, body := range scanElements(text, "<tool_call", "</tool_call>") {
		if v, _, err := rawjson.ParsePrefix(body); err == nil && v.Get("name").Exists() {
			calls = append(calls, Call{Name: v.Get("name").Str(), Arguments: rawjson.ParseEmbedded(v.First("arguments", "parameters"))})
		}
	}
	for _, keys := range scanElements(text, "<keystrokes", "</keystrokes>") {
		calls = append(calls, Call{Name: "bash_command", Arguments: rawjson.StringObject("keystrokes", keys)})
	}
	return calls
}

// parseTerminusCalls parses the "commands" arrays in text. It does not parse the enclosing object,
// so that malformed JSON there hides no call.
func parseTerminusCalls(text string) []Call {
	if !strings.Contains(text, `"keystrokes"`) {
		return nil
	}
	var calls []Call
	for {
		_, rest, found := strings.Cut(text, `"commands"`)
		if !found {
			return calls
		}
		text = strings.TrimLeft(rest, ":[ \t\r\n")
		for strings.HasPrefix(text, "{") {
			command, rest, err := rawjson.ParsePrefix(text)
			if err != nil {
				return calls
			}
			if command.Get("keystrokes").Exists() {
				calls = append(calls, Call{Name: "bash_command", Arguments: command})
			}
			text = strings.TrimLeft(rest, ", \t\r\n")
		}
	}
}

// ParseFencedCommands returns a call for each bash code block in the Markdown text, for harnesses
// that run such blocks.
func ParseFencedCommands(text string) []Call {
	var calls []Call
	for {
		_, rest, found := strings.Cut(text, "```")
		if !found {
			return calls
		}
		language, rest, _ := strings.Cut(rest, "\n")
		var command string
		command, text, _ = strings.Cut(rest, "\n```")
		if strings.Contains(language, "bash") {
			calls = append(calls, Call{Name: "bash", Arguments: rawjson.StringObject("command", command)})
		}
	}
}

// scanElements yields, for each openTag in text, the rest of the tag up to ">" as head, and the
// body. The last element may be unclosed, because harnesses use closeTag as a stop sequence.
func scanElements(text, openTag, closeTag string) iter.Seq2[string, string] {
	return func(yield func(head, body string) bool) {
		for {
			_, rest, _ := strings.Cut(text, openTag)
			head, rest, found := strings.Cut(rest, ">")
			if !found {
				return
			}
			var body string
			body, text, _ = strings.Cut(rest, closeTag)
			if !yield(head, body) {
				return
			}
		}
	}
}
