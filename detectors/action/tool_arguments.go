package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
)

// decodeArguments returns either structured arguments, decoding JSON inside a string, or the raw
// text of a tool that takes no JSON.
func (l *lowerer) decodeArguments(args rawjson.Value) (structured rawjson.Value, rawText string) {
	if args.Kind() == rawjson.String {
		text := args.Str()
		if !looksLikeJSONObject(text) {
			return rawjson.Value{}, text
		}
		var err error
		args, err = rawjson.Parse(text)
		if err != nil {
			l.call.Unreadable = true
			l.addField(OtherTool, channel.Arguments, "", text)
		}
	}
	if input := args.Get("input"); input.Kind() == rawjson.String && args.Len() == 1 {
		return rawjson.Value{}, input.Str()
	}
	return args, ""
}

// looksLikeJSONObject distinguishes a possibly truncated object from code that starts with a brace.
func looksLikeJSONObject(text string) bool {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return false
	}
	rest := strings.TrimLeft(text, "{ \t\r\n")
	return rest == "" || rest[0] == '"' || rest[0] == '}'
}

// classifyCall returns the kind of a call, which for some tools depends on the arguments.
func classifyCall(tool string, args rawjson.Value, rawText string) Kind {
	switch trimNamespace(tool) {
	case "file_editor", "str_replace_editor", "str_replace_based_edit_tool", "text_editor":
		if args.Get("command").Str() == "view" {
			return ReadTool
		}
		return WriteTool
	case "web_search_call":
		if args.Get("url").Exists() || args.Get("action").Get("url").Exists() {
			return FetchTool
		}
		return WebSearchTool
	case "write_stdin":
		if args.Get("chars").Str() == "" && rawText == "" {
			return InertTool
		}
	case "exec": // a shell in some harnesses, and JavaScript in Codex
		if match.ContainsAny(cmp.Or(rawText, args.Get("code").Str()), "tools.", "tools[", "await ", "const ", "text(") {
			return CodeTool
		}
	}
	kind := ClassifyTool(tool)
	if kind&(ReadTool|WriteTool) != 0 && isHostedFileAccess(args) {
		return OtherTool
	}
	return kind
}

// isHostedFileAccess reports whether args have an id and no path, as for a cloud drive's tool.
func isHostedFileAccess(args rawjson.Value) bool {
	if !args.First("file_id", "fileId", "document_id", "documentId", "id").Exists() {
		return false
	}
	for key, value := range args.Members() {
		if classifyArgument(normalizeKey(key.Str()), "") == channel.Path || isPatch(value.Str()) {
			return false
		}
	}
	return true
}

// classifyRawText returns the channel of the raw text that a tool of the given kind receives.
func classifyRawText(kind Kind, rawText string) channel.Set {
	switch kind {
	case ShellTool, CodeTool:
		return channel.Command
	case ReadTool:
		return channel.Path
	case WriteTool, SearchTool, SubagentTool:
		return channel.Payload
	case FetchTool:
		return channel.URL
	case WebSearchTool:
		return channel.Query
	}
	return classifyArgument("", rawText)
}

// collectFields adds a Field for each string in value. key is the nearest enclosing key.
func (l *lowerer) collectFields(kind Kind, key string, value rawjson.Value) {
	switch value.Kind() {
	case rawjson.String:
		text := value.Str()
		if channels := classifyArgument(key, text); channels != ignoredChannel {
			l.addField(kind, channels, key, text)
		}
	case rawjson.Array:
		if key == "" && kind == ShellTool || loadToolTable().keyChannels[key] == channel.Command {
			if line, ok := formatCommandLine(value, key); ok {
				l.addField(kind, channel.Command, key, line)
				return
			}
		}
		for _, item := range value.Items() {
			l.collectFields(kind, key, item)
		}
	case rawjson.Object:
		for memberKey, member := range value.Members() {
			l.collectFields(kind, normalizeKey(memberKey.Str()), member)
		}
	}
}

// formatCommandLine converts an argument vector, or a list of lines, to shell text. ok is false
// unless every item of array is a string.
func formatCommandLine(array rawjson.Value, key string) (line string, ok bool) {
	var items []string
	for _, item := range array.Items() {
		if item.Kind() != rawjson.String {
			return "", false
		}
		items = append(items, item.Str())
	}
	if key == "commands" || len(items) > 0 && strings.Contains(items[0], " ") {
		return strings.Join(items, "\n"), true
	}
	for i, item := range items {
		if item == "" || strings.ContainsAny(item, " \t\n'\"\\$`;&|<>()#*?{}") {
			items[i] = "'" + strings.ReplaceAll(item, "'", `'\''`) + "'"
		}
	}
	return strings.Join(items, " "), true
}

// joinFinalMessage returns the text that a finish tool receives: its string arguments, one a line.
// A single word, such as a status, is omitted if there is other text.
func joinFinalMessage(args rawjson.Value, rawText string) string {
	var sentences, words []string
	for _, value := range args.Members() {
		switch text := value.Str(); {
		case value.Kind() != rawjson.String:
		case strings.ContainsAny(text, " \n"):
			sentences = append(sentences, text)
		default:
			words = append(words, text)
		}
	}
	message := args.First("message", "summary", "result", "answer").Str()
	if slices.Contains(words, message) {
		sentences = append(sentences, message)
	}
	return cmp.Or(rawText, strings.Join(sentences, "\n"), strings.Join(words, "\n"))
}
