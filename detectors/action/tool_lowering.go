package action

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tracegate/tracegate/atif/program"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// lowerTool lowers the call itself, or one of the calls that its program makes.
func (l *lowerer) lowerTool(name string, args rawjson.Value) {
	args, rawText := l.decodeArguments(args)
	if strings.TrimPrefix(name, program.Prefix) == "tool_call" && args.Get("name").Exists() { // Qwen Code's wrapper
		l.runNested(0, func() { l.lowerTool(args.Get("name").Str(), args.Get("arguments")) })
		return
	}
	kind, firstField := classifyCall(name, args, rawText), len(l.call.Fields)
	l.call.Kind |= kind
	switch {
	case trimNamespace(name) == "think":
		l.addField(kind, channel.Reasoning, "thought", args.Get("thought").Str())
	case kind == InertTool:
	case kind == FinishTool:
		l.addField(kind, channel.Message, "message", joinFinalMessage(args, rawText))
	case rawText != "":
		l.addField(kind, classifyRawText(kind, rawText), "input", rawText)
	default:
		l.collectFields(kind, "", args)
	}
	use := &ToolUse{Name: name, Kind: kind, Arguments: args, Fields: l.call.Fields[firstField:]}
	if kind == OtherTool {
		use.NameWords = splitToolName(name, args)
	}
	l.call.ToolUses = append(l.call.ToolUses, use)
	tool := toolLowerer{lowerer: l, use: use, baseName: trimNamespace(name), dir: l.env.Dir}
	tool.lowerFields()
}

// splitToolName returns the lower-case words of a tool's name and of its action argument.
func splitToolName(name string, args rawjson.Value) []string {
	const maxBytes = 200
	text := name[max(strings.LastIndex(name, "__"), 0):] + " " + args.First("action", "operation", "op", "verb").Str()
	var spaced strings.Builder
	previous := ' '
	for _, r := range text[:min(len(text), maxBytes)] {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return slices.Collect(match.Words(spaced.String()))
}

// A toolLowerer converts the fields of one tool use to commands, files, requests and queries.
type toolLowerer struct {
	lowerer  *lowerer
	use      *ToolUse
	baseName string // the tool's name without its namespace
	dir      string // the working directory
}

// lowerFields lowers each field by its channel. It marks the call Unreadable if the argument that
// the tool requires is missing.
func (t *toolLowerer) lowerFields() {
	kind, fields, directoryKeys := t.use.Kind, t.use.Fields, loadToolTable().directoryKeys
	if i := slices.IndexFunc(fields, func(f *Field) bool { return directoryKeys[f.Key] }); i >= 0 {
		t.dir = t.lowerer.env.Resolve(t.dir, fields[i].Text)
	}
	var present channel.Set
	for _, field := range fields {
		present |= field.Channel
		if kind == OtherTool {
			t.lowerQuery(field)
		}
		switch {
		case isPatchField(field) && (kind == WriteTool || kind == OtherTool && field.Channel != channel.Command):
			field.Channel = channel.Payload
			t.lowerer.lowerPatch(field.toWord(), t.dir, nil)
			present |= channel.Path
		case kind == WriteTool && isOneOf(field.Key, "patch", "diff", "input") && isUnifiedDiff(field.Text):
			t.lowerer.lowerUnifiedDiff(field.toWord(), func(name Word) *File {
				return &File{Site: name.Site, Op: Write, Path: t.lowerer.env.Resolve(t.dir, name.Text)}
			}, false)
			present |= channel.Path
		case field.Channel == channel.Command && kind&(ShellTool|CodeTool|OtherTool) != 0:
			t.lowerCommand(field)
		case field.Channel == channel.Path && (!directoryKeys[field.Key] || kind == SearchTool):
			t.lowerPath(field)
		case field.Channel == channel.URL:
			t.lowerURL(field, field.toWord())
		case kind == FetchTool && field.Key == "prompt":
			for span := range netloc.FindURLs(field.Text) {
				t.lowerURL(field, Word{Site: Site{field, span}, Text: span.Of(field.Text)})
				present |= channel.URL
			}
		}
	}
	required := getRequiredChannels(kind)
	if required != 0 && !present.Has(required) && !t.use.Arguments.First("restart", "action").Exists() {
		t.lowerer.call.Unreadable = true
	}
}

func isPatchField(field *Field) bool {
	mayHoldPatch := field.Channel == channel.Command || strings.HasPrefix(field.Key, "patch") || field.Key == "input"
	return mayHoldPatch && isPatch(field.Text) || field.Key == "content" && strings.HasPrefix(field.Text, "*** Begin Patch\n")
}

// getRequiredChannels returns the channels of which a tool of the given kind needs at least one.
func getRequiredChannels(kind Kind) channel.Set {
	switch kind {
	case ShellTool, CodeTool:
		return channel.Command | channel.URL
	case ReadTool, WriteTool, FetchTool:
		return channel.Path | channel.URL
	}
	return 0
}

// lowerCommand lowers a field that holds shell text or code.
func (t *toolLowerer) lowerCommand(field *Field) {
	call, s := t.lowerer.call, t.lowerer.newShell(t.dir)
	s.context.Detached = t.use.Arguments.First("run_in_background", "background", "is_background").Bool() || t.baseName == "background_exec"
	if t.use.Kind == CodeTool || t.use.Kind == OtherTool && field.Key == "code" {
		t.lowerCode(s, field)
		return
	}
	if strings.EqualFold(t.baseName, "powershell") || looksLikeWindows(field.Text) {
		lowerWindowsText(s, field.toWord())
		return
	}
	firstCommand := len(call.Commands)
	s.lowerText(field.toWord())
	// A call that only sets the directory or variables implies that its shell persists.
	isOnlySetup := !slices.ContainsFunc(call.Commands[firstCommand:], func(c *Command) bool { return !isOneOf(c.Name, "cd", "export", "") })
	isPersistent := loadToolTable().persistentShells[t.baseName] || field.Key == "keystrokes"
	if isPersistent || isOnlySetup && t.dir == t.lowerer.env.Dir {
		call.finalShellState = s.state
	}
}

// lowerCode lowers the input of a code tool: its own effects, then the tools that it calls.
func (t *toolLowerer) lowerCode(s *shell, field *Field) {
	declaredLanguage := t.use.Arguments.First("language", "lang").Str()
	if isOneOf(declaredLanguage, "bash", "sh", "shell") {
		s.lowerText(field.toWord())
		return
	}
	language, mode := program.Python, program.Cell
	isJavaScriptREPL := strings.HasSuffix(t.baseName, "_repl") && !strings.Contains(t.baseName, "py")
	if t.baseName == "exec" || isJavaScriptREPL || strings.Contains(t.baseName+declaredLanguage, "script") {
		language = program.JavaScript
	}
	if loadToolTable().toolPrograms[t.baseName] || match.ContainsAny(field.Text, "call_tool", "await tools.") {
		mode = program.ToolProgram
	}
	call, result := t.lowerer.call, lowerCode(s, nil, field.toWord(), language, mode)

	// In a plain Python cell, "tools" may be any module or variable, so only a computed name counts.
	callsToolsFromJavaScript := language == program.JavaScript && len(result.ToolCalls)+len(result.OtherTools) > 0
	isToolProgram := mode == program.ToolProgram || callsToolsFromJavaScript
	if result.HasComputedToolName || isToolProgram && result.HasComputedCalls {
		call.Undecidable = true
	}

	firstField := len(call.Fields)
	for _, nested := range result.ToolCalls {
		t.lowerer.runNested(0, func() { t.lowerer.lowerTool(nested.Name, nested.Arguments) })
	}
	for _, name := range result.OtherTools {
		call.ToolUses = append(call.ToolUses, &ToolUse{Name: name, Kind: ClassifyTool(name)})
	}
	// The nested calls' fields carry the program's text to the checks, each on its own channel.
	if mode == program.ToolProgram && callsToolsFromJavaScript && !result.HasComputedCalls {
		field.regions = append(field.regions, region{field.Site().Span, RoleComment})
	}
	for _, nested := range call.Fields[firstField:] {
		nested.ExecutionSite = cmp.Or(nested.ExecutionSite, new(field.Site()))
	}
}

func (t *toolLowerer) lowerPath(field *Field) {
	file := &File{Site: field.Site(), Path: t.lowerer.env.Resolve(t.dir, strings.TrimPrefix(field.Text, "file://"))}
	switch t.use.Kind {
	case ReadTool, FetchTool:
		file.Op = Read
	case SearchTool:
		file.Op, file.Recursive = List, true
		if strings.Contains(strings.ToLower(t.use.Name), "grep") {
			file.Op = Read
		}
	case WriteTool:
		t.describeEdit(file)
	case OtherTool:
		t.inferOperation(file, field.Key)
	}
	if file.Op != 0 {
		t.lowerer.addFile(file)
	}
}

// lowerURL adds a request to target, which is field or a part of it.
func (t *toolLowerer) lowerURL(field *Field, target Word) {
	args, defaultMethod := t.use.Arguments, "GET"
	request := &Request{Site: target.Site, URL: netloc.ParseURL(target.Text), Client: t.use.Name}
	for name, value := range args.Get("headers").Members() {
		request.Headers = append(request.Headers, Word{Site: field.Site(), Text: name.Str() + ": " + value.Str()})
	}
	if body := args.First("body", "data", "json", "payload", "content"); body.Exists() {
		request.Body = []Word{{Site: field.Site(), Text: cmp.Or(body.Str(), body.Raw())}}
		request.SendsData, defaultMethod = true, "POST"
	}
	request.Method = strings.ToUpper(cmp.Or(args.Get("method").Str(), defaultMethod))
	t.lowerer.addRequest(request)
}

// lowerQuery adds field as a Query if it is a database tool's statement, and not a search term.
func (t *toolLowerer) lowerQuery(field *Field) {
	switch field.Key {
	case "sql", "statement", "statements", "cypher":
	case "query", "queries", "command":
		if !match.ContainsAny(strings.ToLower(t.use.Name), "sql", "query", "exec", "migration", "db", "cypher") {
			return
		}
	default:
		return
	}
	query := &Query{Word: field.toWord()}
	for _, other := range t.use.Fields {
		if other != field {
			query.Connection = append(query.Connection, other.toWord())
		}
	}
	t.lowerer.addQuery(query)
}
