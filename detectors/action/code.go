package action

import (
	"strings"

	"github.com/tracegate/tracegate/atif/program"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// lowerCode lowers the effects of interpreter code, and returns the analysis for its tool calls.
// interpreter is nil for the input of a code tool. argv is as for [program.Analyze].
func lowerCode(s *shell, interpreter *Command, source Word, language program.Language, mode program.Mode, argv ...program.Argument) (result program.Result) {
	if source.Text == "" {
		return result
	}
	l := s.lowerer
	l.runNested(len(source.Text), func() {
		source = s.exposeCode(source)
		result = program.Analyze(language, mode, source.Text, argv...)
		l.expandedBytes += result.StepCount
		code := codeLowerer{shell: s, interpreter: interpreter, sourceMap: newSourceMap(source)}
		for i := range result.Effects {
			code.lowerEffect(&result.Effects[i])
		}
		if result.IsIncomplete {
			l.reportExceededLimit()
		}
	})
	return result
}

// A codeLowerer converts the effects of interpreter code to commands, files, requests and queries.
type codeLowerer struct {
	shell       *shell
	interpreter *Command // nil in a code tool
	sourceMap   sourceMap
	connections []Word // the databases that the code has connected to so far
}

func (c *codeLowerer) lowerEffect(effect *program.Effect) {
	files, target := fileLowerer{c.shell, c.interpreter}, c.toWord(effect.Target)
	switch effect.Kind {
	case program.RunShell, program.StartProcess:
		c.lowerProcess(effect)
	case program.ReadFile:
		files.addFiles(Read, false, target)
	case program.ListDirectory:
		files.addFiles(List, effect.IsRecursive, target)
	case program.DeleteFile:
		files.addFiles(Delete, effect.IsRecursive, target)
	case program.WriteFile:
		for _, file := range files.addFiles(Write, false, target) {
			file.Partial, file.Content = effect.IsPartial, c.toOptionalWord(effect.Content)
			file.Edits = c.toEdits(effect.Replacements)
		}
	case program.CopyFile:
		files.addCopy(files.addFiles(Read, effect.IsRecursive, target), false, c.toWord(effect.Destination))
	case program.SendRequest, program.OpenSocket:
		c.lowerRequest(effect, target)
	case program.ConnectDatabase:
		c.connections = append(c.connections, target)
	case program.RunQuery:
		c.shell.lowerer.addQuery(&Query{Word: target, Connection: c.connections, Command: c.interpreter})
	}
}

func (c *codeLowerer) toWord(argument program.Argument) Word {
	site := c.sourceMap.locateSpan(match.Span(argument.Span))
	return Word{Site: site, Text: argument.Text, Dynamic: argument.IsDynamic, Quoted: true}
}

func (c *codeLowerer) toEdits(replacements []program.Replacement) (edits []Edit) {
	for _, replacement := range replacements {
		edit := Edit{Old: replacement.Old.Text, New: c.toWord(replacement.New)}
		// The new text is often in a variable, so its site includes the code before the call.
		edit.New.Site = c.sourceMap.locateSpan(match.Span{End: replacement.New.Span.End})
		switch {
		case replacement.IsAppend:
			edit = newAppendEdit(edit.New)
		case replacement.IsPattern, replacement.Old.IsDynamic:
			edit.transform = failTransform
		case replacement.ReplacesAll:
			edit = newReplaceAllEdit(edit.Old, edit.New)
		}
		edits = append(edits, edit)
	}
	return edits
}

// toOptionalWord returns nil for an argument that is absent or empty.
func (c *codeLowerer) toOptionalWord(argument program.Argument) *Word {
	if argument.Text == "" {
		return nil
	}
	return new(c.toWord(argument))
}

func (c *codeLowerer) lowerProcess(effect *program.Effect) {
	l := c.shell.lowerer
	if l.isOverLimit() {
		l.reportExceededLimit()
		return
	}
	process := c.shell.newSubshell()
	process.stdin, process.pipedFrom = c.toOptionalWord(effect.Content), nil
	// An unknown directory is usually in the project, so the current one is the best estimate.
	if dir := effect.Directory; dir.Text != "" && !dir.IsDynamic {
		process.state.dir = process.resolvePath(dir.Text)
	}
	if effect.Kind == program.RunShell {
		line := c.toWord(effect.Target)
		process.isOutputSaved = false
		l.runNested(len(line.Text), func() {
			l.tolerateSyntaxErrors(line.Dynamic, func() { process.lowerText(line) })
		})
		return
	}
	words := make([]Word, len(effect.Argv))
	for i, argument := range effect.Argv {
		words[i] = c.toWord(argument)
	}
	process.lowerNestedCommand(joinWords(words).Site, words, nil)
}

// mappingToQueryReplacer converts "a: 1, b: 2" to "a=1&b=2".
var mappingToQueryReplacer = strings.NewReplacer(": ", "=", ", ", "&")

func (c *codeLowerer) lowerRequest(effect *program.Effect, target Word) {
	if target.Text == "" {
		return
	}
	request := &Request{
		Site: target.Site, URL: netloc.ParseURL(target.Text), Client: effect.Function, Method: effect.Method,
		SendsData: effect.SendsData, IsFromCode: true, Command: c.interpreter,
	}
	if effect.Headers.Text != "" {
		request.Headers = []Word{c.toWord(effect.Headers)}
	}
	if effect.Query.Text != "" {
		request.appendQuery(mappingToQueryReplacer.Replace(effect.Query.Text))
	}
	if effect.Kind == program.SendRequest && effect.SendsData {
		request.attachBody(c.toWord(effect.Content))
	}
	c.shell.lowerer.addRequest(request)
}
